"""The service itself."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from api.calls import Backend, MayView
from domain.errors import Unavailable

router = APIRouter(tags=["service"])
public = APIRouter(tags=["service"])


class Health(BaseModel):
    status: str = "ok"


class ServiceView(BaseModel):
    version: str
    installation: str
    sandbox: str
    temporal_ui: str | None
    user: str


@public.get("/healthz", summary="Whether tasks can run")
async def health(request: Request) -> Health:
    backend: Backend = request.app.state.backend
    if not await backend.can_run_tasks():
        raise Unavailable("Temporal or the worker is not up yet. Requests are kept, and take effect once it is.")
    return Health()


@router.get("/service", summary="Read what this service is, and who you are to it")
async def get_service(call: MayView) -> ServiceView:
    database = call.backend.database
    return ServiceView(
        version=call.request.app.version,
        installation=database.home.installation,
        sandbox=database.settings.sandbox,
        temporal_ui=call.backend.temporal_ui,
        user=call.person.name,
    )
