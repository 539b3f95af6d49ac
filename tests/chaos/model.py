"""The model behind the agents whose loop runs in the worker. It hands each prompt to the ledger's agent, as a tool."""

import shlex
from collections import deque

from domain.prompts import UNKNOWN_RESULT
from tests.support.model_server import ModelServer, Shell, Text


class Model(ModelServer):
    def __init__(self):
        super().__init__()
        self.default = _next_step
        self.requests = deque(maxlen=1)

    def serve_machine(self, machine):
        """At the same address, on its own loopback."""
        self._serve(machine.listen(int(self.url.rpartition(":")[2])))


def _next_step(request):
    *_, last = blocks = [block for message in request.conversation for block in _blocks(message)]
    if last["type"] == "text":
        return Shell(f"claude tool {shlex.quote(last['text'])}")
    if "All done." in str(last["content"]):
        return Text("Done.")
    prompt = next(block["text"] for block in reversed(blocks) if block["type"] == "text")
    return Shell(f"claude tool {shlex.quote(prompt + UNKNOWN_RESULT)}")


def _blocks(message):
    return [{"type": "text", "text": message["content"]}] if isinstance(message["content"], str) else message["content"]
