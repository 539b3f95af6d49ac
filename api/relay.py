"""Hands a request that needs a task's sandbox to the worker that has it, which checks the caller again."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from cryptography.exceptions import InvalidTag
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.answers import Answer
from api.calls import Call
from api.problems import problem
from domain.errors import Unavailable
from domain.workers import WorkerState
from store import entering, placement, tasks, tracing
from store.database import Database, Tx
from store.tables import Worker

if TYPE_CHECKING:
    from api.inside.carrier import Carrier

# In the scope of a request that another process has let through its guard.
RELAYED = "stoker.relayed"
# In the scope of a request that one worker is to answer for itself alone: that worker's id.
MEANT_FOR = "stoker.meant_for"
# In every request's scope: the `Relay`.
RELAY = "stoker.relay"
_HEADER = b"stoker-relay"


class _BelongsTo(Exception):
    def __init__(self, worker: Worker, body: bytes | None) -> None:
        self.worker, self.body = worker, body


async def at_its_sandbox(call: Call, key: str, *, if_reachable: bool = False, unread: bool = False) -> None:
    """Returns only in a process that is to answer. With `if_reachable`, the last checkpoint will do otherwise."""
    database, scope = call.backend.database, call.request.scope
    if not database.settings.many_machines:
        return
    worker = await call.read(lambda tx: placement.worker_of(tx, tasks.get(tx, key)))
    if worker is None or worker.id == database.home.worker:
        return
    if refusal := why_out_of_reach(worker, relayed=RELAYED in scope):
        if if_reachable:
            return
        raise Unavailable(f"The sandbox of {key} is on {worker.name}, {refusal}")
    raise _BelongsTo(worker, None if unread or scope["type"] != "http" else await call.request.body())


async def at_its_future_sandbox(call: Call, key: str) -> None:
    """For a route that starts the sandbox, and then works in it."""

    def place(tx: Tx) -> None:
        if entering.why_not(tx, task := tasks.get(tx, key)) is None:
            placement.reserve(tx, task, call.backend.database.home.worker)

    if call.backend.database.settings.many_machines:
        await call.backend.database.write(place)
        await at_its_sandbox(call, key)


def why_out_of_reach(worker: Worker, *, relayed: bool) -> str | None:
    if worker.state is WorkerState.SILENT:
        return "which is silent."
    if worker.url is None:
        return "which has no address. An administrator gives it STOKER_WORKER_URL."
    return "but another process answered. Try again, or check that worker's STOKER_WORKER_URL." if relayed else None


class Relay:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self._app, self._vault = app, database.vault

    @cached_property
    def _carrier(self) -> "Carrier":
        from api.inside.carrier import Carrier

        return Carrier()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._restore(scope)
        scope[RELAY] = self
        try:
            await self._app(scope, receive, send)
        except _BelongsTo as owner:
            await self._hand_over(owner, scope, receive, send)

    async def carry(self, worker: Worker, scope: Scope, receive: Receive, send: Send, *, alone: bool = False) -> None:
        from api.inside import forwarding
        from api.inside.carrier import Destination

        arrival = {RELAYED: [Headers(scope=scope).get("host", ""), scope["scheme"], scope.get("client")]}
        sealed = self._vault.seal(json.dumps({**arrival, MEANT_FOR: worker.id} if alone else arrival))
        headers = [header for header in forwarding.onward(scope["headers"]) if header[0] != _HEADER]
        if trace := tracing.current.get():
            headers = [*(header for header in headers if header[0] != b"traceparent"), (b"traceparent", trace.encode())]
        headers.append((_HEADER, b64encode(sealed)))
        await self._carrier.carry(Destination(str(worker.url), headers, forwarding.back), scope, receive, send)

    def _restore(self, scope: Scope) -> None:
        """Makes a relayed request what it was when it arrived. Only a process with the key can seal that."""
        if sealed := Headers(scope=scope).get(_HEADER.decode()):
            with suppress(ValueError, TypeError, KeyError, InvalidTag):
                arrival = json.loads(self._vault.unseal(b64decode(sealed)))
                host, scheme, client = arrival[RELAYED]
                if MEANT_FOR in arrival:
                    scope[MEANT_FOR] = arrival[MEANT_FOR]
                scope["scheme"], scope["client"] = scheme, client and tuple(client)
                others = [header for header in scope["headers"] if header[0] not in (_HEADER, b"host")]
                scope["headers"], scope[RELAYED] = [(b"host", host.encode("latin-1")), *others], True

    async def _hand_over(self, owner: _BelongsTo, scope: Scope, receive: Receive, send: Send) -> None:
        from api.inside.carrier import NoAnswer

        unread, answer = [] if owner.body is None else [{"type": "http.request", "body": owner.body}], Answer(send)

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        try:
            await self.carry(owner.worker, scope, again, answer)
        except NoAnswer:
            if not answer.begun:
                refusal = f"{owner.worker.name}, the worker that has the task's sandbox, does not answer. Try again."
                await problem(503, refusal)(scope, receive, send)
