"""The provider interface: a function that plays a turn, from wherever its record stops, to an outcome."""

from collections.abc import Awaitable, Callable

from activities.agents.claude_code import ClaudeCode
from activities.agents.command import ShellCommand
from activities.agents.demo import DemoModel
from activities.agents.process import ProcessDriver
from activities.agents.tool_loop import ToolLoop
from activities.live_turn import LiveTurn
from domain.outcomes import Outcome
from domain.providers import Provider

_PROVIDERS: dict[Provider, Callable[[LiveTurn], Awaitable[Outcome]]] = {
    Provider.CLAUDE_CODE: lambda turn: ProcessDriver(turn, ClaudeCode).run(),
    Provider.COMMAND: lambda turn: ProcessDriver(turn, ShellCommand).run(),
    Provider.DEMO: lambda turn: ToolLoop(turn, DemoModel()).run(),
}


async def run_agent(turn: LiveTurn) -> Outcome:
    return await _PROVIDERS[turn.brief.agent.provider](turn)
