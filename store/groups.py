"""Groups of variants: their name, their tabs, and which one won.

A person sees the variants that they may see, and changes a group only if they may change every one.
"""

from collections.abc import Sequence

from sqlmodel import col, select

from domain.access import Permission, Person
from domain.errors import Conflict, Invalid, NotFound, TooLarge
from domain.events import Event, EventType
from domain.variants import MAX_VARIANTS, Pick
from domain.workspace import Change
from store import access, events, judgments, turns
from store.database import Tx
from store.rows import Page, Window, page_by_offset, revise
from store.tables import Group, Task

_LIVING = col(Task.deleted_at).is_(None)


def get(tx: Tx, person: Person, group_id: str) -> Group:
    group = tx.get(Group, group_id)
    if group is None or not seen(tx, person, group):
        raise NotFound("There is no such group among your tasks. `stoker group list` shows those that exist.")
    return group


def to_change(tx: Tx, person: Person, group_id: str) -> Group:
    group = get(tx, person, group_id)
    access.require(tx, person, Permission.CHANGE, *variants(tx, group.id))
    return group


def deletable(tx: Tx, person: Person, group_id: str) -> list[Task]:
    found = seen(tx, person, get(tx, person, group_id))
    allowed = [each for each in found if Permission.DELETE in access.permissions_on(tx, person, each)]
    access.require(tx, person, Permission.DELETE, *(allowed or found))
    return allowed


def variants(tx: Tx, group_id: str) -> list[Task]:
    """In the order of their tabs."""
    return [*tx.exec(select(Task).where(Task.group_id == group_id, _LIVING).order_by(col(Task.tab)))]


def seen(tx: Tx, person: Person, group: Group) -> list[Task]:
    return [each for each in variants(tx, group.id) if Permission.VIEW in access.permissions_on(tx, person, each)]


def page(tx: Tx, person: Person, project_id: str | None, window: Window) -> Page[Group]:
    """The newest first."""
    in_sight = select(Task.id).where(Task.group_id == Group.id, _LIVING, access.seen(tx, person)).exists()
    query = select(Group).where(in_sight, *([Group.project_id == project_id] if project_id else []))
    query = query.order_by(col(Group.created_at).desc(), col(Group.id))
    return page_by_offset(lambda offset, limit: tx.exec(query.offset(offset).limit(limit)).all(), window)


def create(tx: Tx, person: Person, name: str | None, tasks: Sequence[Task]) -> Group:
    """Without a name it shows the title of the first variant that its reader may see."""
    group = Group(project_id=tasks[0].project_id, name=name or "", version=0, created_at=tx.now)
    tx.add(group)
    arrange(tx, person, group, tasks)
    return group


def rename(tx: Tx, person: Person, group: Group, name: str) -> None:
    revise(group, {"name": name}, None)
    announce(tx, person.name, variants(tx, group.id))


def arrange(tx: Tx, person: Person, group: Group, tasks: Sequence[Task]) -> None:
    """Make these its variants, in this order. One that was in another group leaves that."""
    if len({task.id for task in tasks}) < len(tasks):
        raise Invalid("tasks: a task is named twice. Name each once.")
    if any(task.project_id != group.project_id or not task.is_work for task in tasks):
        raise Invalid("tasks: the variants of a group are tasks of one project.")
    if len(tasks) > MAX_VARIANTS:
        raise TooLarge(f"A group holds at most {MAX_VARIANTS} variants. Remove some, or make a new group.")
    before = variants(tx, group.id)
    others = {task.group_id for task in tasks if task.group_id and task.group_id != group.id}
    touched = [*before, *tasks, *(each for other in others for each in variants(tx, other))]
    touched = [*{each.id: each for each in touched}.values()]
    access.require(tx, person, Permission.CHANGE, *(each for each in touched if not _is_new_and_own(tx, person, each)))
    kept = {task.id for task in tasks}
    for task in (each for each in before if each.id not in kept):
        task.group_id = task.pick = None
    for tab, task in enumerate(tasks):
        task.pick = task.pick if task.group_id == group.id else None
        task.group_id, task.tab = group.id, tab
    for changed in (group.id, *others):
        after_a_change(tx, changed)
    announce(tx, person.name, touched)


def pick(tx: Tx, person: Person, task: Task, picked: Pick | None) -> Group:
    """A group has one winner at most, so a new one takes the mark from the old."""
    if task.group_id is None:
        raise Conflict(
            f"{task.key} is in no group, so it has nothing to win or lose against. Resubmit it as a variant."
        )
    group = to_change(tx, person, task.group_id)
    members = variants(tx, group.id)
    for other in members:
        if other.pick is picked is Pick.WINNER:
            other.pick = None
    task.pick = picked
    group.version += 1
    events.append(tx, task, [Event(EventType.CONTROL, None, {"control": "pick", "by": person.name, "pick": picked})])
    announce(tx, person.name, [each for each in members if each is not task])
    return group


def after_a_change(tx: Tx, group_id: str) -> None:
    """Its variants have changed. It goes with the last of them, and so do its judgments."""
    if (group := tx.get(Group, group_id)) is None:
        return
    group.version += 1
    if variants(tx, group_id):
        judgments.wake(tx, group_id)
    else:
        judgments.remove_all(tx, group_id)
        tx.delete(group)


def changes_by_file(tx: Tx, tasks: Sequence[Task]) -> list[dict[str, Change]]:
    """For each file, what the variants did to it. The files that most of them changed come first."""
    files: dict[tuple[str, str], dict[str, Change]] = {}
    for task in tasks:
        for change in turns.changes(tx, task):
            files.setdefault((change.repository, change.path), {})[task.key] = change
    return [files[each] for each in sorted(files, key=lambda each: (-len(files[each]), each))]


def announce(tx: Tx, actor: str, tasks: Sequence[Task]) -> None:
    for task in tasks:
        events.append(tx, task, [Event(EventType.EDITED, None, {"by": actor, "fields": ["group"]})])


def _is_new_and_own(tx: Tx, person: Person, task: Task) -> bool:
    """Launching several at once needs no right to change tasks."""
    return task.created_at == tx.now and task.owner_id == person.id
