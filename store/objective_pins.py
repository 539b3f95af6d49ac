"""Each user's own pins and snoozes of objectives. An objective never runs, so a snooze is only a time."""

from datetime import datetime

from sqlalchemy import ColumnElement, true
from sqlmodel import col, select

from domain.access import Person
from domain.errors import Conflict
from domain.snooze import return_time
from store.board import View
from store.database import Tx
from store.tables import Objective, ObjectivePin


def of(tx: Tx, person: Person, objective: Objective) -> ObjectivePin | None:
    return tx.get(ObjectivePin, (objective.id, person.id))


def snoozed_until(tx: Tx, pin: ObjectivePin) -> datetime | None:
    return pin.snoozed_until if pin.snoozed_until and pin.snoozed_until > tx.now else None


def pin(tx: Tx, person: Person, objective: Objective) -> ObjectivePin:
    found = of(tx, person, objective) or ObjectivePin(objective_id=objective.id, user_id=person.id)
    tx.add(found)
    return found


def unpin(tx: Tx, person: Person, objective: Objective) -> None:
    if found := of(tx, person, objective):
        tx.delete(found)


def snooze(tx: Tx, person: Person, objective: Objective, until: datetime | None, *, until_done: bool) -> ObjectivePin:
    if until_done:
        raise Conflict("An objective never runs, so it is never done. Snooze it until a time instead.")
    found = pin(tx, person, objective)
    found.snoozed_until = return_time(until, tx.now, None)
    return found


def unsnooze(tx: Tx, person: Person, objective: Objective) -> ObjectivePin | None:
    if found := of(tx, person, objective):
        found.snoozed_until = None
    return found


def in_view(tx: Tx, person: Person, view: View) -> ColumnElement[bool]:
    """A condition on Objective."""
    pins = select(ObjectivePin).where(ObjectivePin.objective_id == Objective.id, ObjectivePin.user_id == person.id)
    snoozed = pins.where(col(ObjectivePin.snoozed_until) > tx.now).exists()
    views = {View.AWAKE: ~snoozed, View.PINNED: pins.exists() & ~snoozed, View.SNOOZED: snoozed, View.ALL: true()}
    return views[view]
