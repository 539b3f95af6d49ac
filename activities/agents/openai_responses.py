"""OpenAI's Responses format, with nothing stored at the provider."""

from collections.abc import Iterator, Sequence

from pydantic_core import to_json

from activities.agents import api_errors
from activities.agents.conversation import Entry
from activities.agents.model import Json, Reply, Stop, joined, tool_call
from domain.outcomes import Usage


def render(run: Sequence[Entry], origin: str) -> Iterator[Json]:
    for entry in run:
        yield from entry.native_to(origin) or _items(entry)


def _items(entry: Entry) -> Iterator[Json]:
    """With no item ids: the API refuses an item with an id unless the reasoning that led to it comes too."""
    if entry.role == "tool":
        yield {"type": "function_call_output", "call_id": entry.call_id, "output": entry.text}
    elif entry.text:
        yield {"role": entry.role, "content": entry.text}
    for call in entry.calls:
        arguments = to_json(call.input).decode()
        yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}


def tokens(usage: Json | None, sent: str, received: str) -> Usage | None:
    """OpenAI's count of what was sent includes the cache's part."""
    if not usage or not usage.get(sent):
        return None
    details = usage.get(f"{sent}_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    return Usage(max(0, usage[sent] - read - written), usage.get(received) or 0, read, written)


class Reader:
    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._items: list[Json] = []

    def read(self, event: Json) -> None:
        reply = self._reply
        match event:
            case {"type": "response.output_item.added", "item": {"type": "message"}} if reply.pieces:
                reply.pieces.append("\n\n")
            case {"type": "response.output_text.delta", "delta": str(text)}:
                reply.pieces.append(text)
            case {"type": "response.output_item.done", "item": dict(item)}:
                self._items.append(item)
            case {"type": "response.completed" | "response.incomplete" | "response.failed", "response": response}:
                reply.tokens = tokens(response.get("usage"), "input_tokens", "output_tokens")
                if event["type"] == "response.failed":
                    raise api_errors.trouble(response.get("error"))
                self._finish(self._items or response["output"], response.get("incomplete_details") or {})
            case {"type": "error"}:
                raise api_errors.trouble(event)

    def _finish(self, items: list[Json], incomplete: Json) -> None:
        reply = self._reply
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        reply.pieces = ["\n\n".join(part["text"] for part in parts if "text" in part) or reply.text]
        reply.refusal = joined([part.get("refusal") or "" for part in parts])
        calls = (item for item in items if item["type"] == "function_call")
        reply.calls = [tool_call(item["call_id"], item["name"], item["arguments"]) for item in calls]
        if _worth_sending_back(items) and not any(call.malformed for call in reply.calls):
            reply.native = items
        if reply.refusal or incomplete.get("reason") == "content_filter":
            reply.stop = Stop.REFUSED
        else:
            reply.stop = Stop.CUT_OFF if incomplete else Stop.FINISHED


def _worth_sending_back(items: list[Json]) -> bool:
    reasoning = [item for item in items if item["type"] == "reasoning"]
    if reasoning:
        # An id alone would refer to something stored.
        return all(item.get("encrypted_content") or item.get("content") for item in reasoning)
    return any(item.get("phase") for item in items)
