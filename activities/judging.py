"""Reads the variants' diffs, and puts them before the judge."""

from activities.machine import Machine
from activities.review import start_of_diff
from domain.variants import Entrant, diff_chars
from store import judgments


async def begin_judging(machine: Machine, judgment_id: str) -> None:
    found = await machine.database.read(judgments.contestants, judgment_id)
    diffs = {
        Entrant(each.task.id, each.task.checkpoint): await start_of_diff(
            machine, each.task, each.redactor, diff_chars(len(found))
        )
        for each in found
    }
    await machine.database.write(judgments.begin, judgment_id, diffs)
