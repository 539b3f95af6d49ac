"""A model server that plays whole replies in each of the three wire formats, whatever they hold."""

import json
import threading
from collections import deque
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex

import pytest

from tests.support.model_steps import HttpError, Request
from tests.support.waiting import eventually

PATHS = {"messages": "/v1/messages", "responses": "/v1/responses", "chat": "/v1/chat/completions"}


@dataclass
class Say:
    """`calls` are names with arguments, which as a string go out unchanged. `sent` includes 40 cached tokens."""

    text: str = ""
    calls: list = field(default_factory=list)
    thought: str = ""
    stop: str = "end"
    sent: int | None = 140
    headers: dict = field(default_factory=dict)
    # After the text: an error to send, or a function that gives further events until the stream ends.
    then: object = None

    def arguments(self):
        for name, given in self.calls:
            text = given if isinstance(given, str) else json.dumps(given)
            yield f"call_{token_hex(6)}", name, (text[:3], text[3:])


def messages(say):
    usage = {"input_tokens": say.sent - 40, "cache_read_input_tokens": 40, "output_tokens": 1} if say.sent else {}
    yield {"type": "message_start", "message": {"usage": usage}}
    blocks = []
    if say.thought:
        deltas = [{"type": "thinking_delta", "thinking": "Hm."}, {"type": "signature_delta", "signature": say.thought}]
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
    blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": letter} for letter in say.text]))
    for call_id, name, pieces in say.arguments():
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield None
    reason = {"end": "tool_use" if say.calls else "end_turn", "cut": "max_tokens", "refused": "refusal"}[say.stop]
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage and {"output_tokens": 20}}
    yield {"type": "message_stop"}


def responses(say):
    items = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": say.thought}] * bool(say.thought)
    if say.text:
        items.append({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": say.text}]})
    for call_id, name, pieces in say.arguments():
        items.append(
            {"type": "function_call", "id": "fc_1", "call_id": call_id, "name": name, "arguments": "".join(pieces)}
        )
    yield from ({"type": "response.output_text.delta", "delta": letter} for letter in say.text)
    yield None
    yield from ({"type": "response.output_item.done", "item": item} for item in items)
    usage = say.sent and {"input_tokens": say.sent, "input_tokens_details": {"cached_tokens": 40}, "output_tokens": 20}
    reason = {"cut": "max_output_tokens", "refused": "content_filter"}.get(say.stop)
    response = {"output": items, "usage": usage, "incomplete_details": reason and {"reason": reason}}
    yield {"type": "response.incomplete" if reason else "response.completed", "response": response}


def chat(say):
    deltas = [{"reasoning_content": say.thought}, *({"content": letter} for letter in say.text)]
    for index, (call_id, name, pieces) in enumerate(say.arguments()):
        deltas.append({"tool_calls": [{"index": index, "id": call_id, "function": {"name": name}}]})
        deltas += ({"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in pieces)
    yield from ({"choices": [{"delta": delta}]} for delta in deltas)
    yield None
    reason = {"end": "tool_calls" if say.calls else "stop", "cut": "length", "refused": "content_filter"}[say.stop]
    yield {"choices": [{"delta": {}, "finish_reason": reason}]}
    usage = {"prompt_tokens": say.sent, "prompt_tokens_details": {"cached_tokens": 40}, "completion_tokens": 20}
    yield {"choices": [], "usage": say.sent and usage}


class WireServer(ThreadingHTTPServer):
    """Speaks one format. A step is a `Say`, an `HttpError`, or a function from the request to one of them."""

    def __init__(self, wire):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.wire, self.steps, self.default = wire, deque(), Say("Done.")
        self.requests, self.missed, self.connections = [], [], 0
        self.closed = threading.Event()
        self.provider = "anthropic" if wire == "messages" else "openai"
        self.url = f"http://127.0.0.1:{self.server_port}{'' if wire == 'messages' else '/v1'}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *steps):
        self.steps.extend(steps)

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def account(self, service, secret="sk-made-up-key"):
        kind = f"{self.provider}_api_key"
        return service.post("/accounts", name=token_hex(4), kind=kind, secret=secret, base_url=self.url)["id"]

    def start(self, service, task=None, **agent):
        project = service.project()
        self.account_id = self.account(service)
        member = service.agent(project, provider=self.provider, account_id=self.account_id, **agent)
        return service.task(project, member, **task or {})["key"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        if self.path == PATHS[server.wire]:
            server.requests.append(request)
            step = server.steps.popleft() if server.steps else server.default
        else:
            server.missed.append(request)
            step = HttpError(404)
        step = step(request) if callable(step) else step
        failed = isinstance(step, HttpError)
        self.send_response(step.status if failed else 200)
        kind = "application/json" if failed else "text/event-stream"
        for name, value in {"content-type": kind, "transfer-encoding": "chunked", **step.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [json.dumps(step.body or {})] if failed else self._stream(step):
            self.wfile.write(f"{len(chunk):x}\r\n{chunk}\r\n".encode())
        self.wfile.write(b"0\r\n\r\n")

    def _stream(self, say):
        for event in {"messages": messages, "responses": responses, "chat": chat}[self.server.wire](say):
            if event:
                yield _framed(event)
            elif say.then is not None:
                yield from map(_framed, say.then() if callable(say.then) else [{"type": "error", "error": say.then}])
                return
        if self.server.wire == "chat":
            yield "data: [DONE]\n\n"


def _framed(event):
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


@pytest.fixture(params=PATHS)
def server(request):
    with closing(WireServer(request.param)) as started:
        yield started


def follow_up(service, key, text, **fields):
    """The task, once the follow-up's turn has ended."""
    asked = len(service.events(key, "prompt"))
    service.post(f"/tasks/{key}/follow-ups", text=text, **fields)
    eventually(lambda: len(service.events(key, "prompt")) > asked)
    return service.wait_for(key, state=("completed", "failed"))


def texts(service, key, kind):
    return [event["text"] for event in service.events(key, kind)]
