"""The two ways in to the MCP server: for people on the API's port, and for agents on a listener of their own."""

import asyncio
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from fastapi import FastAPI, Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from activities.sandbox.listener import CONTAINER_HOST, PATH, AgentListener
from api import problems
from api.guard import Guard
from api.observer import Observer
from domain.access import Person, WorkingAgent, as_person
from domain.errors import Forbidden, Unauthenticated
from store import people
from store.database import Database

Admit = Callable[[Request, Person | WorkingAgent], object]


class _Endpoint:
    def __init__(self, database: Database, admit: Admit) -> None:
        self._database = database
        self._admit = admit
        self._serve: Any = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthenticated("Send `Authorization: Bearer TOKEN`.")
        caller = await self._database.read(people.authenticate, token.strip())
        self._admit(request, caller)
        # The mcp package is slow to import, and many services never need it.
        self._serve = self._serve or await asyncio.to_thread(resolve_name, "api.mcp_server:serve")
        await self._serve(self._database, caller, scope, receive, send)


def mount_for_people(app: FastAPI, database: Database) -> None:
    _mount(app, database, lambda _, caller: as_person(caller))


def app_for_agents(database: Database, listener: AgentListener) -> FastAPI:
    def admit(request: Request, caller: Person | WorkingAgent) -> None:
        if not request.client or not listener.is_sandbox(request.client.host):
            raise Forbidden("This port serves only this machine's sandboxes.")
        if not isinstance(caller, WorkingAgent):
            raise Forbidden(f"This port takes only agents' tokens. Use {PATH} on the API's port.")

    app = FastAPI(openapi_url=None)
    _mount(app, database, admit)
    problems.handle_errors(app)
    app.add_middleware(Guard, hosts=[CONTAINER_HOST])
    app.add_middleware(Observer)
    return app


def _mount(app: FastAPI, database: Database, admit: Admit) -> None:
    app.router.routes.insert(0, Route(PATH, _Endpoint(database, admit), include_in_schema=False))
