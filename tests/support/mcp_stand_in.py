"""Somebody else's MCP server, with one tool. It is the mcp package's own server, on loopback."""

import asyncio
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

import uvicorn
from mcp.server.mcpserver import Context, MCPServer


@dataclass
class Tracker:
    url: str
    # Each call's title, and its Authorization header.
    calls: list = field(default_factory=list)
    answering: threading.Event = field(default_factory=threading.Event)
    waking_seconds: float = 0


@contextmanager
def running_tracker():
    listener, mcp = socket.create_server(("127.0.0.1", 0)), MCPServer("tracker")
    tracker = Tracker(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp")
    tracker.answering.set()

    @mcp.tool()
    def file_ticket(title: str, context: Context) -> str:
        tracker.calls.append((title, context.request_context.request.headers.get("authorization")))
        tracker.answering.wait()
        return f"Ticket {len(tracker.calls)} is filed."

    app = mcp.streamable_http_app(stateless_http=True, json_response=True)

    async def waking(scope, receive, send):
        if scope["type"] == "http":
            seconds, tracker.waking_seconds = tracker.waking_seconds, 0
            await asyncio.sleep(seconds)
        await app(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(waking, log_config=None, ws="none", timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield tracker
    finally:
        tracker.answering.set()
        server.should_exit = True
        thread.join()
