"""What may go into a prompt. Whoever sees a task reads its prompts, and its owner may share it later."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, and_, or_
from sqlmodel import col, select

from domain.access import Person, Sharing
from domain.projects import TaskKind
from store import access
from store.database import Tx
from store.tables import Consultation, Judgment, Task


@dataclass(frozen=True)
class Audience:
    """It takes what is shared and, unless it is shared itself, its owner's own. Never what only `_any` opens."""

    owner: Person
    sharing: Sharing

    @classmethod
    def of(cls, tx: Tx, task: Task) -> "Audience":
        """A review or a judge may be private itself, but its answer is read by all who see what it is about."""
        about = _answered_on(tx, task)
        kept = any(each.sharing is not Sharing.SHARED and each.owner_id == task.owner_id for each in about)
        return cls(access.person(tx, task.owner_id), Sharing.SHARED if about and not kept else task.sharing)

    def tasks(self, tx: Tx) -> ColumnElement[bool]:
        taken = self._or_own(col(Task.sharing) == Sharing.SHARED, col(Task.owner_id))
        return and_(taken, access.seen(tx, self.owner))

    def rows(self, tx: Tx, project_id: Any, private_to: Any) -> ColumnElement[bool]:
        taken = self._or_own(private_to.is_(None), private_to)
        return and_(taken, access.seen_by_audience(tx, self.owner, project_id, private_to))

    def _or_own(self, shared: Any, owner_id: Any) -> Any:
        return shared if self.sharing is Sharing.SHARED else or_(shared, owner_id == self.owner.id)


def _answered_on(tx: Tx, task: Task) -> list[Task]:
    ids: list[int | None] = []
    if task.kind is TaskKind.REVIEW:
        ids += tx.exec(select(Consultation.reviewed_id).where(Consultation.id == -task.id))
    elif task.kind is TaskKind.JUDGE:
        judgments = tx.exec(select(Judgment).where(Judgment.judge_id == task.id))
        ids += (each.task_id for judgment in judgments for each in judgment.entrants)
    return [found for each in ids if (found := tx.get(Task, each))]
