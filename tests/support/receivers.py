"""Servers on loopback that take what Stoker sends out."""

import json
import threading
from collections import namedtuple
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.support.ports import spare_port
from tests.support.waiting import eventually


class Received(namedtuple("Received", "path headers body")):
    def json(self):
        return json.loads(self.body)


class HttpReceiver:
    """`answers[path]` is a status, or a status and headers. By default it is 204."""

    def __init__(self):
        self.requests, self.answers = [], {}
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                answer = receiver.answers.get(self.path, 204)
                status, headers = answer if isinstance(answer, tuple) else (answer, {})
                receiver.requests.append(Received(self.path, dict(self.headers), body))
                self.send_response(status)
                for name, value in {"Content-Length": "0", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def at(self, path):
        return [each for each in self.requests if each.path == path]

    def wait_for(self, path, count=1):
        eventually(lambda: len(self.at(path)) >= count, describe=lambda: f"{path} has only {self.at(path)}")
        return self.at(path)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Mailbox(list):
    """Each item is the recipients, and the message."""

    async def handle_DATA(self, server, session, envelope):
        self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"


@contextmanager
def mail_server():
    mailbox, port = Mailbox(), spare_port()
    controller = Controller(mailbox, hostname="127.0.0.1", port=port, server_hostname="localhost", ready_timeout=30)
    controller.start()
    mailbox.host = f"127.0.0.1:{port}"
    try:
        yield mailbox
    finally:
        controller.stop()
