"""Reading the JSON lines that an agent CLI prints, any of which may be garbage."""

import json
import math
from datetime import UTC, datetime
from typing import Any

from activities.sandbox.lines import text_of

# An exit status above this one.
KILLED_BY_A_SIGNAL = 128
IMPLAUSIBLE = 10**11
_DEEPEST = 30


def report_in(line: bytes) -> Any:
    """None if the line is not JSON."""
    try:
        return _plain(json.loads(text_of(line)))
    except (ValueError, RecursionError):
        return None


def _plain(value: Any, depth: int = _DEEPEST) -> Any:
    """Python reads more than can be stored and served as JSON: NaN, and very deep nesting."""
    match value:
        case dict() | list() if not depth:
            return "[cut: nested too deeply]"
        case dict():
            return {key: _plain(item, depth - 1) for key, item in value.items()}
        case list():
            return [_plain(item, depth - 1) for item in value]
        case float() if not math.isfinite(value):
            return None
    return value


def amount(value: Any) -> float:
    return value if isinstance(value, int | float) and 0 <= value < IMPLAUSIBLE else 0


def moment(value: Any) -> datetime | None:
    """From seconds since 1970, or from RFC 3339."""
    try:
        seconds = amount(datetime.fromisoformat(value).timestamp() if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        return None
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def text_in(content: Any) -> str:
    match content:
        case str(text) | {"text": str(text)}:
            return text
        case list():
            return "\n".join(map(text_in, content))
    return ""
