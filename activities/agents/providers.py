"""The provider interface: a function that plays a turn, from wherever its record stops, to an outcome."""

import asyncio
from pkgutil import resolve_name
from typing import Any

from activities.agents.dialect import Dialect
from activities.agents.process import ProcessDriver
from activities.agents.tool_loop import ToolLoop
from activities.live_turn import LiveTurn
from domain.outcomes import Outcome
from domain.providers import Provider

# Each is a Dialect or a Model. They are imported on first use, since a model's SDK takes a second or two to load.
_PROVIDERS = {
    Provider.CLAUDE_CODE: "activities.agents.claude_code:ClaudeCode",
    Provider.CODEX: "activities.agents.codex:Codex",
    Provider.ANTHROPIC: "activities.agents.anthropic_api:AnthropicModel",
    Provider.OPENAI: "activities.agents.openai_api:OpenAIModel",
    Provider.ACP: "activities.agents.acp_agent:AcpAgent",
    Provider.COMMAND: "activities.agents.command:ShellCommand",
    Provider.DEMO: "activities.agents.demo:DemoModel",
}
_loaded: dict[Provider, Any] = {}


async def run_agent(turn: LiveTurn) -> Outcome:
    provider = turn.brief.agent.provider
    if provider not in _loaded:
        _loaded[provider] = await asyncio.to_thread(resolve_name, _PROVIDERS[provider])
    kind = _loaded[provider]
    driver = ProcessDriver(turn, kind) if Dialect in kind.__mro__ else ToolLoop(turn, kind(turn))
    return await driver.run()
