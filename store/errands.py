"""The errands that SQL says should be under way. The sweep wakes each, so one whose wake-up was lost still runs."""

from collections.abc import Iterator

from sqlmodel import select

from domain.commands import Errand, Wakeup
from store import autopilot
from store.database import Tx
from store.tables import Landing


def unfinished(tx: Tx) -> Iterator[Wakeup]:
    for landing_id, task_id in tx.exec(select(Landing.id, Landing.task_id)):
        yield Wakeup(Errand.LAND, landing_id, task_id)
    if autopilot.choose(tx):
        yield Wakeup(Errand.AUTOPILOT)
