"""Who calls a tool, and which tasks they can reach."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import col, select

from domain.access import Permission, Person, Sharing, WorkingAgent
from domain.errors import Forbidden, Invalid, NotFound, Unauthenticated
from domain.events import fit_to_show
from domain.keys import task_key, task_number
from domain.limits import MAX_PROMPT_CHARS
from store import access, board, family, memory, tasks
from store.database import Tx
from store.rows import Page, Window, find, page_of_list
from store.secrets import Keyring
from store.tables import Project, Task

_AMONG = select(Task).where(col(Task.id).in_(bindparam("ids", expanding=True)))


class Reach:
    """`caller` is a person, or the task whose agent calls."""

    def __init__(self, tx: Tx, caller: Person | WorkingAgent, permission: Permission) -> None:
        self.tx = tx
        self.caller = _open_task(tx, caller) if isinstance(caller, WorkingAgent) else caller
        self._permission = permission
        self.name = self.caller.key if isinstance(self.caller, Task) else self.caller.name
        self._keyrings: dict[str, Keyring] = {}

    def task(self, key: str | None, permission: Permission | None = None) -> Task:
        """A person needs the tool's permission on it, unless another is named."""
        tx, own = self.tx, self.caller
        if not isinstance(own, Task):
            if key is None:
                raise Invalid("task: give the task's key, such as TA-12.")
            return access.task(tx, own, key, permission or self._permission)
        if key is None or (number := task_number(key)) == own.id:
            return own
        if own.id not in tx.all(family.ANCESTORS, task=number):
            raise NotFound(f"{key} is not your task or one of its descendants. list_tasks shows those.")
        if self.is_closed(found := tasks.get(tx, key)):
            raise Forbidden(f"{found.key} is not shared, and your task is. Its owner can share it.")
        return found

    def is_closed(self, descendant: Task) -> bool:
        """Whoever sees a shared task reads what its agent's tools answer, and may direct that agent."""
        own = self.caller
        return isinstance(own, Task) and own.sharing is Sharing.SHARED and descendant.sharing is not Sharing.SHARED

    def project_id(self, given: str | None) -> str:
        if isinstance(self.caller, Task):
            if given not in (None, self.caller.project_id):
                raise Forbidden("project_id: you work within your task's project. Leave it out.")
            return self.caller.project_id
        if given is None:
            raise Invalid("project_id: name the project. `stoker project list` lists them.")
        access.require_in(self.tx, self.caller, self._permission, given)
        return find(self.tx, Project, given, Invalid).id

    def cards(self, project_id: str, window: Window) -> Page[Task]:
        if isinstance(self.caller, Task):
            return page_of_list([self.caller, *family.descendants(self.tx, self.caller.id)], window)
        wanted = board.Filter(project_id)
        page = board.cards(self.tx, self.caller, wanted, None, board.Order.NEWEST, window, board.View.ALL)
        found = {task.id: task for task in self.tx.all(_AMONG, ids=[card.id for card in page.items])}
        return page.map(lambda card: found[card.id])

    def keys(self, task_ids: Sequence[int]) -> list[str]:
        seen = task_ids if isinstance(self.caller, Task) else access.among(self.tx, self.caller, task_ids)
        return [*map(task_key, seen)]

    def veiled(self, text: str) -> str:
        return text if isinstance(self.caller, Task) else access.veiled(self.tx, self.caller, text)

    def memories(self) -> ColumnElement[bool]:
        if isinstance(self.caller, Task):
            return memory.for_prompts_of(self.tx, self.caller)
        return memory.seen(self.tx, self.caller)

    def redacted(self, place: Task | str, text: str, limit: int = MAX_PROMPT_CHARS) -> str:
        """`place` is the task, or else the project, that the text is from or for."""
        caller = self.caller
        if isinstance(caller, Task):
            # A descendant has its secrets, and others only if it has started from someone else's work.
            is_apart = isinstance(place, Task) and place.carried_secrets != caller.carried_secrets
            place = place if is_apart else caller
        name = Keyring.name_of(place) if isinstance(place, Task) else place
        if name not in self._keyrings:
            holder = place if isinstance(place, Task) else self.tx.get_one(Project, place)
            self._keyrings[name] = Keyring(self.tx, holder, None if isinstance(caller, Task) else caller.id)
        return fit_to_show(text, self._keyrings[name].redactor, limit)


def _open_task(tx: Tx, agent: WorkingAgent) -> Task:
    """Checked in the tool's own transaction, so that nothing gets in after a stop."""
    task = tx.get(Task, agent.task_id)
    if task is None or not task.is_work or not task.status.turn_open or task.status.halt:
        raise Unauthenticated("An agent's tools work only while its turn is open.")
    return task
