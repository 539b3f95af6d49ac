"""A scripted model behind the Anthropic Messages and OpenAI Responses APIs."""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.support.model_formats import anthropic_reply, error_document, openai_reply
from tests.support.model_steps import Code, Cut, Gate, HttpError, Request, Shell, Text, ToolCall, Usage

__all__ = ["Code", "Cut", "Gate", "HttpError", "ModelServer", "Request", "Shell", "Text", "ToolCall", "Usage"]

FORMATS = {"/v1/messages": anthropic_reply, "/v1/responses": openai_reply}
EVENTS_BEFORE_A_CUT = 3


class ModelServer:
    """Answers each model request with the script's next step, and with `default` once the script is used up.

    A step may also be a function from the `Request` to a step. Anthropic clients take `url`, OpenAI's `url + "/v1"`.
    """

    def __init__(self):
        self.default = Text("Done.")
        self.requests = []
        self.container_url = None
        self._script = deque()
        self._lock = threading.Lock()
        self._gates = []
        self._mistakes = []
        self._servers = []
        self.url = f"http://127.0.0.1:{self._serve(socket.create_server(('127.0.0.1', 0), backlog=1024))}"

    def script(self, *steps):
        self._script.extend(steps)

    def serve_containers(self, engine):
        self.container_url = f"http://host.docker.internal:{self._serve(engine.listen())}"

    def close(self):
        for gate in self._gates:
            gate.release()
        for server in self._servers:
            server.shutdown()
            server.server_close()
        if self._mistakes:
            raise ExceptionGroup("The model's script failed", self._mistakes)

    def answer(self, request):
        try:
            return self._resolve(self._next_step(request), request)
        except Exception as mistake:
            self._mistakes.append(mistake)
            return HttpError(400, body=error_document(400, f"The script failed: {mistake!r}"))

    def _next_step(self, request):
        with self._lock:
            self.requests.append(request)
            while self._script:
                step = self._script[0]
                if not isinstance(step, Gate):
                    return self._script.popleft()
                if not (step.reached.is_set() and step.released.is_set()):
                    step.reached.set()
                    return step
                self._script.popleft()
            return self.default

    def _resolve(self, step, request):
        if isinstance(step, Gate):
            self._gates.append(step)
            step.reached.set()
            step.released.wait()
            return self._resolve(step.step, request)
        if isinstance(step, Cut):
            return Cut(self._resolve(step.step, request), step.silent)
        if isinstance(step, Text | ToolCall | Code | HttpError):
            return step
        return self._resolve(step(request), request)

    def _serve(self, listener):
        server = ThreadingHTTPServer(listener.getsockname(), _Handler, bind_and_activate=False)
        server.socket.close()
        server.socket = listener
        server.model = self
        self._servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return listener.getsockname()[1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # tests kill clients
            super().handle()

    def log_message(self, *_):
        pass

    def do_POST(self):
        path = urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if path == "/v1/messages/count_tokens":
            self._send_json(200, {"input_tokens": Usage().input})
        elif path in FORMATS:
            headers = {name.lower(): value for name, value in self.headers.items()}
            self._answer(Request(path, headers, json.loads(body)))
        else:
            self._send_json(404, error_document(404, f"No such route: {path}"))

    def _answer(self, request):
        step = self.server.model.answer(request)
        if isinstance(step, HttpError):
            document = step.body or error_document(step.status, f"Scripted error {step.status}")
            self._send_json(step.status, document, step.headers)
            return

        self.close_connection = cut = isinstance(step, Cut)
        whole, events = FORMATS[request.path](request.body.get("model"), step.step if cut else step)
        if request.body.get("stream"):
            self._send_head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
            for event in events[:EVENTS_BEFORE_A_CUT] if cut else events:
                self._send_chunk(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            if not cut:
                self._send_chunk(b"")
            elif step.silent:
                self.rfile.read(1)
        elif not cut:
            self._send_json(200, whole)

    def _send_json(self, status, document, headers=None):
        body = json.dumps(document).encode()
        self._send_head(status, {"content-type": "application/json", "content-length": len(body), **(headers or {})})
        self.wfile.write(body)

    def _send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send_chunk(self, data):
        self.wfile.write(f"{len(data):x}\r\n".encode() + data + b"\r\n")
