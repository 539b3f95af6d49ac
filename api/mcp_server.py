"""Speaks MCP. It keeps no session, so a client goes on after a restart as if there had been none."""

import logging
from functools import cache
from importlib.metadata import version

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from domain.access import Person, WorkingAgent
from domain.errors import Unavailable
from domain.limits import MAX_BODY_BYTES
from store import agent_tools_calls
from store.agent_tools import Tool
from store.agent_tools_calls import Answer
from store.database import Database

_VERSION = version("stoker")
_INSTRUCTIONS = (
    "Stoker runs coding agents on tasks. If a call cannot connect, Stoker is restarting: wait a little and call again. "
    "If the connection broke in the middle of create_task, look at list_tasks first."
)
# It reports the start and the end of every request.
logging.getLogger("mcp").setLevel(logging.WARNING)


async def serve(database: Database, caller: Person | WorkingAgent, scope: Scope, receive: Receive, send: Send) -> None:
    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(*each) for each in agent_tools_calls.tools_of(caller).items()])

    async def call_tool(_: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            answer = await agent_tools_calls.call(database, caller, asked.name, asked.arguments or {})
        except Unavailable as error:
            answer = Answer(str(error), failed=True)
        return types.CallToolResult(content=[types.TextContent(text=answer.text)], is_error=answer.failed)

    server = Server(
        "stoker", version=_VERSION, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


@cache
def _described(name: str, tool: type[Tool]) -> types.Tool:
    schema = tool.model_json_schema()
    hints = types.ToolAnnotations(read_only_hint=tool.only_reads, destructive_hint=False)
    return types.Tool(name=name, description=schema.pop("description"), input_schema=schema, annotations=hints)
