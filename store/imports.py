"""Chooses an import's project, and makes its task or objective in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from domain.access import Permission, Person
from domain.beginnings import Files, PastEvent, PastTurn
from domain.errors import Invalid
from domain.events import Event, EventType, fit_to_show
from domain.limits import MAX_UPDATE_CHARS
from domain.packages import ImportMode, Provenance, finished_status
from domain.redaction import Redactor
from domain.status import Column, Hold, State, Status
from store import (
    access,
    attachments,
    beginnings,
    controls,
    events,
    marks,
    objectives,
    projects,
    readiness,
    slots,
    tasks,
    upkeep,
)
from store.attachments import Upload
from store.database import Tx
from store.home import Home
from store.rows import find
from store.secrets import Keyring
from store.tables import Note, Objective, Project, Task
from store.transitions import set_status

_NAME_ONE = "Name the project to import into, with project_id or --project."


@dataclass(frozen=True)
class Destination:
    project: Project
    redactor: Redactor
    # By repository name.
    tokens: Mapping[str, str]


@dataclass(frozen=True)
class Arrival:
    """What a package has come to. With a refusal, it has come to nothing."""

    provenance: Provenance
    turns: Sequence[PastTurn] = ()
    # How many of its past events are stored.
    events: int = 0
    attachments: Sequence[tuple[str, Upload]] = ()
    files: Files | None = None
    base_branches: Mapping[str, str] = field(default_factory=dict)
    refusal: str | None = None


@dataclass(frozen=True)
class Described:
    """What a package says of its task. The fields are named as a task's, and have passed a new task's checks."""

    fields: Mapping[str, Any]
    # Each one's name and provider.
    agents: Sequence[tuple[str, str]]
    column: str
    state: str
    cause: str | None
    pinned: bool
    rewind_note: str | None


def choose_project(tx: Tx, person: Person, asked: str | None, named: str | None, default: str | None) -> Project:
    """The one asked for, else the one that the package names, else the caller's default, else the service's."""
    if asked or (default and not named):
        return find(tx, Project, asked or default, Invalid)
    usable = [
        project
        for project in projects.everything(tx)
        if not (project.demo or project.archived) and Permission.CREATE in access.permissions_in(tx, person, project.id)
    ]
    if (name := named or tx.settings.default_project) is None:
        if len(usable) != 1:
            raise Invalid(f"The package names no project, and there is no default. {_NAME_ONE}")
        return usable[0]
    found = [each for each in usable if name in (each.id, each.name)]
    found = found or [each for each in usable if each.name.casefold() == name.casefold()]
    if len(found) != 1:
        whose = "The package is from" if named else "STOKER_DEFAULT_PROJECT names"
        how_many = "several" if found else "none"
        raise Invalid(
            f"{whose} the project {name[:100]!r}, and you can create tasks in {how_many} of that name. {_NAME_ONE}"
        )
    return found[0]


def destination(tx: Tx, person: Person, project: Project, mode: ImportMode) -> Destination:
    tasks.require_creating(tx, person, project.id, start=mode is ImportMode.RUNNING)
    projects.refuse_if_demo(project, "imports")
    return Destination(project, Keyring(tx, project, person.id).redactor, readiness.tokens_of(tx, project))


def store_events(tx: Tx, task_id: int, stored: int, past: Sequence[PastEvent]) -> None:
    """Ahead of their task, where nobody can read them, since one transaction for all would hold up every other."""
    unborn = Task(id=task_id, events=stored, project_id="", owner_id="", title="", position=0, created_at=tx.now)
    beginnings.give_events(tx, unborn, past)


def forget_events(tx: Tx, task_id: int) -> None:
    """Those of an import that came to no task."""
    if tx.get(Task, task_id) is None:
        events.erase(tx, task_id)


def create_task(
    tx: Tx, home: Home, person: Person, place: Mapping[str, Any], told: Described, arrival: Arrival, mode: ImportMode
) -> Task:
    """`place` has the new task's id and project."""
    agent_ids, fields = _staffed(tx, place["project_id"], told)
    fields |= {"agent_id": next(iter(agent_ids), None), "base_branches": dict(arrival.base_branches), **place}
    fields["events"] = arrival.events
    task = tasks.create(tx, person, fields, _attach(tx, home, person, arrival), start=False)
    task.imported = arrival.provenance
    if arrival.files:
        beginnings.give_files(tx, task, arrival.files)
    beginnings.give_turns(tx, task, _ending_in(arrival.turns, arrival.files), "imported")
    _record(tx, task, person, arrival)
    if told.rewind_note and arrival.turns:
        tx.add(Note(task_id=task.id, text=fit_to_show(told.rewind_note, Keyring(tx, task).redactor), of_rewind=True))
    if told.pinned:
        marks.set_pinned(tx, marks.of(tx, person, task), True)
    allowed = access.permissions_on(tx, person, task)
    cause = told.cause and fit_to_show(told.cause, Keyring(tx, task).redactor, MAX_UPDATE_CHARS)
    finished = finished_status(told.column, told.state, cause, may_accept=Permission.APPROVE in allowed)
    if arrival.refusal:
        set_status(tx, task, Status(Column.TODO, State.FAILED, Hold.SETUP_FAILED, arrival.refusal))
    elif mode is ImportMode.RUNNING:
        controls.start(tx, task, person.name)
    elif mode is ImportMode.PRESERVE and finished:
        set_status(tx, task, finished)
    else:
        beginnings.stage(tx, task, "It was imported.")
        if Permission.EXECUTE in allowed and arrival.files:
            upkeep.start(tx, task, person.name)
    return task


