"""The `command` provider: a shell command, run once a turn with the prompt on standard input."""

from pydantic import BaseModel

from activities.agents import mcp_servers
from activities.agents.dialect import Dialect, Launch, Verdict
from activities.sandbox.lines import text_of
from domain.events import EventType
from domain.outcomes import Ending, Outcome


class Memory(BaseModel):
    pass


class ShellCommand(Dialect[Memory]):
    memory_kind = Memory
    long_lived = False

    @property
    def needs_history(self) -> bool:
        return self.turn.brief.turn.retelling

    def begin(self, message_id: str, *, new_process: bool) -> None:
        """Every turn is a new process, with nothing to remember."""

    async def launch(self) -> Launch:
        return Launch(["sh", "-c", self.turn.brief.agent.command or ""], mcp_servers.environment(self.turn))

    def ask(self, message_id: str, prompt: str) -> None:
        self.outgoing[message_id] = prompt.removesuffix("\n").encode() + b"\n"

    async def read(self, line: bytes) -> None:
        self.turn.emit(EventType.OUTPUT, text_of(line))

    def exited(self, status: int) -> Verdict:
        if status == 0:
            return Outcome(Ending.COMPLETED)
        return Outcome(Ending.FAILED, f"The command ended with exit status {status}. Its output is in the task's log.")
