"""The Chat Completions format, which is all that many compatible servers speak."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from secrets import token_hex

from pydantic_core import to_json

from activities.agents.conversation import Entry, ToolCall
from activities.agents.model import Json, Reply, Stop, joined, tool_call
from activities.agents.openai_responses import tokens

_STOPS = {"length": Stop.CUT_OFF, "content_filter": Stop.REFUSED}


def render(run: Sequence[Entry], origin: str) -> Iterator[Json]:
    if all(entry.role == "user" for entry in run):
        # Many chat templates insist that the roles alternate.
        yield {"role": "user", "content": "\n\n".join(entry.text for entry in run)}
        return
    for entry in run:
        yield from entry.native_to(origin) or [_message(entry)]


def _message(entry: Entry) -> Json:
    message: Json = {"role": entry.role, "content": entry.text}
    if entry.call_id:
        message["tool_call_id"] = entry.call_id
    if entry.calls:
        message["tool_calls"] = list(map(_call, entry.calls))
    return message


def _call(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": to_json(call.input).decode()}
    return {"id": call.id, "type": "function", "function": function}


class Reader:
    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._reasoning: list[str] = []
        self._calls: defaultdict[object, Json] = defaultdict(lambda: {"id": "", "name": "", "arguments": []})

    def read(self, chunk: Json) -> None:
        reply = self._reply
        reply.tokens = tokens(chunk.get("usage"), "prompt_tokens", "completion_tokens") or reply.tokens
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or {}
            reply.pieces.append(delta.get("content") or "")
            reply.refusal += delta.get("refusal") or ""
            self._reasoning.append(delta.get("reasoning_content") or "")
            for part in delta.get("tool_calls") or []:
                call, function = self._calls[part.get("index", part.get("id"))], part.get("function") or {}
                call["id"] = call["id"] or part.get("id")
                call["name"] = call["name"] or function.get("name") or ""
                call["arguments"].append(function.get("arguments") or "")
            if reason := choice.get("finish_reason"):
                self._finish(reason)

    def _finish(self, reason: str) -> None:
        reply = self._reply
        reply.calls = [
            tool_call(call["id"] or f"call_{token_hex(8)}", call["name"], "".join(call["arguments"]))
            for call in self._calls.values()
        ]
        reply.stop = Stop.REFUSED if reply.refusal else _STOPS.get(reason, Stop.FINISHED)
        if reasoning := joined(self._reasoning):
            # A server that sends this wants it back with the tool calls that it led to.
            reply.native = [_message(reply.entry()) | {"reasoning_content": reasoning}]
