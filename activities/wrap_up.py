"""What follows every turn, however it ended: clear the sandbox, checkpoint it, and delete the journals."""

import asyncio
from pathlib import Path

import structlog

from activities.agents import chatgpt
from activities.agents.process import warm_launch
from activities.beginnings import REPORT_BYTES_READ, report_text
from activities.live_turn import LiveTurn
from activities.sandbox import journal, untrusted
from activities.workspace.workspaces import Checkpoint
from domain.errors import BucketUnavailable, is_shortage
from domain.events import EventType
from domain.outcomes import Outcome
from store import briefs
from store.tables import Result
from store.turns import stays_warm

log = structlog.get_logger()


async def wrap_up(turn: LiveTurn, outcome: Outcome) -> None:
    """Safe to repeat."""
    if not turn.has_sandbox:
        return
    warm = stays_warm(turn.brief.agent, outcome) and not turn.status.halt
    async with turn.machine.lock(turn.task_id):
        journal.close_turn(turn.sandbox, turn.number)
        if not warm:
            await turn.sandbox.kill()
            chatgpt.sign_out(turn.sandbox)
    if turn.bases is not None and turn.sandbox.has_workspace():
        await _checkpoint(turn)
    # Listed before the check, so that a worker that has fallen behind never deletes a later turn's.
    stored = await asyncio.to_thread(journal.list_journals, turn.sandbox, warm_launch(turn) if warm else None)
    if await turn.database.read(briefs.is_open, turn.task_id, turn.number):
        await asyncio.to_thread(journal.delete_journals, stored)


async def _checkpoint(turn: LiveTurn) -> None:
    task = turn.brief.task
    try:
        saved = await turn.machine.workspaces.checkpoint(
            task.key, turn.sandbox.folder, turn.bases or [], task.checkpoint
        )
    except BucketUnavailable:
        raise
    except Exception as error:
        if is_shortage(beneath := error.__cause__ or error) and not turn.status.halt:
            raise beneath from None
        log.exception("checkpoint failed")
        cause = f"No checkpoint was saved, so the diff is out of date. The files are in {turn.sandbox.folder}. {error}"
        turn.emit(EventType.WARNING, cause)
        turn.progress.checkpoint_failed = True
    else:
        if saved.id is None or saved.id == turn.brief.turn.checkpoint:
            return
        turn.progress.checkpoint, turn.progress.checkpoint_failed = saved.id, False
        if saved.id != task.checkpoint or turn.has_interim:
            _record(turn, saved)
    await turn.commit()


def _record(turn: LiveTurn, saved: Checkpoint) -> None:
    for warning in saved.warnings:
        turn.emit(EventType.WARNING, warning)
    turn.emit(EventType.CHECKPOINT, None, {"checkpoint": saved.id, "changed_files": len(saved.changes)})
    turn.progress.result = result_of(turn, saved)


def result_of(turn: LiveTurn, saved: Checkpoint) -> Result:
    return Result(
        task_id=turn.task_id,
        summary=_report(turn, "summary.md"),
        commit_message=_report(turn, "commit-message.txt"),
        changes=saved.changes,
    )


def _report(turn: LiveTurn, name: str) -> str | None:
    content = untrusted.read(Path(turn.sandbox.outside.output, name), REPORT_BYTES_READ)
    return report_text(content or b"", turn.redactor)
