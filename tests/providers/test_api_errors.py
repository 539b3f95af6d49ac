"""What the API providers make of errors and rate-limit headers."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, strategies

from activities.agents.api_errors import trouble, windows
from domain.outcomes import Ending
from tests.providers import api_wire
from tests.providers.api_wire import Say, texts
from tests.support.model_steps import HttpError
from tests.support.waiting import eventually

server = api_wire.server

LATER = datetime(2100, 1, 1, tzinfo=UTC)
SPENT = {
    "anthropic-ratelimit-input-tokens-limit": "100",
    "anthropic-ratelimit-input-tokens-remaining": "0",
    "anthropic-ratelimit-input-tokens-reset": "2100-01-01T00:00:00Z",
}


@pytest.mark.parametrize(
    ("status", "error", "headers", "ending", "retry_at"),
    [
        (401, {}, {}, Ending.SIGN_IN, None),
        (403, {}, {}, Ending.SIGN_IN, None),
        (429, {}, {}, Ending.OVERLOADED, None),
        (429, {}, {"retry-after": "soon"}, Ending.OVERLOADED, None),
        (429, {}, {"retry-after": "9" * 400}, Ending.OVERLOADED, None),
        (429, {}, {"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}, Ending.USAGE_LIMIT, LATER),
        (429, {}, SPENT, Ending.USAGE_LIMIT, LATER),
        (429, {"code": "insufficient_quota"}, {}, Ending.USAGE_LIMIT, None),
        (402, {"type": "billing_error"}, {}, Ending.USAGE_LIMIT, None),
        (429, {"details": {"error_code": "enforced_spend_limit_reached"}}, {}, Ending.USAGE_LIMIT, None),
        (529, {}, SPENT, Ending.OVERLOADED, None),
        (502, "<html>Bad gateway</html>", {}, Ending.OVERLOADED, None),
        (400, {"message": "401 unauthorized, 429 rate limit, overloaded"}, {}, Ending.FAILED, None),
        (None, {"type": "overloaded_error"}, {}, Ending.OVERLOADED, None),
        (None, {"code": "server_error"}, {}, Ending.OVERLOADED, None),
        (None, {"code": 502}, {}, Ending.OVERLOADED, None),
        (None, {"code": "invalid_prompt"}, {}, Ending.FAILED, None),
    ],
)
def test_an_error_is_classified_by_its_structure(status, error, headers, ending, retry_at):
    outcome = trouble({"error": error}, status, headers).outcome

    assert (outcome.ending, outcome.retry_at) == (ending, retry_at)


@pytest.mark.parametrize(("reset", "seconds"), [("1h6m0.5s", 3960.5), ("20ms", 0.02), ("7", 7)])
def test_a_window_resets_after_its_duration(reset, seconds):
    headers = {"limit": "100", "remaining": "75", "reset": reset}
    before = datetime.now(UTC)

    (window,) = windows({f"x-ratelimit-{field}-tokens": value for field, value in headers.items()})

    assert window.used == 0.25 and before <= window.resets_at - timedelta(seconds=seconds) <= datetime.now(UTC)


@given(strategies.dictionaries(strategies.sampled_from([*SPENT, "retry-after", "retry-after-ms"]), strategies.text()))
def test_any_headers_leave_a_429_something_to_wait_out(headers):
    assert trouble(None, 429, headers).outcome.ending in (Ending.USAGE_LIMIT, Ending.OVERLOADED)


def test_a_rate_limit_shows_on_the_account_and_the_sdk_does_not_wait_it_out(shared_service, server):
    server.script(HttpError(429, {"retry-after": "259200", **SPENT}))
    key = server.start(shared_service)

    shared_service.wait_for(key, state="waiting")

    (account,) = (each for each in shared_service.items("/accounts") if each["id"] == server.account_id)
    assert datetime.fromisoformat(account["limited_until"]) > datetime.now(UTC) + timedelta(days=2)
    assert [(window["name"], window["used"]) for window in account["windows"]] == [("input-tokens", 1)]
    assert len(server.requests) == 1
    shared_service.post(f"/tasks/{key}/stop")


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        (Say("Hal", then={"type": "overloaded_error", "message": "Busy."}), "overloaded"),
        (Say("Hal", then={"code": "insufficient_quota", "message": "Pay."}), "usage_limit"),
        (Say("Hal", then=list), "overloaded"),
        (HttpError(200), "failed"),
        (HttpError(307, {"location": "/elsewhere"}), "failed"),
    ],
)
def test_a_reply_that_goes_wrong_never_counts_as_an_answer(shared_service, server, step, kind):
    server.default = step
    key = server.start(shared_service)

    error, *_ = eventually(lambda: shared_service.events(key, "error"))

    assert error["data"]["kind"] == kind and not texts(shared_service, key, "message")
    assert "/elsewhere" not in [request.path for request in server.missed]
    shared_service.http.post(f"/tasks/{key}/stop")
