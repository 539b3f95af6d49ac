"""Runs beside an open turn: applies controls as they are stored, and enforces the limits on its time."""

import time

import structlog

from activities.live_turn import LiveTurn
from domain.errors import Elsewhere, Unavailable
from domain.status import Hold, State
from store import briefs
from store.doorbell import rung
from store.transitions import control_topic

_TICK_SECONDS = 1.0
_CLOCK_IN_SECONDS = 30.0

log = structlog.get_logger()


async def supervise(turn: LiveTurn) -> None:
    with turn.database.doorbell.listen(control_topic(turn.task_id)) as bell:
        # A control stored before this began to listen shows in the status that each commit returns.
        stale = False
        began = looked_at = time.monotonic()
        # The turn's time at which it is next counted against the budgets.
        clock_in_at = turn.active_seconds + (_CLOCK_IN_SECONDS if turn.brief.allowance.seconds is None else 0)
        while True:
            unsettled = turn.status.owed or (turn.status.halt and not turn.halted.is_set())
            try:
                if stale or unsettled or time.monotonic() - looked_at > turn.machine.settings.sweep_seconds:
                    if status := await turn.machine.apply_control(turn.task_id):
                        turn.observe(status)
                    # What rang may have been a new budget.
                    stale, looked_at, clock_in_at = False, time.monotonic(), 0
                if turn.active_seconds >= clock_in_at and not turn.status.halt:
                    sure = await turn.machine.write(briefs.clock_in, turn.task_id, turn.number, turn.active_seconds)
                    clock_in_at = turn.active_seconds + min(sure or _CLOCK_IN_SECONDS, _CLOCK_IN_SECONDS)
                if met := _limit_met(turn):
                    await turn.machine.write(briefs.hold_turn, turn.task_id, turn.number, *met)
            except Elsewhere:
                return
            except (Unavailable, OSError) as error:
                log.warning("cannot apply a control yet", cause=str(error))
            stale |= await rung(bell, _TICK_SECONDS)
            turn.tick()
            if turn.status.state is not State.PAUSED and time.monotonic() - began > _TICK_SECONDS:
                turn.machine.wakefulness.stir()


def time_limit_cause(turn: LiveTurn) -> str:
    return f"The turn reached its agent's time limit of {turn.brief.agent.time_limit_seconds:,} s."


def _limit_met(turn: LiveTurn) -> tuple[Hold, str] | None:
    if turn.status.halt or not turn.timed:
        return None
    turn.tick()
    if turn.seconds_left <= 0:
        return Hold.TIME_LIMIT, time_limit_cause(turn)
    if time.monotonic() - turn.heard_at > (limit := turn.brief.agent.stall_limit_seconds):
        return Hold.STALLED, f"The agent gave no sign of life for {limit:,} s, its stall limit."
    return None
