"""Turns an ACP agent's chunks and tool calls into whole events."""

import json
from base64 import b64decode, b64encode
from typing import Any

from acp import schema
from pydantic import BaseModel

from activities.live_turn import LiveTurn
from domain.events import EventType
from domain.limits import MAX_EVENT_CHARS

# Past this, a message is cut when it is stored. The margin keeps a secret at the cut whole for the redactor.
_KEPT_CHARS = 2 * MAX_EVENT_CHARS


class _Pending(BaseModel):
    message_id: str | None = None
    text: str = ""
    shown: bool = False
    # The latest output of each tool call that has yet to end.
    outputs: dict[str, str] = {}
    # The name and input so far of each call that was announced before its input was whole.
    announced: dict[str, tuple[str, Any]] = {}


class Updates:
    """The redactor cannot see a secret that is split across events, so text waits here until its message is whole."""

    def __init__(self, turn: LiveTurn, sealed: str | None = None) -> None:
        self._turn = turn
        self._pending = _Pending(**json.loads(turn.database.vault.unseal(b64decode(sealed)))) if sealed else _Pending()

    @property
    def last_message(self) -> str:
        # A chunk may end between the halves of a surrogate pair.
        return self._pending.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def sealed(self) -> str | None:
        """What is pending has not been redacted, so it is stored encrypted."""
        if self._pending == _Pending():
            return None
        return b64encode(self._turn.database.vault.seal(json.dumps(vars(self._pending)))).decode()

    def add_chunk(self, chunk: schema.AgentMessageChunk) -> None:
        pending = self._pending
        if chunk.message_id and pending.message_id and chunk.message_id != pending.message_id:
            self.end_message()
        if pending.shown:
            pending.text, pending.shown = "", False
        pending.message_id = chunk.message_id or pending.message_id
        if len(pending.text) < _KEPT_CHARS:
            pending.text += _text_of(chunk.content)

    def end_message(self) -> None:
        if self._pending.text and not self._pending.shown:
            self._turn.emit(EventType.MESSAGE, self.last_message)
            self._pending.shown = True

    def add_tool_call(self, call: schema.ToolCallStart | schema.ToolCallProgress) -> None:
        call_id, outputs = call.tool_call_id, self._pending.outputs
        if isinstance(call, schema.ToolCallStart):
            self.end_message()
            self._pending.announced[call_id] = (call.name or call.title, call.raw_input)
            # The protocol's `pending` means that the input is still streaming, or that it awaits approval.
            if call.status != "pending":
                self.show_call(call_id)
        elif call.raw_input or call.status not in (None, "pending"):
            self.show_call(call_id, call.raw_input)
        if said := "\n".join(filter(None, map(_text_of, call.content or []))):
            outputs[call_id] = said[:_KEPT_CHARS]
        if printed := _printed(call.field_meta):
            outputs[call_id] = (outputs.get(call_id, "") + printed)[:_KEPT_CHARS]
        if call.status in ("completed", "failed"):
            raw = "" if call.raw_output is None else call.raw_output
            text = outputs.pop(call_id, "") or (raw if isinstance(raw, str) else json.dumps(raw, ensure_ascii=False))
            self._turn.emit(EventType.TOOL_RESULT, text, {"id": call_id, "failed": call.status == "failed"})

    def show_call(self, call_id: str, whole_input: Any = None) -> None:
        if announced := self._pending.announced.pop(call_id, None):
            name, first_input = announced
            self._turn.emit(EventType.TOOL_CALL, name, {"id": call_id, "input": whole_input or first_input})

    def show_everything(self) -> None:
        for call_id in list(self._pending.announced):
            self.show_call(call_id)
        self.end_message()


def _printed(meta: dict[str, Any] | None) -> str:
    """Codex's adapter gives a command's output only in this extension."""
    match meta:
        case {"terminal_output_delta": {"data": str(text)}} | {"terminal_output": {"data": str(text)}}:
            return text
    return ""


def _text_of(content: Any) -> str:
    match content:
        case schema.TextContentBlock():
            return content.text
        case schema.ContentToolCallContent():
            return _text_of(content.content)
        case schema.FileEditToolCallContent():
            return f"Changed {content.path}"
        case schema.ResourceContentBlock():
            return content.uri
        case schema.TerminalToolCallContent():
            return ""
    return f"[{content.type}]"