def create_objective(
    tx: Tx, home: Home, person: Person, place: Mapping[str, Any], told: Described, arrival: Arrival
) -> Objective:
    if arrival.refusal:
        raise Invalid(arrival.refusal)
    access.require_in(tx, person, Permission.CREATE, place["project_id"])
    agent_ids, fields = _staffed(tx, place["project_id"], told)
    fields = {name: value for name, value in fields.items() if name in objectives.SETUP}
    fields |= {"agent_ids": agent_ids, "base_branches": dict(arrival.base_branches), "files": arrival.files, **place}
    return objectives.create(tx, person, fields, _attach(tx, home, person, arrival))


def _staffed(tx: Tx, project_id: str, told: Described) -> tuple[list[str], dict[str, Any]]:
    """A package brings no agent. It is given those of the project that have the same name and provider."""
    members = slots.candidates(tx, project_id, None)
    ids = [agent.id for agent in members if (agent.name, agent.provider) in told.agents]
    providers = {provider for _, provider in told.agents}
    # One provider's model means nothing to another.
    keeps_model = ids or not providers or all(agent.provider in providers for agent in members)
    return ids, dict(told.fields) | ({} if keeps_model else {"model": None, "effort": None})


def _attach(tx: Tx, home: Home, person: Person, arrival: Arrival) -> list[str]:
    ids = [attachments.create(tx, home, person, name, upload).id for name, upload in arrival.attachments]
    tx.flush()
    return ids


def _ending_in(turns: Sequence[PastTurn], files: Files | None) -> list[PastTurn]:
    """The files are those of the conversation's last turn, so a rewind can come back to them."""
    last = max((turn.number for turn in turns if not turn.rewound), default=None)
    return [
        replace(turn, checkpoint=files.checkpoint, bases=files.bases) if files and turn.number == last else turn
        for turn in turns
    ]


def _record(tx: Tx, task: Task, person: Person, arrival: Arrival) -> None:
    provenance = arrival.provenance
    facts = {"control": "import", "by": person.name}
    said = [
        Event(EventType.CONTROL, f"From {provenance.source}. What comes before this is as the package tells it.", facts)
    ]
    if arrival.refusal:
        said.append(Event(EventType.ERROR, arrival.refusal, {"kind": "setup_failed"}))
    else:
        differences = [
            f"The base differs, and the files were applied all the same. {each}" for each in provenance.differences
        ]
        said += (Event(EventType.WARNING, text) for text in (*differences, *provenance.warnings))
    events.record(tx, task, *said)
