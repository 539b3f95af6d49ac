"""Makes a sandbox ready with no agent in it, by the very steps that begin a turn."""

import asyncio
from contextlib import suppress

import structlog

from activities.leavings import clear_leavings
from activities.live_turn import Halted, LiveTurn
from activities.machine import Machine
from activities.preparation import prepare
from activities.sandbox import journal
from domain.errors import Elsewhere, StokerError, Unavailable
from domain.events import fit_to_show
from store import staging, upkeep
from store.doorbell import rung
from store.transitions import control_topic
from store.turns import Progress, Superseded

_LOOK_SECONDS = 1.0

log = structlog.get_logger()


class _Rehearsal(LiveTurn):
    """It holds no slot and leaves no turn on record."""

    async def commit(self) -> None:
        progress, self.progress = self.progress, Progress()
        self.status = await self.machine.write(staging.commit, self.task_id, progress)


async def start_sandbox(machine: Machine, task_id: int) -> None:
    """Safe to repeat."""
    if (brief := await machine.read(staging.load, task_id)) is None:
        return
    turn = _Rehearsal(machine, brief)
    watcher = asyncio.create_task(_watch(turn))
    trouble = None
    try:
        if brief.task.sandbox and not brief.turn.bookmark:
            # An agent that was kept warm would stay for hours, and its time limit would then end the sandbox.
            await turn.sandbox.kill()
            await asyncio.to_thread(clear_leavings, turn.sandbox)
        await prepare(turn)
    except (Halted, Superseded, Elsewhere):
        pass
    except Exception as error:
        if not isinstance(error, StokerError | OSError):
            log.exception("the sandbox did not start")
        trouble = fit_to_show(f"The sandbox did not start. {error}", turn.redactor)
    finally:
        watcher.cancel()
    try:
        await turn.commit()
    except Superseded:
        return
    # The next turn has the same number, and must not take this set-up's end for its own.
    own = [path for path in journal.list_journals(turn.sandbox) if not path.name.startswith("agent-")]
    await asyncio.to_thread(journal.delete_journals, own)
    await machine.write(upkeep.conclude_start, task_id, trouble)


async def _watch(turn: LiveTurn) -> None:
    """A stop or a deletion does not wait for a long set-up."""
    with turn.database.doorbell.listen(control_topic(turn.task_id)) as bell:
        while True:
            with suppress(Unavailable):
                if not await turn.database.read(staging.is_wanted, turn.task_id):
                    break
            await rung(bell, _LOOK_SECONDS)
            turn.bell.set()
    turn.halted.set()
    turn.bell.set()
