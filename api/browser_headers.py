"""Tells browsers not to run, embed or keep any answer, unless the answer itself says otherwise."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_DEFAULTS = {
    b"content-security-policy": b"default-src 'none'; frame-ancestors 'none'; sandbox",
    b"x-content-type-options": b"nosniff",
    b"cross-origin-resource-policy": b"same-origin",
    # Under `no-referrer`, a browser may send `Origin: null` with the board's own requests.
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}


class BrowserHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_defaults(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = message.get("headers", ())
                named = {name for name, _ in own}
                message["headers"] = [*own, *(header for header in _DEFAULTS.items() if header[0] not in named)]
            await send(message)

        await self._app(scope, receive, with_defaults)
