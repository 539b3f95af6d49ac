"""Puts the routers, the guard and the error handlers together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from api import problems
from api.board import Board
from api.browser_headers import BrowserHeaders
from api.calls import Answered, Backend, repeat_answer
from api.guard import Guard
from api.inside.previews import Previews
from api.observer import Observer
from api.relay import Relay
from api.routers import (
    accounts,
    agents,
    app_servers,
    attachments,
    audit,
    changes,
    chat,
    comments,
    controls,
    dialogues,
    events,
    follow_ups,
    groups,
    inside,
    members,
    memory,
    notifications,
    objective_pins,
    objectives,
    packages,
    personal,
    personal_secrets,
    probes,
    profile,
    projects,
    pulls,
    pulse,
    readiness,
    recurring,
    relatives,
    reports,
    reshaping,
    service,
    sessions,
    sharing,
    spending,
    storage,
    switching,
    tasks,
    team,
    users,
    viewers,
    webhooks,
    workers,
)

PREFIX = "/api/v1"
ROUTERS = (
    tasks,
    controls,
    dialogues,
    events,
    pulls,
    pulse,
    follow_ups,
    comments,
    changes,
    reshaping,
    groups,
    objective_pins,
    objectives,
    attachments,
    inside,
    app_servers,
    sharing,
    viewers,
    projects,
    readiness,
    members,
    agents,
    team,
    accounts,
    spending,
    chat,
    memory,
    recurring,
    relatives,
    reports,
    switching,
    personal,
    notifications,
    webhooks,
    workers,
    sessions,
    users,
    profile,
    personal_secrets,
    audit,
    packages,
    storage,
    service,
)
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A request repeated with the same key is carried out once, and gets the first answer again.",
    "schema": {"type": "string", "minLength": 1, "maxLength": 255},
}


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            document = super().openapi()
            problem = problems.Problem.model_json_schema(ref_template="#/components/schemas/{model}")
            document["components"]["schemas"] |= problem.pop("$defs") | {"Problem": problem}
            for operations in document["paths"].values():
                if "post" in operations:
                    operations["post"].setdefault("parameters", []).append(_IDEMPOTENCY_KEY)
        return super().openapi()


def described_app() -> FastAPI:
    """The routes alone, which is enough for the OpenAPI document."""
    app = Api(
        title="Stoker",
        summary="Crash-proof orchestration for coding agents.",
        version=version("stoker"),
        # Both pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        responses=problems.RESPONSES,
    )
    for module in ROUTERS:
        app.include_router(module.router, prefix=PREFIX)
    app.include_router(sessions.public, prefix=PREFIX)
    app.include_router(probes.public)
    return app


def create_app(backend: Backend) -> FastAPI:
    app = described_app()
    app.state.backend = backend
    problems.handle_errors(app)
    app.add_exception_handler(Answered, repeat_answer)
    settings = backend.database.settings
    app.router.default = Board()
    app.add_middleware(Guard, hosts=[settings.host, *settings.allowed_hosts], public_url=settings.public_url)
    app.add_middleware(BrowserHeaders)
    app.add_middleware(Previews, backend=backend)
    if settings.many_machines:
        app.add_middleware(Relay, database=backend.database)
    app.add_middleware(Observer, prefix=PREFIX)
    return app
