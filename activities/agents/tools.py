"""The tools of the worker-side loop. Each runs inside the sandbox, as a journaled command."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from activities.agents.confinement import OutOfBounds, confined
from activities.agents.conversation import ToolCall
from activities.following import Fate, wait_for_end
from activities.live_turn import LiveTurn
from activities.preparation import prepare
from activities.sandbox.journal import Journal
from domain import prompts
from domain.limits import MAX_EDITED_FILE_BYTES, MAX_TOOL_RESULT_CHARS, MIB
from domain.permissions import Permissions
from store.agent_tools_calls import faults_in

_FILE_SECONDS = 60
_NO_NUL = r"^[^\x00]*$"
# The command comes on standard input, which has no size limit, and then gets an empty one.
_SHELL = 'exec "$(command -v bash || echo sh)" -c \'eval "$(cat)" </dev/null\''
_WRITE = 'mkdir -p -- "$(dirname -- "$1")" && cat >"$1"'
# With a constraint, pydantic refuses half of a surrogate pair, which could not be encoded.
Text = Annotated[str, Field(min_length=0)]


class Shell(BaseModel):
    """Run a shell command in the workspace, and get its output and exit status."""

    command: Text
    timeout_seconds: int = Field(default=600, ge=1)


class FileTool(BaseModel):
    path: str = Field(min_length=1, max_length=4096, pattern=_NO_NUL)


class Read(FileTool):
    """Read a text file, or some of its lines."""

    first_line: int = Field(default=1, ge=1, le=10**9)
    line_count: int = Field(default=2000, ge=1, le=10**9)


class Write(FileTool):
    """Create or replace a file."""

    content: Text


class Edit(FileTool):
    """Replace a text that occurs exactly once in a file."""

    old: str = Field(min_length=1)
    new: Text


_TOOLS: dict[str, type[BaseModel]] = {"shell": Shell, "read": Read, "write": Write, "edit": Edit}


def offered(may: Permissions) -> dict[str, type[BaseModel]]:
    # An edit's failures tell what a file holds.
    allowed = {"shell": may.shell, "read": may.read, "write": may.write, "edit": may.read and may.write}
    return {name: tool for name, tool in _TOOLS.items() if allowed[name]}


@dataclass(frozen=True)
class ToolResult:
    text: str
    failed: bool = False
    halted: bool = False

    @property
    def for_model(self) -> str:
        return without_middle(self.text, MAX_TOOL_RESULT_CHARS)


MALFORMED = ToolResult(
    "Nothing ran: the arguments were not a whole JSON object. If they were cut off, take smaller steps.", failed=True
)


def no_such_tool(names: Iterable[str]) -> ToolResult:
    return ToolResult(f"You have no such tool. Your tools are: {', '.join(names) or 'none'}.", failed=True)


class _Failed(Exception):
    def __init__(self, text: str, *, halted: bool = False) -> None:
        self.result = ToolResult(text, failed=True, halted=halted)


class Tools:
    def __init__(self, turn: LiveTurn, name: str) -> None:
        self._turn = turn
        self._name = name
        self._permissions = turn.brief.agent.permissions

    async def use(self, call: ToolCall) -> ToolResult:
        tools = offered(self._permissions)
        if call.name not in tools:
            return no_such_tool(tools)
        try:
            return ToolResult(await self._use(tools[call.name].model_validate(call.input)))
        except ValidationError as error:
            return ToolResult(faults_in(error), failed=True)
        except OutOfBounds as error:
            return ToolResult(str(error), failed=True)
        except _Failed as failure:
            return failure.result

    async def _use(self, tool: BaseModel) -> str:
        match tool:
            case Shell():
                return self._output(await self._run("shell", _SHELL, [], tool.command.encode(), tool.timeout_seconds))
            case Read():
                lines = f"{tool.first_line},{tool.first_line + tool.line_count - 1}p"
                return self._output(await self._run("read", 'sed -n "$2" <"$1"', [self._path(tool), lines]))
            case Write():
                await self._run("write", _WRITE, [self._path(tool)], tool.content.encode())
                return f"Wrote {tool.path}."
            case Edit():
                await self._edit(tool)
                return f"Edited {tool.path}."
        raise NotImplementedError(type(tool))

    def _path(self, tool: FileTool) -> str:
        if self._permissions.shell:
            return tool.path
        return confined(self._turn.sandbox, self._turn.directory / tool.path, writing=not isinstance(tool, Read))

    async def _edit(self, edit: Edit) -> None:
        path = self._path(edit)
        journal = await self._run("read", 'head -c "$2" <"$1"', [path, str(MAX_EDITED_FILE_BYTES + 1)])
        if journal.size() > MAX_EDITED_FILE_BYTES:
            raise _Failed(f"The file is over {MAX_EDITED_FILE_BYTES // MIB} MiB. Change it with the shell.")
        content, old, new = journal.read(0, MAX_EDITED_FILE_BYTES), edit.old.encode(), edit.new.encode()
        if old not in content and b"\r\n" in content:
            old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
        if (count := content.count(old)) != 1:
            raise _Failed(f"`old` occurs {count} times in the file, and must occur once.")
        await self._run("write", _WRITE, [path], content.replace(old, new))

    async def _run(
        self, step: str, script: str, arguments: list[str], data: bytes = b"", seconds: int = _FILE_SECONDS
    ) -> Journal:
        turn = self._turn
        journal = Journal(turn.sandbox, f"{self._name}-{step}")
        # Without the sandbox's folder, nothing tells whether this has run, so it counts as lost.
        if turn.sandbox.has_workspace() and not await journal.was_launched():
            await prepare(turn)
            async with turn.gate():
                journal.give_input(data)
                journal.limit_time(turn.number, min(seconds, turn.seconds_left))
                argv = ["sh", "-c", script, "sh", *arguments]
                # A variable such as PATH could make a file tool run what the agent has written.
                environment = turn.environment if self._permissions.shell else {}
                await journal.spawn(turn.number, turn.directory, argv, environment, agent=False)
        match end := await wait_for_end(turn, journal):
            case 0:
                return journal
            case Fate.LOST:
                await turn.recover("The sandbox was lost during a tool call.")
                ending = prompts.UNKNOWN_RESULT
            case Fate.HALTED:
                ending = "A person stopped this before it finished."
            case Fate.EXPIRED:
                ending = "Its time ran out, and it was killed."
            case _:
                ending = f"Exit status {end}."
        raise _Failed(prompts.paragraphs(self._output(journal), ending), halted=end is Fate.HALTED)

    def _output(self, journal: Journal) -> str:
        size = journal.size()
        if size <= 2 * MIB:
            return journal.read(0, size).decode(errors="replace")
        start, end = (journal.read(offset, MIB).decode(errors="replace") for offset in (0, size - MIB))
        return f"{start}\n[cut: {size - 2 * MIB:,} bytes]\n{end}"


def without_middle(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[cut: {len(text) - limit:,} characters]\n{text[-limit // 2 :]}"
