"""How values read on a terminal."""

from datetime import UTC, datetime

from cli.client import Json
from cli.terminal import Styled

_STATE_STYLES = {"running": "cyan", "completed": "green", "failed": "red", "idle": "dim"}
_OPENING_CHARS = 50
_UNITS = (("d", 86_400), ("h", 3600), ("min", 60))


def words(value: str) -> str:
    return "to do" if value == "todo" else value.replace("_", " ")


def state(task: Json) -> Styled:
    held = f" ({words(task['hold'])})" if task["hold"] else ""
    waits = task["state"] == "waiting" and task.get("waiting_until")
    until = f" until {clock(waits)}" if waits else ""
    return Styled(words(task["state"]) + held + until, _STATE_STYLES.get(task["state"], "yellow"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cost(usage: Json) -> str:
    if usage["cost_usd"] is None:
        return "unknown"
    return dollars(usage["cost_usd"]) if usage["tokens"] or usage["cost_usd"] else ""


def dollars(amount: float) -> str:
    return f"${amount:,.{2 if amount >= 0.1 or amount == round(amount, 2) else 4}f}"


def usage(used: Json) -> str:
    return f"{counted(used['tokens'], 'token')}, cost {cost(used)}" if used["tokens"] else ""


def span(start: str) -> str:
    seconds = max(0, int((datetime.now(UTC) - datetime.fromisoformat(start)).total_seconds()))
    return next((f"{seconds // size} {unit}" for unit, size in _UNITS if seconds >= 2 * size), f"{seconds} s")


def ago(time: str | None) -> str:
    return f"{span(time)} ago" if time else ""


def clock(time: str) -> str:
    """In the user's own zone."""
    return f"{datetime.fromisoformat(time).astimezone():%a %Y-%m-%d %H:%M %Z}"


def ahead(time: str | None) -> bool:
    return time is not None and datetime.fromisoformat(time) > datetime.now(UTC)


def duration(seconds: float) -> str:
    left, parts = round(seconds), []
    for unit, size in (*_UNITS, ("s", 1)):
        number, left = divmod(left, size)
        parts += [f"{number} {unit}"] if number else []
    return " ".join(parts) or "0 s"


def opening(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _OPENING_CHARS else f"{line[:_OPENING_CHARS]}…"


def permissions(allowed: dict[str, bool] | None) -> str:
    granted, denied = (", ".join(name for name, on in (allowed or {}).items() if on is side) for side in (True, False))
    return f"{granted or 'nothing'} (not {denied})" if denied else granted


def delivery(follow_up: Json, task: Json) -> str:
    """When a follow-up goes to the agent."""
    approved = ", approved" if follow_up["approved"] else ""
    if follow_up["state"] == "scheduled":
        return f"scheduled for {clock(follow_up['send_at'])}{approved}"
    return ("held" if follow_up["state"] == "queued" and task["queue_held"] else str(follow_up["state"])) + approved


def checks(results: list[Json]) -> str:
    return ", ".join(f"{each['name']} {'passed' if each['passed'] else 'failed'}" for each in results)


def queue_on_hold(task: Json) -> str:
    return f"The queue is on hold. `stoker queue send {task['key']}` sends it on."


def way_on(task: Json) -> str:
    """The commands for what a task's reason advises, where they are not plain from it."""
    if task["hold"] == "budget":
        return f"Raise it with `stoker budget edit`, then `stoker start {task['key']}`."
    if task["question"]:
        return f'`stoker answer {task["key"]} "..."`'
    if task["state"] == "awaiting_approval":
        return f"`stoker approve {task['key']}` or `stoker reject {task['key']}`."
    return ""


def pin(mark: Json) -> str:
    if not mark["snoozed_until"]:
        return "pinned" if mark["pinned"] else "not pinned"
    time = clock(mark["snoozed_until"])
    return f"snoozed until done, or {time} at the latest" if mark["until_done"] else f"snoozed until {time}"
