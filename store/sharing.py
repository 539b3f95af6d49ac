"""A task's sharing."""

from collections.abc import Iterable

from sqlmodel import col, or_, select, update

from domain.access import Sharing
from domain.errors import Conflict, Invalid
from domain.events import Event, EventType
from domain.prompts import looks_cut, title_of
from domain.redaction import Redactor
from domain.sharing import of_child, of_derived, private_to
from store import access, events, slots
from store.database import Tx
from store.rows import find, revise
from store.secrets import Keyring
from store.tables import Consultation, Judgment, Memory, Project, Task


def at_launch(tx: Tx, project_id: str, parent: Task | None, asked: Sharing | None) -> Sharing:
    if parent:
        return of_child(parent.sharing, asked)
    return asked or find(tx, Project, project_id, Invalid).settings.default_sharing


def derived(tx: Tx, project_id: str, sources: Iterable[Task]) -> Sharing:
    """For a review, a judge, a fork or anything else that is made from other tasks."""
    return of_derived(tx.get_one(Project, project_id).settings.default_sharing, (each.sharing for each in sources))


def why_not_view_only(task: Task) -> str | None:
    if task.is_work:
        return None
    return "A review, a judge or a plan quotes other tasks in its prompt, so it cannot be shared view only."


def change(tx: Tx, actor: str, task: Task, sharing: Sharing, version: int | None) -> None:
    """Its children keep their own."""
    if sharing is Sharing.VIEW_ONLY and (reason := why_not_view_only(task)):
        raise Conflict(reason)
    revise(task, {"sharing": sharing}, version)
    save_shown_title(tx, task)
    audience = private_to(task.owner_id, sharing)
    tx.exec(update(Memory).where(col(Memory.task_id) == task.id).values(private_to=audience))
    if sharing is not Sharing.SHARED:
        for asking_id in _questions_about(tx, task):
            tx.get_one(Task, asking_id).sharing = Sharing.PRIVATE
    data = {"by": actor, "fields": ["sharing"], "sharing": sharing}
    events.append(tx, task, [Event(EventType.EDITED, None, data)])
    access.announce_change(tx)
    slots.wake_blocked(tx)


def save_shown_title(tx: Tx, task: Task) -> None:
    """The name on a viewer's tile is kept, so that a list neither runs the redactor nor searches the real name."""
    if task.sharing is not Sharing.PRIVATE:
        task.shown_title = redacted_title(task, Keyring(tx, task).redactor)
        task.folded_shown_title = task.shown_title.casefold()


def redacted_title(task: Task, redactor: Redactor) -> str:
    # A title that was cut from the instructions may end in half a secret, which only they give away.
    if task.description.strip() and task.title == title_of(task.description):
        return title_of(redactor.redact(task.description))
    shown = redactor.redact(task.title)
    # Where they cannot, the word at the cut goes.
    return f"{shown.rpartition(' ')[0]}…" if looks_cut(task.title) else shown


def _questions_about(tx: Tx, task: Task) -> list[int]:
    """Its review, its handoff and its judges, while they are under way."""
    about = or_(Consultation.reviewed_id == task.id, Consultation.fork_id == task.id)
    judges = tx.exec(select(Judgment.judge_id).where(Judgment.group_id == task.group_id))
    return [*filter(None, judges), *(-each for each in tx.exec(select(Consultation.id).where(about)))]
