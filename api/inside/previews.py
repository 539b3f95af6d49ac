"""Serves each task's app at a host name of its own. No route of the API is there, and no cookie of the board."""

import asyncio
from functools import cached_property
from typing import TYPE_CHECKING, cast

from cachetools import TTLCache
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from activities.inside.racing import race
from api import cookies
from api.answers import Answer
from api.calls import Backend, Call
from api.inside import passes
from api.inside.passes import Pass
from api.inside.presence import keep_awake, machine_of
from api.relay import at_its_sandbox
from domain.access import Person
from domain.errors import Conflict, Forbidden, NotFound, StokerError, Unauthenticated
from domain.keys import task_key
from store import app_servers, entering, tasks
from store.database import Tx
from store.tables import Task

if TYPE_CHECKING:
    from api.inside.upstream import Upstream

_STATUS = {Unauthenticated: 401, Forbidden: 403, NotFound: 404}
_OWN_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
# Most requests have ended by then, and need no watching.
_WATCH_AFTER_SECONDS = 0.5


class Previews:
    def __init__(self, app: ASGIApp, backend: Backend) -> None:
        self._app, self._backend, self._database = app, backend, backend.database
        self._host = passes.host_pattern(self._database)
        self._used: TTLCache[tuple[str, float], bool] = TTLCache(100_000, passes.TICKET_SECONDS)

    @cached_property
    def _upstream(self) -> "Upstream":
        from api.inside.upstream import Upstream

        return Upstream(machine_of(self._database))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (named := self._host.fullmatch(Headers(scope=scope).get("host", "").lower())):
            await self._app(scope, receive, send)
            return
        connection, task_id, answer = HTTPConnection(scope), int(named[1]), Answer(send)
        try:
            if scope["path"] == passes.ENTRANCE:
                await (await self._let_in(connection, task_id))(scope, receive, send)
            else:
                await self._forward(connection, task_id, receive, answer)
        except StokerError as refusal:
            if not answer.begun:
                status = _STATUS.get(type(refusal), 503)
                await PlainTextResponse(f"{refusal}\n", status, _OWN_HEADERS)(scope, receive, send)

    async def _let_in(self, connection: HTTPConnection, task_id: int) -> Response:
        vault, secure = self._database.vault, cookies.secure(connection)
        ticket = Pass.opened(vault, connection.query_params.get("ticket", ""), "ticket", task_id)
        if (ticket.token, ticket.expires_at) in self._used:
            raise passes.not_let_in(task_id)
        self._used[ticket.token, ticket.expires_at] = True
        await self._database.read(ticket.admit)
        response = RedirectResponse("/", 303, _OWN_HEADERS)
        response.set_cookie(_cookie_name(connection), ticket.as_cookie().sealed(vault), secure=secure, httponly=True)
        return response

    async def _forward(self, connection: HTTPConnection, task_id: int, receive: Receive, send: Send) -> None:
        from api.inside.upstream import Target

        origin = f"{'https' if cookies.secure(connection) else 'http'}://{connection.headers['host'].lower()}"
        _refuse_other_pages(connection.headers, origin)
        held = Pass.opened(
            self._database.vault, connection.cookies.get(_cookie_name(connection), ""), "cookie", task_id
        )
        person, task = await self._database.read(_admit, held)
        call = Call(cast(Request, connection), self._backend, person, held.token, held.admit)
        await at_its_sandbox(call, task.key, unread=True)
        await keep_awake(self._database, task_id)
        assert task.sandbox
        target = Target(task_id, task.sandbox, app_servers.of(task).port or 0, origin)
        await race(self._upstream.carry(target, connection.scope, receive, send), _until_access_ends(call))


def _admit(tx: Tx, held: Pass) -> tuple[Person, Task]:
    person, task = held.admit(tx), tasks.get(tx, task_key(held.task_id))
    app = app_servers.of(task)
    if not app.wanted:
        raise Conflict(f"The app server of {task.key} is stopped. Start it on the task's page.")
    if refusal := entering.why_not(tx, task):
        raise Conflict(refusal)
    if not (app.port and entering.is_alive(task)):
        raise Conflict(f"The app server of {task.key} is starting. Load this page again in a moment.")
    return person, task


def _refuse_other_pages(headers: Headers, origin: str) -> None:
    """Previews are on one site, so SameSite does not keep one task's app out of another's."""
    foreign = headers.get("sec-fetch-site") in ("same-site", "cross-site")
    if headers.get("origin", origin) != origin or (foreign and headers.get("sec-fetch-dest") != "document"):
        raise Forbidden("Requests from another web origin are refused.")


async def _until_access_ends(call: Call) -> None:
    await asyncio.sleep(_WATCH_AFTER_SECONDS)
    await call.access_ended()
    raise Forbidden("Your access to this preview has ended.")


def _cookie_name(connection: HTTPConnection) -> str:
    return f"{'__Host-' if cookies.secure(connection) else ''}stoker_preview"
