"""Every error leaves as an RFC 9457 problem document, and none repeats what the request held."""

import re
from http import HTTPStatus
from typing import Any

import structlog
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from domain import errors
from domain.limits import MAX_NAME_CHARS, cut, storable

MEDIA_TYPE = "application/problem+json"
_MAX_FAULTS = 20
_NAMES_A_FIELD = re.compile(r"([a-z][a-z0-9_.]*): (.+)", re.DOTALL)
_STATUS: dict[type[errors.StokerError], int] = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Outdated: 412,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.SetupFailed: 422,
    errors.Throttled: 429,
    errors.Unavailable: 503,
}
_PLAIN_WORDS = {
    "extra_forbidden": "there is no such field. Check its spelling against /openapi.json",
    "json_invalid": "the body is not valid JSON",
    "model_attributes_type": "send a JSON object, with Content-Type: application/json",
    "timezone_aware": "the time has no zone. End it with Z or an offset, as in 2030-01-31T09:00:00+01:00",
}

log = structlog.get_logger()


class Fault(BaseModel):
    field: str
    message: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Conflict"])
    status: int = Field(examples=[409])
    detail: str = Field(examples=["The task has already started, and is running."])
    errors: list[Fault] | None = None


RESPONSES: dict[int | str, dict[str, Any]] = {
    kind: {"description": description, "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
    for kind, description in (("4XX", "The request was refused"), ("5XX", "The service cannot do it now"))
}


def problem(status: int, detail: str, faults: list[Fault] | None = None, headers: Any = None) -> JSONResponse:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=storable(detail), errors=faults)
    headers = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else headers
    return JSONResponse(document.model_dump(exclude_none=True), status, headers, MEDIA_TYPE)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(errors.StokerError)
    async def refused(_: Request, error: errors.StokerError) -> JSONResponse:
        status = next(_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS)
        headers = {"Retry-After": str(error.seconds)} if isinstance(error, errors.Throttled) else None
        return problem(status, str(error), _faults_of(error) if isinstance(error, errors.Invalid) else None, headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = [_fault(found) for found in error.errors()[:_MAX_FAULTS]]
        return problem(422, " ".join(f"{fault.field}: {fault.message.rstrip('.')}." for fault in faults), faults)

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> JSONResponse:
        advice = " The routes are listed in /openapi.json." if error.status_code in (404, 405) else ""
        return problem(error.status_code, f"{error.detail}.{advice}", headers=error.headers)

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, error: ClientDisconnect) -> JSONResponse:
        return problem(400, "The client left before its request was read.")

    @app.exception_handler(OSError)
    async def disk_trouble(_: Request, error: OSError) -> JSONResponse:
        log.error("a request met a system error", cause=str(error))
        return problem(
            503, f"The service's machine refused: {error.strerror}. Check its free disk space, and try again."
        )

    @app.exception_handler(Exception)
    async def broken(_: Request, error: Exception) -> JSONResponse:
        return problem(500, "Stoker met a fault of its own. The service's log has the details.")


def _faults_of(error: errors.Invalid) -> list[Fault] | None:
    message = storable(str(error))
    if error.field:
        return [Fault(field=error.field, message=message)]
    named = _NAMES_A_FIELD.fullmatch(message)
    return [Fault(field=named[1], message=named[2])] if named else None


def _fault(found: dict[str, Any]) -> Fault:
    place = found["loc"][:1] if found["type"] == "json_invalid" else found["loc"][1:] or found["loc"]
    field = ".".join(cut(storable(str(part)), MAX_NAME_CHARS) for part in place)
    return Fault(field=field, message=_PLAIN_WORDS.get(found["type"]) or found["msg"].removeprefix("Value error, "))
