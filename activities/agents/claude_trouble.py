"""What Claude Code's structured reports say about its provider and its account."""

from datetime import UTC, datetime, timedelta
from typing import Any

from activities.agents.reports import amount, moment, text_in
from domain.accounts import AccountNews, UsageWindow
from domain.outcomes import Ending, Outcome

_WINDOWS = ("five_hour", "seven_day", "seven_day_opus", "seven_day_sonnet", "overage")
ENDINGS = {
    "authentication_failed": Ending.SIGN_IN,
    "billing_error": Ending.USAGE_LIMIT,
    "rate_limit": Ending.OVERLOADED,
    "overloaded": Ending.OVERLOADED,
    "server_error": Ending.OVERLOADED,
}
_NO_ANSWER = ("connection_failed", "request_timeout", "stream_idle_timeout")
_LONGEST_OWN_WAIT_MS = 2000
# The CLI's own back-off doubles from half a second, plus up to a quarter. A longer wait is the provider's wish.
_FIRST_BACKOFF_MS, _MOST_DOUBLINGS = 625, 9


def failure(result: dict[str, Any], error: str, limited_until: datetime | None) -> Outcome:
    """`error` is the kind that the CLI gave to its last request's failure."""
    text = text_in(result.get("result") or result.get("errors")) or str(result.get("terminal_reason"))
    status = amount(result.get("api_error_status"))
    if result.get("terminal_reason") == "budget_exhausted":
        return Outcome(Ending.BUDGET, "The turn spent what its budgets left when it began. Raise the budget to go on.")
    if status in (401, 403):
        return Outcome(Ending.SIGN_IN, text)
    if error == "rate_limit" and limited_until:
        return Outcome(Ending.USAGE_LIMIT, text, limited_until)
    if result.get("api_error") in _NO_ANSWER or status >= 500:
        return Outcome(Ending.OVERLOADED, text)
    if error in ENDINGS:
        return Outcome(ENDINGS[error], text)
    # The CLI blames the model for every 404.
    advice = " Check the account's base URL too: /v1/messages is added to it." if status == 404 else ""
    return Outcome(Ending.FAILED, f"Claude Code failed: {text.removesuffix('.')}.{advice}")


def long_wait(retry: dict[str, Any], limited_until: datetime | None) -> Outcome | None:
    """Stoker takes over a long wait, so that it shows. One that ended while the service was down needs no help."""
    now, delay = datetime.now(UTC), amount(retry.get("retry_delay_ms"))
    retry_at = (moment(retry.get("written_at")) or now) + timedelta(milliseconds=delay)
    if delay <= _LONGEST_OWN_WAIT_MS or retry_at <= now:
        return None
    status = amount(retry.get("error_status"))
    text = f"The model request failed ({status or 'no answer'})."
    if status in (401, 403):
        return Outcome(Ending.SIGN_IN, text)
    asked_for = delay > _FIRST_BACKOFF_MS * 2 ** min(amount(retry.get("attempt")) - 1, _MOST_DOUBLINGS)
    if status == 429 and (limited_until or asked_for):
        return Outcome(Ending.USAGE_LIMIT, "The account has reached a usage limit.", limited_until or retry_at)
    return Outcome(Ending.OVERLOADED, text, retry_at if asked_for else None)


def limit_ends(info: dict[str, Any]) -> datetime | None:
    return moment(info.get("resetsAt")) if info.get("status") == "rejected" and not info.get("isUsingOverage") else None


def account_news(info: dict[str, Any]) -> AccountNews:
    listed = info.get("unifiedWindows")
    windows = {str(info.get("rateLimitType")): info} | (listed if isinstance(listed, dict) else {})
    return AccountNews(tuple(_window(name, windows[name]) for name in _WINDOWS if isinstance(windows.get(name), dict)))


def _window(name: str, window: dict[str, Any]) -> UsageWindow:
    used = window.get("utilization")
    return UsageWindow(name, None if used is None else min(amount(used), 1), moment(window.get("resetsAt")))
