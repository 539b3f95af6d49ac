"""Serves the built board at every address that no route has."""

import asyncio
import gzip
import mimetypes
import secrets
from functools import lru_cache
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

BUILT = Path(__file__).with_name("static")

_NONCE = "__CSP_NONCE__"
_POLICY = (
    f"default-src 'self'; script-src 'self'; style-src 'self' 'nonce-{_NONCE}'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# A program that asks for one of these must not get a page in place of a 404.
_NEVER_A_PAGE = ("api", "mcp", "livez", "readyz", "healthz", "metrics", "assets", ".well-known")
_NOT_BUILT = (
    "The board has not been built. In Stoker's source folder, run `make board`, then load this page again.\n"
    "The API and the `stoker` command work without it.\n"
)


class Board:
    def __init__(self, folder: Path = BUILT) -> None:
        self._folder = folder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") not in ("GET", "HEAD"):
            raise HTTPException(404)
        takes_gzip = "gzip" in Request(scope).headers.get("accept-encoding", "")
        response = await asyncio.to_thread(self._answer, scope["path"], takes_gzip)
        await response(scope, receive, send)

    def _answer(self, path: str, takes_gzip: bool) -> Response:
        index = self._folder / "index.html"
        built_at = index.stat().st_mtime_ns if index.exists() else None
        top = path.removeprefix("/").partition("/")[0]
        if (file := _files(self._folder, built_at).get(path)) and file != index:
            # An asset's name holds the hash of its content.
            caching = "public, max-age=31536000, immutable" if top == "assets" else "no-cache"
            # A web worker is bound by the policy of its own script.
            headers = {
                "Cache-Control": caching,
                "Vary": "Accept-Encoding",
                "Content-Security-Policy": "default-src 'self'",
            }
            if takes_gzip:
                headers["Content-Encoding"] = "gzip"
            content = _compressed(file, built_at) if takes_gzip else file.read_bytes()
            return Response(content, headers=headers, media_type=mimetypes.guess_type(file)[0])
        if top in _NEVER_A_PAGE:
            raise HTTPException(404)
        if built_at is None:
            return PlainTextResponse(_NOT_BUILT, 503)
        nonce = secrets.token_urlsafe(16)
        headers = {
            "Content-Security-Policy": _POLICY.replace(_NONCE, nonce),
            "Cross-Origin-Opener-Policy": "same-origin",
        }
        return HTMLResponse(index.read_text("utf-8").replace(_NONCE, nonce), headers=headers)


@lru_cache(maxsize=1)
def _files(folder: Path, built_at: int | None) -> dict[str, Path]:
    """A request's path is only ever looked up here, so it cannot lead out of the folder."""
    return {f"/{file.relative_to(folder).as_posix()}": file for file in folder.rglob("*") if file.is_file()}


@lru_cache(maxsize=512)
def _compressed(file: Path, built_at: int | None) -> bytes:
    return gzip.compress(file.read_bytes(), 6)
