"""All the tools of the worker-side loop: the sandbox's, Stoker's own, and those of the project's MCP servers."""

import asyncio
import re
from functools import cache
from importlib import import_module
from typing import Any

from cachetools import TTLCache
from pydantic import BaseModel

from activities.agents import mcp_servers
from activities.agents.conversation import ToolCall
from activities.agents.mcp_servers import Server
from activities.agents.model import Offer
from activities.agents.tools import MALFORMED, ToolResult, Tools, no_such_tool, offered
from activities.live_turn import LiveTurn
from domain.access import WorkingAgent
from domain.events import EventType
from store import agent_tools_calls

_MARK = "remote_call"
_UNKNOWN = "It may or may not have taken effect: check before you repeat it."
# The model APIs' rule for a tool's name.
_NOT_IN_A_NAME, _NAME_CHARS = re.compile(r"[^a-zA-Z0-9_-]"), 64
_SCHEMA_WORDS = ("type", "default", "description")
# So that a follow-up waits for no server. One that failed is asked again sooner.
_listed: TTLCache[Server, dict[str, Offer]] = TTLCache(256, ttl=600)
_failed: TTLCache[Server, str] = TTLCache(256, ttl=30)


class RemoteCallMark(BaseModel):
    begun: str


class Toolbox:
    def __init__(self, turn: LiveTurn) -> None:
        self._turn = turn
        self._own = agent_tools_calls.FOR_AGENTS if turn.brief.task.is_work else {}
        self._remote: dict[str, tuple[Server, str]] = {}
        built_in = {**offered(turn.brief.agent.permissions), **self._own}
        self.offers = {name: _offer(tool) for name, tool in built_in.items()}

    async def add_project_servers(self) -> None:
        servers = mcp_servers.of_project(self._turn)
        for server, tools in zip(servers, await asyncio.gather(*map(self._list, servers)), strict=True):
            for tool, offer in tools.items():
                name = _NOT_IN_A_NAME.sub("_", f"mcp__{server.name}__{tool}")[:_NAME_CHARS]
                self.offers[name], self._remote[name] = offer, (server, tool)

    async def use(self, call: ToolCall, place: int) -> ToolResult:
        """The result's place in the conversation names the call, so that a retry finds it instead of repeating it."""
        turn = self._turn
        mark = RemoteCallMark(begun=f"{turn.number}-{place}")
        if turn.mark(_MARK, RemoteCallMark) == mark:
            return ToolResult(f"Stoker was restarted during this call. {_UNKNOWN}", failed=True)
        if call.name not in self.offers:
            return no_such_tool(self.offers)
        if call.malformed:
            return MALFORMED
        if call.name in self._remote:
            return await self._use_remote(call, mark)
        if call.name not in self._own:
            return await Tools(turn, f"tool-{place}").use(call)
        async with turn.gate():
            pass
        caller = WorkingAgent(turn.task_id)
        answer = await agent_tools_calls.call(turn.database, caller, call.name, call.input, once=mark.begun)
        return ToolResult(answer.text, answer.failed)

    async def _use_remote(self, call: ToolCall, mark: RemoteCallMark) -> ToolResult:
        turn, client = self._turn, await _client()
        turn.set_mark(_MARK, mark)
        async with turn.gate():
            pass
        try:
            text, failed = await turn.unless_halted(client.call_tool(*self._remote[call.name], call.input))
        except client.Unanswered as error:
            text, failed = f"{error} {_UNKNOWN}", True
        return ToolResult(turn.redactor.redact(text), failed)

    async def _list(self, server: Server) -> dict[str, Offer]:
        tools, cause = _listed.get(server), _failed.get(server)
        if tools is None and cause is None:
            client = await _client()
            try:
                tools = _listed[server] = await self._turn.unless_halted(client.list_tools(server))
            except client.Unanswered as error:
                cause = _failed[server] = str(error)
        if tools is None:
            self._turn.emit(EventType.WARNING, f"{cause} This turn goes without its tools. Check its URL and token.")
        return tools or {}


async def _client() -> Any:
    return await asyncio.to_thread(import_module, "activities.agents.mcp_client")


@cache
def _offer(tool: type[BaseModel]) -> Offer:
    """Without the constraints, which Stoker checks itself and some servers cannot compile."""
    schema = tool.model_json_schema()
    properties = {name: _plain(field) for name, field in schema["properties"].items()}
    return Offer(
        tool.__doc__ or "", {"type": "object", "properties": properties, "required": schema.get("required", [])}
    )


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    plain = {word: field[word] for word in _SCHEMA_WORDS if field.get(word) is not None}
    return plain | {"items": _plain(field["items"])} if "items" in field else plain
