"""Puts a request about one machine to every other worker too. Each checks the caller again, and answers for itself."""

import asyncio
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.types import Message

from api.calls import Call
from api.problems import Problem
from api.relay import MEANT_FOR, RELAY, why_out_of_reach
from domain.errors import Unavailable
from store import placement
from store.tables import Worker

T = TypeVar("T", bound=BaseModel)

# Measuring and deleting read every folder. The command waits for 300 s.
_ANSWER_SECONDS = 240
# A repeat of the request is answered where it arrived.
_NOT_PASSED = (b"idempotency-key", b"accept-encoding")


class Unasked(BaseModel):
    worker: str
    why: str


@dataclass
class Canvass(Generic[T]):
    # The name of this home's worker, on many machines.
    own: str | None = None
    answers: list[T] = field(default_factory=list)
    unasked: list[Unasked] = field(default_factory=list)


def is_canvassed(call: Call) -> bool:
    return MEANT_FOR in call.request.scope


async def ask_other_workers(call: Call, kind: type[T]) -> Canvass[T]:
    database, found = call.backend.database, Canvass[T]()
    if not database.settings.many_machines:
        return found
    if call.request.scope.get(MEANT_FOR, database.home.worker) != database.home.worker:
        raise Unavailable("Another process answered. Check its STOKER_WORKER_URL.")
    workers = [each for each in await call.read(placement.all_workers) if each.check_ins and not each.forgotten]
    found.own = next((each.name for each in workers if each.id == database.home.worker), None)
    others = [] if is_canvassed(call) else [each for each in workers if each.id != database.home.worker]
    body = await call.request.body()
    answers = await asyncio.gather(*(_ask(call, each, body, kind) for each in others))
    for worker, answer in zip(others, answers, strict=True):
        if isinstance(answer, str):
            found.unasked.append(Unasked(worker=worker.name, why=answer))
        else:
            found.answers.append(answer)
    return found


async def _ask(call: Call, worker: Worker, body: bytes, kind: type[T]) -> T | str:
    """Its answer, or why there is none."""
    from api.inside.carrier import NoAnswer

    if refusal := why_out_of_reach(worker, relayed=False):
        return f"Left out {worker.name}, {refusal}"
    scope = call.request.scope
    passed = {**scope, "headers": [header for header in scope["headers"] if header[0] not in _NOT_PASSED]}
    said: list[Message] = []
    unread: asyncio.Queue[Message] = asyncio.Queue()
    unread.put_nowait({"type": "http.request", "body": body})

    async def keep(message: Message) -> None:
        said.append(message)

    try:
        async with asyncio.timeout(_ANSWER_SECONDS):
            await scope[RELAY].carry(worker, passed, unread.get, keep, alone=True)
        content = b"".join(message.get("body", b"") for message in said)
        if said[0]["status"] < 300:
            return kind.model_validate_json(content)
        return f"Left out {worker.name}. {Problem.model_validate_json(content).detail}"
    except (NoAnswer, TimeoutError):
        return f"Left out {worker.name}, which does not answer at {worker.url}."
    except ValidationError:
        return f"Left out {worker.name}: the answer from {worker.url} is not Stoker's. Check its STOKER_WORKER_URL."
