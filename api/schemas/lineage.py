"""What a task says of where it came from, and of its group."""

from typing import Any

from pydantic import Field

from api.schemas.common import View
from domain.access import Person
from domain.forks import Context
from domain.keys import task_key
from domain.variants import Pick
from store import access
from store.database import Tx
from store.tables import Task


class ForkView(View):
    turn: int = Field(description="The last turn that it took from its source.")
    context: Context
    writer: str | None = Field(description="The key of the hidden task that is writing its handoff.")
    fallback: str | None = Field(description="Why it has the full history, although a handoff was asked for.")


class Lineage(View):
    forked_from: str | None = Field(description="Null too if you may not see that task.")
    fork: ForkView | None
    resubmitted_from: str | None
    objective_id: str | None
    group_id: str | None
    pick: Pick | None
    last_turn: int = Field(description="The turn that the conversation goes on from, or -1. A rewind moves it.")


def lineage_fields(tx: Tx, person: Person, task: Task) -> dict[str, Any]:
    def key_of(task_id: int | None) -> str | None:
        source = tx.get(Task, task_id) if task_id and access.among(tx, person, [task_id]) else None
        return source.key if source and not source.deleted_at else None

    forking = task.forking
    return {
        "forked_from": key_of(task.forked_from),
        "resubmitted_from": key_of(task.resubmitted_from),
        "fork": forking and ForkView.of(forking, writer=task_key(forking.writer_id) if forking.writer_id else None),
    }
