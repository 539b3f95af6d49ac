"""Tells a page when to read again. It carries nothing of any task, so one stream serves every screen and reader."""

import asyncio
from collections.abc import AsyncGenerator

from fastapi import APIRouter, Response

from api.calls import Call, SignedIn
from api.streams import STREAM, event_stream
from store.doorbell import ACTIVITY, CHANGE, rung

router = APIRouter(tags=["events"])

_BEAT_SECONDS = 10
# A burst of writes is told as one.
_REST_SECONDS = 0.1


@router.get("/pulse", summary="Follow when anything changes", responses={200: {"content": {STREAM: {}}}})
async def follow_pulse(call: SignedIn) -> Response:
    """Each event is `change`, `activity` (an agent has printed something) or, after ten quiet seconds, `beat`."""
    return event_stream(call, _pulse(call))


async def _pulse(call: Call) -> AsyncGenerator[bytes]:
    doorbell = call.backend.database.doorbell
    with doorbell.listen(CHANGE) as changed, doorbell.listen(ACTIVITY) as active:
        yield b"data: change\n\n"
        while not call.backend.closing:
            stirred = await rung(active, _BEAT_SECONDS)
            kind = b"change" if changed.is_set() else b"activity" if stirred else b"beat"
            changed.clear()
            yield b"data: %b\n\n" % kind
            await asyncio.sleep(_REST_SECONDS)
