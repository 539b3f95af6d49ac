"""What Codex's app server says of items, tokens, limits and errors, in Stoker's terms."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from activities.agents.reports import IMPLAUSIBLE, text_in
from domain.accounts import UsageWindow
from domain.events import Event, EventType
from domain.outcomes import Ending, Usage

Count = Annotated[int, Field(ge=0, lt=IMPLAUSIBLE)]

_ENDINGS = {
    "unauthorized": Ending.SIGN_IN,
    **dict.fromkeys(("usageLimitExceeded", "rateLimitExceeded"), Ending.USAGE_LIMIT),
    **{f"{whose}SpendLimitExceeded": Ending.USAGE_LIMIT for whose in ("apiKey", "project", "organization")},
    **dict.fromkeys(
        ("serverOverloaded", "internalServerError", "flexUnavailable", "policyCapacityUnavailable"), Ending.OVERLOADED
    ),
}
# For each kind of tool call, its name for people and the fields that say what it was asked.
_TOOLS = {
    "commandExecution": ("shell", ("command", "cwd")),
    "fileChange": ("edit", ("changes",)),
    "mcpToolCall": ("mcp", ("server", "tool", "arguments")),
    "webSearch": ("search", ("query",)),
    "imageView": ("view", ("path",)),
}


class _Report(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Tokens(_Report):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0

    def since(self, earlier: "Tokens") -> "Tokens | None":
        """None if the count has gone back, as it does when the context overflows or the transcript lost its end."""
        more = {name: count - getattr(earlier, name) for name, count in self}
        return Tokens(**more) if min(more.values()) >= 0 else None

    @property
    def usage(self) -> Usage:
        read, written = self.cached_input_tokens, self.cache_write_input_tokens
        return Usage(max(0, self.input_tokens - read - written), self.output_tokens, read, written)


class _Window(_Report):
    used_percent: float
    resets_at: AwareDatetime | None = None


class RateLimits(_Report):
    limit_id: Annotated[str, Field(pattern=r"^[\w.-]{1,60}$")] | None = None
    primary: _Window | None = None
    secondary: _Window | None = None

    @property
    def windows(self) -> list[UsageWindow]:
        return [
            UsageWindow(f"{self.limit_id or 'codex'} {rank}", min(1, window.used_percent / 100), window.resets_at)
            for rank, window in (("primary", self.primary), ("secondary", self.secondary))
            if window
        ]

    @property
    def spent_until(self) -> datetime | None:
        return max((each.resets_at for each in self.windows if each.resets_at and each.used == 1), default=None)


class TurnError(_Report):
    message: str = ""
    codex_error_info: Any = None
    additional_details: str | None = None

    @property
    def status(self) -> int | None:
        """The HTTP status, or 0 for a connection that failed without one."""
        for detail in self.codex_error_info.values() if isinstance(self.codex_error_info, dict) else ():
            match detail:
                case {"httpStatusCode": int() | None as status}:
                    return status or 0
        return None

    @property
    def ending(self) -> Ending:
        if (status := self.status) is None:
            return _ENDINGS.get(str(self.codex_error_info), Ending.FAILED)
        if status in (401, 403):
            return Ending.SIGN_IN
        return Ending.OVERLOADED if status in (0, 408, 429) or status >= 500 else Ending.FAILED


def event_of(item: dict[str, Any], *, completed: bool) -> Event | None:
    match item:
        case {"type": "agentMessage", "text": str(text)} if completed and text:
            return Event(EventType.MESSAGE, text)
        case {"type": "contextCompaction"} if completed:
            return Event(EventType.LOG, "Codex has compacted its conversation.")
        case {"type": str(kind), "id": str(call)} if kind in _TOOLS and not completed:
            tool, arguments = _call_of(item)
            return Event(EventType.TOOL_CALL, tool, {"id": call, "input": arguments})
        case {"type": str(kind), "id": str(call)} if kind in _TOOLS:
            failed = item.get("status") in ("failed", "declined")
            return Event(EventType.TOOL_RESULT, _output_of(item), {"id": call, "failed": failed})
    return None


def _call_of(item: dict[str, Any]) -> tuple[str, Any]:
    """The tool's name for people, and what it was asked."""
    tool, fields = _TOOLS[item["type"]]
    arguments = {name: item.get(name) for name in fields}
    match item:
        case {"type": "mcpToolCall", "server": str(server), "tool": str(name), "arguments": dict(given)}:
            return f"mcp__{server}__{name}", given
        case {"type": "fileChange", "changes": list(changes)}:
            paths = (str(change.get("path")) for change in changes if isinstance(change, dict))
            return tool, {"path": ", ".join(paths), **arguments}
    return tool, arguments


def _output_of(item: dict[str, Any]) -> str:
    match item:
        case {"aggregatedOutput": output} | {"error": {"message": output}} | {"result": {"content": output}}:
            return text_in(output)
    return ""
