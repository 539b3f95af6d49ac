"""What the agent is told for a side chat or Ask: only what the user sees in full, redacted, and of a bounded size."""

from collections.abc import Collection

from sqlmodel import col, func, select

from domain import prompts
from domain.access import Person
from domain.asking import Facts
from domain.events import CONVERSATION, EventType, fit_to_show
from domain.keys import task_key
from domain.limits import cut
from domain.redaction import Redactor
from domain.status import Column
from domain.workspace import some_of
from store import access, app_servers, board, events, follow_ups, inbox, sharing, turns, veils
from store.database import Tx
from store.rows import Window
from store.secrets import Keyring
from store.tables import Agent, Project, Question, Task, Turn, User

_LISTED = 20
_BRIEF_CHARS = 300
_BRIEF_QUEUE, _WHOLE_QUEUE = 3, 30
_LATEST_EVENTS = 300
_PATHS_NAMED = 100
# About what the records of all the tasks that are read in full come to.
_RECORD_CHARS = 200_000
_ACTIVITY = (*CONVERSATION, EventType.NOTE, EventType.REVIEW, EventType.LANDING)


def of_task(tx: Tx, person: Person, task: Task) -> Facts:
    return _in_full(tx, person, task, Keyring(tx, task).redactor, _RECORD_CHARS)


def of_everything(tx: Tx, person: Person, question: Question) -> tuple[Facts, list[int]]:
    """With the ids of the tasks that it tells of."""
    viewing_id, read_ids = question.viewing_id, question.read_ids
    waiting = [
        each for each in inbox.page(tx, inbox.Scope(person), Window(_LISTED)).items if each.task_id and each.task_id > 0
    ]
    listed = [*read_ids, *question.found_ids, *(each.task_id or 0 for each in waiting)]
    listed += newest(tx, person, column=Column.IN_PROGRESS) + newest(tx, person)
    tasks = seen_among(tx, person, [*dict.fromkeys(listed)])
    ids = [task.id for task in tasks]
    redactors: dict[str, Redactor] = {}

    def told(task: Task) -> Facts:
        whose = Keyring.name_of(task)
        redactor = redactors[whose] = redactors.get(whose) or Keyring(tx, task).redactor
        if task.id in read_ids:
            return _in_full(tx, person, task, redactor, _RECORD_CHARS // len(read_ids))
        return _in_brief(tx, person, task, redactor)

    return {
        "user": person.name,
        "now": f"{tx.now:%Y-%m-%d %H:%M} UTC",
        "task_on_screen": task_key(viewing_id) if viewing_id and viewing_id in ids else None,
        "counts": question.counts,
        "waiting_for_the_user": [
            {"task": task_key(each.task_id), "kind": each.kind}
            for each in waiting
            if each.task_id and each.task_id in ids
        ],
        "tasks": [*map(told, tasks)],
    }, ids


def newest(tx: Tx, person: Person, search: str | None = None, column: Column | None = None) -> list[int]:
    limit = Window(_LISTED // 2 if search else _LISTED)
    page = board.cards(tx, person, board.Filter(column=column), search, board.Order.NEWEST, limit, board.View.ALL)
    return [card.id for card in page.items]


def seen_among(tx: Tx, person: Person, task_ids: Collection[int]) -> list[Task]:
    """Those on the board that the person sees in full, in the order given."""
    query = select(Task).where(col(Task.id).in_(task_ids), Task.id > 0, col(Task.deleted_at).is_(None))
    found = {task.id: task for task in tx.exec(query.where(access.seen(tx, person)))}
    return [found[each] for each in task_ids if each in found]


def counts(tx: Tx, person: Person) -> list[Facts]:
    """It reads every task that the person sees, so it is for a transaction that holds up no writer."""
    groups = (col(Task.project_id), col(Task.column), col(Task.state))
    query = select(*groups, func.count()).where(Task.id > 0, col(Task.deleted_at).is_(None), access.seen(tx, person))
    return [
        {"project": tx.get_one(Project, project_id).name, "column": column, "state": state, "tasks": count}
        for project_id, column, state, count in tx.exec(query.group_by(*groups)).all()
    ]


def _in_brief(tx: Tx, person: Person, task: Task, redactor: Redactor) -> Facts:
    return {
        "key": task.key,
        "title": sharing.redacted_title(task, redactor),
        "project": tx.get_one(Project, task.project_id).name,
        "owner": tx.get_one(User, task.owner_id).name,
        "agent": task.agent_id and tx.get_one(Agent, task.agent_id).name,
        "column": task.column,
        "state": task.state,
        "reason": fit_to_show(access.veiled(tx, person, task.status.reason or ""), redactor, 2 * _BRIEF_CHARS),
        "created": f"{task.created_at:%Y-%m-%d %H:%M}",
        "latest_update": fit_to_show(task.latest_update or "", redactor, _BRIEF_CHARS),
        "changed_files": task.changed_files,
        "tokens": task.usage.tokens,
        "cost_usd": task.usage.cost_usd,
        "app_server_started": app_servers.of(task).wanted,
        "queue_on_hold": task.status.queue_held,
        "first_follow_ups": _unsent(tx, task, redactor, _BRIEF_QUEUE, _BRIEF_CHARS),
    }


def _in_full(tx: Tx, person: Person, task: Task, redactor: Redactor, room: int) -> Facts:
    asked = prompts.instructions(task.title, task.description, task.acceptance_criteria, again=False)
    closed = turns.exchanges(tx, task.id, task.turns - task.status.turn_open)
    exchanges = [(redactor.redact(prompt), redactor.redact(said)) for prompt, said in closed]
    paths = [change.path for change in turns.changes(tx, task)]
    return _in_brief(tx, person, task, redactor) | {
        "instructions": fit_to_show(asked, redactor, room // 10),
        "conversation_of_its_agent": prompts.so_far(exchanges, room // 3) if exchanges else "",
        "latest_activity": _activity(tx, person, task, redactor, room // 4),
        "report": fit_to_show(turns.report(tx, task), redactor, room // 10),
        "checks": {each.name: "passed" if each.passed else "failed" for each in task.checks},
        "changed_paths": fit_to_show(some_of(paths, _PATHS_NAMED), redactor, room // 20),
        "first_follow_ups": _unsent(tx, task, redactor, _WHOLE_QUEUE, room // 6),
    }


def _unsent(tx: Tx, task: Task, redactor: Redactor, most: int, room: int) -> list[Facts]:
    found = follow_ups.unsent(tx, task, 0, most)
    return [
        {"id": each.id, "text": fit_to_show(each.text, redactor, room // len(found))}
        | ({"scheduled_for": each.due_at} if each.due_at else {"place_in_queue": place})
        for place, each in enumerate(found, 1)
    ]


def _activity(tx: Tx, person: Person, task: Task, redactor: Redactor, room: int) -> list[str]:
    """The end of its log, which is all that there is of an open turn."""
    rewound = set(tx.exec(select(Turn.number).where(Turn.task_id == task.id, Turn.rewound)))
    lines, most = [], room // 20
    for event in veils.over(tx, person, events.of_task_backwards(tx, task, None, _LATEST_EVENTS, _ACTIVITY)[0]):
        if event.turn in rewound:
            continue
        given = f" {event.data.get('input')}" if event.type is EventType.TOOL_CALL and event.data else ""
        line = f"{event.type}: {cut(redactor.redact((event.text or '') + given), most)}"
        if (room := room - len(line)) < 0:
            break
        lines.append(line)
    return lines[::-1]
