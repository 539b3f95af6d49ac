"""An agent that speaks JSON-RPC on its standard streams: a handshake that opens a session, then one request a turn.

Each step is taken on reading a line, and each message has an id that depends on the lines alone. After a crash the
same lines lead to the same messages, which the wrapper delivers once.
"""

import hashlib
import json
from abc import abstractmethod
from importlib.metadata import version
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ValidationError

from activities.agents.dialect import Dialect, Mishap, Verdict
from activities.agents.reports import KILLED_BY_A_SIGNAL, report_in
from activities.live_turn import LiveTurn
from activities.sandbox.lines import text_of
from domain import prompts
from domain.events import EventType
from domain.outcomes import Ending, Outcome

CLIENT = {"name": "stoker", "version": version("stoker")}
_METHOD_NOT_FOUND = {"code": -32601, "message": "Method not found"}


class RpcError(BaseModel):
    code: int
    message: str = ""
    data: Any = None


class RpcMemory(BaseModel):
    session: str | None = None
    # The session has taken up a prompt, so there is something to resume.
    begun: bool = False
    # A digest of the system prompt that the session has.
    briefing: str = ""
    # The handshake is over.
    ready: bool = False
    # The request that has yet to be answered: its id, and its method.
    awaited: tuple[str, str] | None = None
    message: str = ""
    messages_sent: int = 0


Memory = TypeVar("Memory", bound=RpcMemory)


class RpcDialect(Dialect[Memory]):
    title: ClassVar[str]
    prompt_method: ClassVar[str]
    resume_methods: ClassVar[tuple[str, ...]]

    def __init__(self, turn: LiveTurn, memory: dict[str, Any]) -> None:
        super().__init__(turn, memory)
        # Unknown after a crash only if it has been delivered.
        self._prompt: str | None = None
        self.briefing = hashlib.sha256(turn.system_prompt.encode()).hexdigest()

    @abstractmethod
    def greeting(self) -> dict[str, Any]:
        """The parameters of `initialize`."""

    @abstractmethod
    def prompt_parameters(self, text: str) -> dict[str, Any]: ...

    @abstractmethod
    async def answered(self, method: str, result: Any) -> Verdict | None: ...

    @abstractmethod
    def refused(self, method: str, error: RpcError) -> Verdict | None: ...

    @abstractmethod
    async def notified(self, method: str, parameters: Any) -> Verdict | None: ...

    def serve(self, method: str, parameters: Any) -> dict[str, Any] | None:
        """The result of a request from the agent, or None for a method that Stoker does not have."""
        return None

    @property
    def needs_history(self) -> bool:
        return not self.memory.begun

    def begin(self, message_id: str, *, new_process: bool) -> None:
        memory = self.memory
        memory.message, memory.awaited, self._prompt = message_id, None, None
        if new_process:
            memory.ready = False
            if not memory.begun:
                self.forget()
                self.memory.message = message_id

    def ask(self, message_id: str, prompt: str) -> None:
        self._prompt = prompt
        if self.memory.ready:
            self.send_prompt()
        else:
            self._put("initialize", {"id": "initialize", "method": "initialize", "params": self.greeting()})
            self.memory.awaited = self.memory.awaited or ("initialize", "initialize")

    def send_prompt(self) -> None:
        memory = self.memory
        memory.ready, memory.awaited = True, (memory.message, self.prompt_method)
        if self._prompt is not None:
            text = prompts.paragraphs("" if memory.briefing == self.briefing else self.turn.system_prompt, self._prompt)
            request = {"id": memory.message, "method": self.prompt_method, "params": self.prompt_parameters(text)}
            self._put(memory.message, request)

    def prompt_taken_up(self) -> None:
        self.memory.begun, self.memory.briefing = True, self.briefing

    def call(self, method: str, parameters: dict[str, Any]) -> None:
        name = self._next_name()
        self.memory.awaited = (name, method)
        self._put(name, {"id": name, "method": method, "params": parameters})

    def notify(self, method: str) -> None:
        self._put(self._next_name(), {"method": method})

    async def read(self, line: bytes) -> Verdict | None:
        awaited, method = self.memory.awaited or (None, "")
        try:
            match report := report_in(line):
                case {"method": str(asked), "id": str() | int() as request}:
                    self._reply(request, asked, report.get("params"))
                case {"method": str(told)}:
                    return await self.notified(told, report.get("params"))
                case {"id": str(request), "error": dict(error)} if request == awaited:
                    self.memory.awaited = None
                    return self.refused(method, RpcError.model_validate(error))
                case {"id": str(request), "result": result} if request == awaited:
                    self.memory.awaited = None
                    return await self.answered(method, result)
                case _:
                    self.turn.emit(EventType.LOG, text_of(line))
        except ValidationError:
            self.turn.emit(EventType.LOG, text_of(line))
            if awaited and not self.memory.awaited:
                return Outcome(Ending.FAILED, f"{self.title} answered {method} out of protocol. See the task's log.")
        return None

    def exited(self, status: int) -> Verdict:
        if status > KILLED_BY_A_SIGNAL:
            return Mishap.LOST
        if self.memory.awaited and self.memory.awaited[1] in self.resume_methods:
            return Mishap.FORGOTTEN
        cause = f"{self.title} ended with exit status {status} and no result. See the task's log."
        return Outcome(Ending.FAILED, cause)

    def _reply(self, request: str | int, method: str, parameters: Any) -> None:
        try:
            result = self.serve(method, parameters)
            answer = {"error": _METHOD_NOT_FOUND} if result is None else {"result": result}
        except ValidationError:
            answer = {"error": {"code": -32602, "message": "Invalid params"}}
        self._put(self._next_name(), {"id": request, **answer})

    def _next_name(self) -> str:
        self.memory.messages_sent += 1
        return f"message-{self.memory.messages_sent}"

    def _put(self, name: str, message: dict[str, Any]) -> None:
        self.outgoing[name] = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
