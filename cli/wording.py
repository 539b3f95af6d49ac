"""How values read on a terminal."""

from datetime import UTC, datetime

from cli.client import Json
from cli.terminal import Styled

_STATE_STYLES = {"running": "cyan", "completed": "green", "failed": "red", "idle": "dim"}
_UNITS = (("d", 86_400), ("h", 3600), ("min", 60))


def words(value: str) -> str:
    return "to do" if value == "todo" else value.replace("_", " ")


def state(task: Json) -> Styled:
    held = f" ({words(task['hold'])})" if task["hold"] else ""
    return Styled(words(task["state"]) + held, _STATE_STYLES.get(task["state"], "yellow"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cost(usage: Json) -> str:
    if usage["cost_usd"] is None:
        return "unknown"
    return f"${usage['cost_usd']:.{2 if usage['cost_usd'] >= 0.1 else 4}f}" if usage["tokens"] else ""


def usage(used: Json) -> str:
    return f"{counted(used['tokens'], 'token')}, cost {cost(used)}" if used["tokens"] else ""


def span(start: str, end: str | None = None) -> str:
    until = datetime.fromisoformat(end) if end else datetime.now(UTC)
    seconds = max(0, int((until - datetime.fromisoformat(start)).total_seconds()))
    return next((f"{seconds // size} {unit}" for unit, size in _UNITS if seconds >= 2 * size), f"{seconds} s")


def ago(time: str | None) -> str:
    return f"{span(time)} ago" if time else ""
