"""Checkpoints a long turn while it runs, so that a lost machine costs only minutes of its work."""

import asyncio
from collections.abc import Awaitable

import structlog

from activities.live_turn import LiveTurn
from activities.wrap_up import result_of
from domain.errors import StokerError
from domain.outcomes import Outcome
from store import turns

log = structlog.get_logger()


async def checkpointing(turn: LiveTurn, work: Awaitable[Outcome]) -> Outcome:
    if not turn.machine.settings.many_machines:
        return await work
    beside = asyncio.create_task(_keep_checkpointing(turn))
    try:
        return await work
    finally:
        beside.cancel()


async def _keep_checkpointing(turn: LiveTurn) -> None:
    # After a restart it is not known how long ago the last one was.
    wait = turn.machine.settings.checkpoint_seconds / (4 if turn.brief.turn.delivered else 1)
    while True:
        await asyncio.sleep(wait)
        wait = turn.machine.settings.checkpoint_seconds
        if turn.timed and turn.bases is not None and turn.sandbox.has_workspace():
            try:
                await _checkpoint(turn)
            except (StokerError, OSError) as error:
                log.warning("no checkpoint in mid-turn", cause=str(error))


async def _checkpoint(turn: LiveTurn) -> None:
    task = turn.brief.task
    if not await turn.database.read(turns.is_at_work, turn.task_id, turn.number, turn.brief.turn.moves):
        return
    saved = await turn.machine.workspaces.checkpoint(task.key, turn.sandbox.folder, turn.bases or [], task.checkpoint)
    if saved.id and saved.id != task.checkpoint:
        turn.has_interim = True
        await turn.database.write(
            turns.keep_interim, turn.number, turn.brief.turn.moves, saved.id, result_of(turn, saved)
        )
        task.checkpoint = saved.id
