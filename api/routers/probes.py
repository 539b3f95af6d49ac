"""What a platform asks: whether to restart this process, whether to send it requests, and its figures."""

import asyncio
import hmac
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel

from api.calls import Backend, Bearer, Needs
from domain.access import Permission
from domain.errors import Unavailable
from store import vitals
from store.database import Database, Tx

T = TypeVar("T")

public = APIRouter(tags=["service"])

_PROBE_SECONDS, _SCRAPE_SECONDS = 2, 5
_TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


class Health(BaseModel):
    status: str = "ok"


@public.get("/livez", summary="Whether this process answers")
async def liveness() -> Health:
    """It asks nothing of the database or Temporal, since restarting this process would not bring them back."""
    return Health()


@public.get("/readyz", summary="Whether requests can be taken")
async def readiness(request: Request) -> Health:
    """It needs only the database: what is taken while Temporal or the workers are down takes effect later."""
    try:
        await _read_in_time(request.app.state.backend.database, lambda _: None, _PROBE_SECONDS)
    except Unavailable:
        # Anyone may ask, and the cause names the database's host.
        raise Unavailable("The database cannot be used. The service's log says why.") from None
    return Health()


@public.get("/healthz", summary="Whether tasks can run")
async def health(request: Request) -> Health:
    backend: Backend = request.app.state.backend
    await readiness(request)
    if not await backend.can_run_tasks():
        raise Unavailable("Temporal or the worker is not up yet. Requests are kept, and take effect once it is.")
    return Health()


async def _may_scrape(request: Request, bearer: Bearer) -> None:
    """The metrics token is checked without the database, so a scrape can tell that the database is down."""
    expected = request.app.state.backend.database.settings.metrics_token
    given = bearer.credentials.encode() if bearer else b""
    if not (expected and given and hmac.compare_digest(given, expected.get_secret_value().strip().encode())):
        await Needs(Permission.ADMINISTER)(request, bearer)


@public.get(
    "/metrics",
    summary="Read the figures for Prometheus",
    dependencies=[Depends(_may_scrape)],
    response_class=Response,
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}},
)
async def get_metrics(
    request: Request,
    scope: Annotated[Literal["all", "process", "installation"], Query(description="Whose figures.")] = "all",
) -> Response:
    """It takes STOKER_METRICS_TOKEN, or an administrator's token."""
    # The library is slow to import, and many services are never scraped.
    from api import metrics

    backend: Backend = request.app.state.backend
    families: list[Any] = []
    if scope != "installation":
        healthy = None
        with suppress(Unavailable):
            healthy = await health(request)
        families += metrics.of_process(request.app.version, backend.database.home.root, healthy is not None)
    if scope != "process":
        found = None
        with suppress(Unavailable):
            found = await _read_in_time(backend.database, vitals.read, _SCRAPE_SECONDS)
        families += metrics.of_installation(found)
    return Response(metrics.as_text(families), media_type=_TEXT_FORMAT)


async def _read_in_time(database: Database, operation: Callable[[Tx], T], seconds: float) -> T:
    try:
        return await asyncio.wait_for(database.read(operation), seconds)
    except TimeoutError:
        raise Unavailable(f"The database has not answered in {seconds} seconds.") from None
