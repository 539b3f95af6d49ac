"""What a scripted model can be told to do, and what it was asked."""

import json
import threading
from dataclasses import dataclass, field

from tests.support.waiting import PATIENCE

SHELL_TOOLS = {"Bash": "command", "exec_command": "cmd", "shell": "command"}


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def tools(self):
        return [tool["name"] for tool in self.body.get("tools", []) if "name" in tool]

    @property
    def conversation(self):
        return self.body.get("messages", self.body.get("input", []))

    def mentions(self, text):
        """How many times `text` occurs in the conversation."""
        return json.dumps(self.conversation).count(json.dumps(text)[1:-1])


@dataclass(frozen=True)
class Usage:
    """`input` leaves out cached tokens, as Anthropic counts it."""

    input: int = 100
    output: int = 20
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Text:
    text: str
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict
    usage: Usage = field(default_factory=Usage)
    namespace: str | None = None
    """Codex names an MCP tool's server apart from the tool."""


@dataclass(frozen=True)
class Code:
    """JavaScript for `exec`, through which Codex's newer models reach their tools."""

    source: str
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class Shell:
    """A call to whichever shell tool the request offers."""

    command: str
    arguments: dict = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)

    def __call__(self, request):
        name = next((name for name in SHELL_TOOLS if name in request.tools), None)
        assert name, f"The script has a shell step, but the request offers only {request.tools}"
        return ToolCall(name, {SHELL_TOOLS[name]: self.command, **self.arguments}, self.usage)


@dataclass(frozen=True)
class HttpError:
    status: int
    headers: dict = field(default_factory=dict)
    body: dict | None = None
    """By default, an error document that both APIs' clients understand."""


@dataclass(frozen=True)
class Cut:
    """Begins to send `step`, then drops the connection, or falls silent until the client does."""

    step: object = Text("This reply is never fini")
    silent: bool = False


class Gate:
    """Holds every request that reaches it, a retry too, until the test releases it; then answers them with `step`."""

    def __init__(self, step):
        self.step = step
        self.reached = threading.Event()
        self.released = threading.Event()

    def wait_reached(self, timeout=PATIENCE):
        assert self.reached.wait(timeout), f"No model request reached the gate in {timeout} s"

    def release(self):
        self.released.set()
