"""Turns rows into a package's records. Everything is redacted again: a secret may be newer than the text."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from activities.packages.manifest import AgentRecord, EventRecord, Manifest, TaskRecord, TurnRecord, WorkspaceRecord
from domain.events import EventType
from domain.redaction import Redactor
from store.events import StoredEvent
from store.exports import Subject
from store.tables import Task, Turn

_SETUP = ("title", "description", "acceptance_criteria", "base_branches", "model", "effort", "links")


def manifest(subject: Subject, workspace: WorkspaceRecord) -> Manifest:
    row = subject.row
    fields = {name: getattr(row, name) for name in _SETUP} | {"metadata": row.details}
    if isinstance(row, Task):
        status = row.status
        fields |= {
            "key": row.key,
            "priority": row.priority,
            "pinned": subject.pinned,
            "rewind_note": subject.rewind_note,
        }
        fields |= {"column": status.column, "state": status.state, "cause": subject.cause}
    agents = [AgentRecord(name=agent.name, provider=agent.provider) for agent in subject.agents]
    return Manifest(
        kind="task" if isinstance(row, Task) else "objective",
        task=TaskRecord(**_redacted(fields, subject.redactor), project=subject.project.name, agents=agents),
        workspace=WorkspaceRecord(**_redacted(workspace.model_dump(), subject.redactor)),
    )


def of_turn(turn: Turn, redactor: Redactor) -> TurnRecord:
    return TurnRecord(
        **turn.model_dump(include={"number", "delivered", "rewound", "follows", "model", "started_at", "ended_at"}),
        prompt=redactor.redact(turn.prompt),
        ending=turn.outcome.ending if turn.outcome else None,
        reply=redactor.redact(turn.outcome.text) if turn.outcome else "",
    )


def of_events(events: Sequence[StoredEvent], redactor: Redactor) -> list[EventRecord]:
    texts: list[str | None] = []
    for are_lines, group in groupby(events, key=_is_a_line):
        if are_lines:
            # Together, since a secret may run over several.
            texts += redactor.redact("\n".join(event.text for event in group)).split("\n")
        else:
            texts += (_redacted(event.text, redactor) for event in group)
    return [
        EventRecord(type=event.type, at=event.at, turn=event.turn, text=text, data=_redacted(event.data, redactor))
        for event, text in zip(events, texts, strict=True)
    ]


def _is_a_line(event: StoredEvent) -> bool:
    return event.type in (EventType.OUTPUT, EventType.LOG) and event.text is not None and "\n" not in event.text


def _redacted(value: Any, redactor: Redactor) -> Any:
    if isinstance(value, dict):
        return {_redacted(key, redactor): _redacted(item, redactor) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item, redactor) for item in value]
    # An enum is a word of Stoker's own, even if someone has made that word a secret.
    return redactor.redact(value) if type(value) is str else value
