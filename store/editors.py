"""Who was given the link that attaches VS Code to a task's container, and what follows when one of them loses access.

An editor goes through the engine, so Stoker has no connection to close. The task's workflow ends its processes.
"""

from dataclasses import replace

from sqlmodel import col, select

from domain.access import Permission, Person
from domain.commands import CommandKind
from domain.editors import Editors
from domain.events import Event, EventType
from store import access, commands, entering, events
from store.database import Tx
from store.tables import Task

_ATTACHED = select(Task).where(col(Task.editors).is_not(None), col(Task.sandbox).is_not(None))


def admit(task: Task, person: Person) -> None:
    editors = task.editors or Editors()
    task.editors = replace(editors, user_ids=tuple(sorted({*editors.user_ids, person.id})))


def check_again(tx: Tx) -> None:
    """Someone may have lost access."""
    for task in tx.all(_ATTACHED):
        assert task.editors
        holders = [access.person(tx, each) for each in task.editors.user_ids]
        lapsed = [each for each in holders if Permission.EXECUTE not in access.permissions_on(tx, each, task)]
        if lapsed and not task.deleted_at:
            kept = tuple(each.id for each in holders if each not in lapsed)
            task.editors = replace(task.editors, user_ids=kept, lapses=task.editors.lapses + 1)
            names = ", ".join(each.name for each in lapsed)
            said = f"{names} may no longer use VS Code here, so every editor is disconnected. Others can attach again."
            events.append(tx, task, [Event(EventType.WARNING, said)])
            commands.issue(tx, task, CommandKind.WAKE)


def must_go(task: Task) -> bool:
    """Nothing can be run in a frozen container, and an editor there is frozen too."""
    return task.editors is not None and task.editors.lapses != task.editors.evicted and not task.status.pausers


def conclude(tx: Tx, task_id: int, lapses: int, *, all_gone: bool) -> None:
    task = tx.get_one(Task, task_id)
    assert task.editors
    task.editors = replace(task.editors, evicted=lapses)
    if all_gone:
        entering.notice_edits(tx, task_id)
    else:
        said = "Not every process of an editor could be ended. Stop the task or its sandbox, which ends them all."
        events.append(tx, task, [Event(EventType.WARNING, said)])
