from collections.abc import Callable

from fastapi import APIRouter

from api.calls import Call, SignedIn
from api.schemas.personal import MarkView, Snooze
from domain.access import Person
from store import objective_pins, objectives
from store.database import Tx
from store.tables import Objective, ObjectivePin

router = APIRouter(prefix="/objectives/{objective_id}", tags=["objectives"])


def mark_view(tx: Tx, pin: ObjectivePin | None) -> MarkView:
    until = objective_pins.snoozed_until(tx, pin) if pin else None
    return MarkView(pinned=pin is not None, unread=False, snoozed_until=until, until_done=False)


@router.post("/pin", summary="Pin an objective for yourself")
async def pin_objective(call: SignedIn, objective_id: str) -> MarkView:
    return await _change(call, objective_id, objective_pins.pin)


@router.post("/unpin", summary="Unpin an objective, which also ends its snooze")
async def unpin_objective(call: SignedIn, objective_id: str) -> MarkView:
    return await _change(call, objective_id, objective_pins.unpin)


@router.post("/snooze", summary="Pin an objective, and hide it from your list until a time")
async def snooze_objective(call: SignedIn, objective_id: str, body: Snooze) -> MarkView:
    def snooze(tx: Tx, person: Person, objective: Objective) -> ObjectivePin:
        return objective_pins.snooze(tx, person, objective, body.time(tx.now), until_done=body.until_done)

    return await _change(call, objective_id, snooze)


@router.post("/unsnooze", summary="Bring a snoozed objective back now")
async def unsnooze_objective(call: SignedIn, objective_id: str) -> MarkView:
    return await _change(call, objective_id, objective_pins.unsnooze)


async def _change(
    call: Call, objective_id: str, change: Callable[[Tx, Person, Objective], ObjectivePin | None]
) -> MarkView:
    return await call.write(
        lambda tx: mark_view(tx, change(tx, call.person, objectives.get(tx, call.person, objective_id)))
    )
