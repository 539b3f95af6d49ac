"""The `anthropic` provider: the Messages API."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import anthropic

from activities.agents import api_errors
from activities.agents.api_model import CONNECTIONS, TIMEOUT, ApiModel, described
from activities.agents.conversation import Entry
from activities.agents.model import Json, Reply, Request, Stop, joined, tool_call
from domain.outcomes import Usage

_CACHED = {"type": "ephemeral"}
_STOPS = {"max_tokens": Stop.CUT_OFF, "refusal": Stop.REFUSED}
_THINKING = ("thinking", "redacted_thinking")
_COUNTS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
# Claude 4.6 and later.
_THINKS_ADAPTIVELY = re.compile(r"claude-[a-z]+-(4-[6-9]|[5-9])\b")
# The API needs a limit. Every current Claude allows the first, and other models may allow little.
_CLAUDE_OUTPUT_TOKENS, _OTHER_OUTPUT_TOKENS = 64_000, 8192


class AnthropicModel(ApiModel):
    default_model = "claude-opus-5-6"
    default_url = "https://api.anthropic.com"
    connection_error = anthropic.APIConnectionError

    async def stream(self, request: Request, reply: Reply) -> None:
        effort = self.turn.brief.task.effort
        fields = {
            "max_tokens": _CLAUDE_OUTPUT_TOKENS if "claude" in self.model else _OTHER_OUTPUT_TOKENS,
            "system": [{"type": "text", "text": request.system, "cache_control": _CACHED}],
            "tools": described(request.tools, "input_schema"),
            # Marks the conversation's last block, wherever that is.
            "cache_control": _CACHED,
            "thinking": {"type": "adaptive"} if _THINKS_ADAPTIVELY.search(self.model) else None,
            "output_config": effort and {"effort": effort},
        }
        body, client = self.body(request, reply, fields, "messages", render), _client(self.url, self.key)
        try:
            stream = await self.connect(
                lambda: client.post(
                    "/v1/messages", cast_to=object, content=body, stream=True, stream_cls=anthropic.AsyncStream[object]
                )
            )
        except anthropic.APIStatusError as error:
            raise self.refusal(error.response, error.body) from error
        async with stream:
            self.accept(stream.response)
            reader = _Reader(reply)
            # The raw events include pings, which are all that comes while the model thinks unseen.
            async for event in stream.raw_events(stream.response):
                self.hear()
                if event.data.startswith("{"):
                    reader.read(event.json())


@lru_cache(maxsize=64)
def _client(url: str, key: str) -> anthropic.AsyncAnthropic:
    client = anthropic.AsyncAnthropic(
        api_key=key, base_url=url, http_client=CONNECTIONS, timeout=TIMEOUT, max_retries=0, open_telemetry=False
    )
    # No argument turns ANTHROPIC_CUSTOM_HEADERS off.
    client._custom_headers = {}
    return client


class _Reader:
    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._blocks: dict[int, Json] = {}
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        self._counts = dict.fromkeys(_COUNTS, 0)
        self._reason = ""

    def read(self, event: Json) -> None:
        match event:
            case {"type": "message_start", "message": {"usage": dict(usage)}}:
                self._count(usage)
            case {"type": "content_block_start", "index": index, "content_block": block}:
                self._blocks[index] = block
                if block["type"] == "text":
                    self._reply.pieces += ["\n\n" if self._reply.pieces else "", block.get("text", "")]
            case {"type": "content_block_delta", "index": index, "delta": delta}:
                for field in delta.keys() & {"text", "thinking", "signature", "partial_json"}:
                    self._pieces[index, field].append(delta[field])
                if "text" in delta:
                    self._reply.pieces.append(delta["text"])
            case {"type": "message_delta", "delta": delta}:
                self._count(event.get("usage") or {})
                self._reason = delta.get("stop_reason")
                self._reply.refusal = (delta.get("stop_details") or {}).get("explanation") or ""
            case {"type": "message_stop"}:
                self._finish()
            case {"type": "error"}:
                raise api_errors.trouble(event)

    def _count(self, usage: Json) -> None:
        """The counts are running totals."""
        self._counts |= {name: usage[name] for name in _COUNTS if usage.get(name)}
        if any(self._counts.values()):
            self._reply.tokens = Usage(*self._counts.values())

    def _finish(self) -> None:
        if self._reason == "model_context_window_exceeded":
            raise api_errors.too_long("The reply reached the end of the window.")
        reply, blocks, stop = self._reply, self._blocks, _STOPS.get(self._reason, Stop.FINISHED)
        for (index, field), pieces in self._pieces.items():
            blocks[index][field] = joined([blocks[index].get(field) or "", *pieces])
        for block in blocks.values():
            if block["type"] == "tool_use":
                call = tool_call(block["id"], block["name"], block.pop("partial_json", ""))
                block["input"] = call.input = call.input or block.get("input") or {}
                reply.calls.append(call)
        if any(block["type"] in _THINKING for block in blocks.values()):
            reply.native = [block for block in blocks.values() if block["type"] != "text" or block["text"].strip()]
        reply.stop = stop


def render(run: Sequence[Entry], origin: str) -> Iterator[Json]:
    content = [block for entry in run for block in entry.native_to(origin) or _blocks(entry)]
    yield {"role": "assistant" if run[0].role == "assistant" else "user", "content": content}


def _blocks(entry: Entry) -> Iterator[Json]:
    if entry.role == "tool":
        yield {"type": "tool_result", "tool_use_id": entry.call_id, "content": entry.text, "is_error": entry.failed}
    elif entry.text.strip():
        yield {"type": "text", "text": entry.text}
    for call in entry.calls:
        yield {"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}
