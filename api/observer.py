"""Times each request, and gives it a span. Both know it by its route's template, since a path may hold users' text."""

import time
from contextlib import nullcontext
from http import HTTPMethod

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from store import meters, tracing

_TRACED = ("/api/", "/mcp")
# The board's files, apps' previews, and whatever was refused before it reached a route.
_NO_ROUTE = "other"


class Observer:
    def __init__(self, app: ASGIApp, prefix: str = "") -> None:
        self._app, self._prefix = app, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not (meters.active or tracing.recorder):
            await self._app(scope, receive, send)
            return
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
        began, answered = time.perf_counter(), False

        def note(status: int) -> None:
            nonlocal answered
            answered, route = True, self._template(scope)
            if meters.active:
                meters.active.request(method, route, status, time.perf_counter() - began)
            if span:
                span.name, span.error = f"{method} {route}", str(status) if status >= 500 else None
                span.attributes |= {"http.route": route, "http.response.status_code": status}

        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start":
                note(message["status"])
            await send(message)

        traced = tracing.recorder and scope["path"].startswith(_TRACED)
        with (
            tracing.under(Headers(scope=scope).get("traceparent") if traced else None),
            tracing.span(method, {"http.request.method": method}, "SERVER") if traced else nullcontext() as span,
        ):
            try:
                await self._app(scope, receive, noting)
            except Exception:
                if not answered:
                    note(500)
                raise

    def _template(self, scope: Scope) -> str:
        if (path := getattr(scope.get("route"), "path", None)) is None:
            return _NO_ROUTE
        # A route does not know the prefix that it was included under.
        return f"{self._prefix}{path}" if scope["path"].startswith(self._prefix) else str(path)
