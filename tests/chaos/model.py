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
    if "All done." in str(last.get("content")):
        return Text("Done.")
    request = next(block for block in reversed(blocks) if "job-" in block.get("text", ""))
    # Whatever has come since tells of a failure, so the model knows that it repeats itself.
    warning = "" if request is last else UNKNOWN_RESULT
    return Shell(f"claude tool {shlex.quote(request['text'] + warning)}")


def _blocks(message):
    return [{"type": "text", "text": message["content"]}] if isinstance(message["content"], str) else message["content"]
