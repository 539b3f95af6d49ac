"""Speaks to a project's MCP server from the worker. Import it on first use: the mcp package is slow to load."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

from activities.agents.mcp_servers import Server
from activities.agents.model import Json, Offer
from domain.limits import MAX_EVENT_CHARS, cut, storable

_LIST_SECONDS, _CALL_SECONDS = 15, 600
_MAX_TOOLS = 100
# Built on import, which is off the event loop.
_TLS = httpx2.create_ssl_context()


class Unanswered(Exception):
    pass


async def list_tools(server: Server) -> dict[str, Offer]:
    tools: list[types.Tool] = []
    async with _connected(server, _LIST_SECONDS) as client:
        cursor = None
        while len(tools) < _MAX_TOOLS:
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if not (cursor := page.next_cursor):
                break
    return {tool.name: Offer(tool.description or "", tool.input_schema) for tool in tools[:_MAX_TOOLS]}


async def call_tool(server: Server, name: str, arguments: Json) -> tuple[str, bool]:
    """Returns the result's text, and whether it is an error."""
    async with _connected(server, _CALL_SECONDS) as client:
        result = await client.call_tool(name, arguments)
    text = "\n".join(map(_text_of, result.content)) or result.model_dump_json(include={"structured_content"})
    return cut(storable(text), 10 * MAX_EVENT_CHARS), result.is_error


def _text_of(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return str(block.uri)
    return f"[{block.type} left out]"


@asynccontextmanager
async def _connected(server: Server, seconds: int) -> AsyncIterator[Client]:
    try:
        async with (
            asyncio.timeout(seconds),
            httpx2.AsyncClient(headers=server.headers, timeout=seconds, verify=_TLS) as http,
            Client(streamable_http_client(server.url, http_client=http), validate_tool_results=False) as client,
        ):
            yield client
    except Exception as error:
        cause = error
        while isinstance(cause, ExceptionGroup):
            cause = cause.exceptions[0]
        raise Unanswered(f"The MCP server {server.name} failed: {cause!r}.") from error
