"""The files' side of a fork."""

import asyncio
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic_core import to_json

from activities.beginnings import describe
from activities.rewinding import present_files
from activities.workspace.areas import OUTPUT, TRANSCRIPT
from activities.workspace.copies import copy_store, tree_of_files, with_subtrees
from activities.workspace.git import EMPTY_TREE
from activities.workspace.jobs import in_thread
from activities.workspace.store import TaskStore
from activities.workspace.workspaces import Workspaces
from domain.beginnings import Files, PastEvent, PastTurn
from domain.events import CONVERSATION, EventType
from domain.forks import BACKUPS, Context
from domain.keys import task_key
from domain.limits import MAX_PAGE
from domain.workspace import Base
from store import events
from store.database import Database
from store.events import StoredEvent
from store.forks import Plan

_RAW = ("seq", *PastEvent._fields)
_SPEAKERS = {EventType.PROMPT: "User", EventType.MESSAGE: "Agent", EventType.REPORT: "Report"}


async def copy_files(
    database: Database, workspaces: Workspaces, plan: Plan, task_id: int, context: Context
) -> Files | None:
    """Fills the store of a fork that does not exist yet. None if there is nothing to begin with."""
    source, last = plan.source, plan.turns[-1]
    checkpoint, bases = last.checkpoint, last.bases
    if plan.at_end:
        folder, advice = database.home.sandboxes / source.key, "Mend that, or name the turn to fork at."
        checkpoint, bases = await present_files(workspaces, folder, source, advice), source.bases
    if bases is None or (checkpoint is None and context is Context.FULL):
        return None
    origin, store = workspaces.store(source.key), workspaces.store(task_key(task_id))
    if checkpoint:
        await in_thread(lambda: origin.require(checkpoint))
        await in_thread(lambda: copy_store(origin, store))
    with tempfile.TemporaryDirectory(dir=database.home.git, prefix=".scratch-") as scratch:
        if context is Context.COMPACT:
            await _write_backups(database, plan, Path(scratch))
        return await in_thread(lambda: _begin(store, plan, checkpoint, bases, Path(scratch)))


def _begin(store: TaskStore, plan: Plan, checkpoint: str | None, bases: Sequence[Base], backups: Path) -> Files:
    store.require_bases(bases)
    with store.writing():
        # The fork's agent begins a conversation of its own.
        replaced = {TRANSCRIPT: EMPTY_TREE}
        if files := {path.name: path for path in backups.iterdir()}:
            output = store.tree_of(checkpoint, OUTPUT)
            replaced[OUTPUT] = with_subtrees(store, output, {BACKUPS: tree_of_files(store, files)})
        first = store.commit(with_subtrees(store, checkpoint or EMPTY_TREE, replaced), checkpoint)
    return describe(store, first, bases, plan.redactor)


async def _write_backups(database: Database, plan: Plan, folder: Path) -> None:
    first, *later = plan.turns
    (folder / "instructions.md").write_text(f"{plan.redactor.redact(first.prompt)}\n", "utf-8")
    (folder / "follow-ups.md").write_text(plan.redactor.redact("".join(map(_follow_up, later))), "utf-8")
    wanted, after, more = {turn.number for turn in plan.turns}, 0, True
    with (
        (folder / "events.jsonl").open("wb") as raw,
        (folder / "transcript.md").open("w", encoding="utf-8") as readable,
    ):

        def write(page: Sequence[StoredEvent]) -> None:
            taken = [event for event in page if event.turn in wanted]
            raw.writelines(to_json({name: getattr(event, name) for name in _RAW}) + b"\n" for event in taken)
            readable.writelines(_readable(taken))

        while more:
            page, more = await database.read(events.of_task, plan.source.id, after, MAX_PAGE, CONVERSATION)
            await asyncio.to_thread(write, page)
            after = page[-1].seq if page else after


def _follow_up(turn: PastTurn) -> str:
    return f"## Turn {turn.number}\n\n{turn.prompt}\n\n"


def _readable(page: Sequence[StoredEvent]) -> Iterator[str]:
    for event in page:
        if event.type in _SPEAKERS and event.text:
            yield f"\n## {_SPEAKERS[event.type]}, turn {event.turn}\n\n{event.text}\n\n"
        elif event.type is EventType.OUTPUT:
            yield f"    {event.text}\n"
        elif event.type is EventType.TOOL_CALL:
            yield f"- Tool: {(event.data or {}).get('name') or event.text}\n"
