"""Runs one turn from wherever its record stops."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

import structlog

from activities.agents.providers import run_agent
from activities.checks import run_checks
from activities.interim import checkpointing
from activities.live_turn import Halted, LiveTurn, Lost
from activities.machine import Machine
from activities.supervision import supervise
from activities.wrap_up import wrap_up
from domain.errors import Elsewhere, SetupFailed, Unavailable, is_shortage
from domain.events import fit_to_show
from domain.limits import MAX_EVENT_CHARS, MAX_UPDATE_CHARS, cut
from domain.network import Offline
from domain.outcomes import Ending, Outcome
from domain.steps import TurnRef
from store import briefs, meters, tracing
from store.briefs import Brief
from store.doorbell import rung
from store.transitions import control_topic
from store.turns import Superseded

T = TypeVar("T")

_RETRY_SECONDS = 2

log = structlog.get_logger()


async def run_turn(machine: Machine, ref: TurnRef, brief: Brief | None = None) -> bool:
    """False if another worker got in the way. Cancelling this, as a worker's shutdown does, leaves the agent alone."""
    while brief := brief or await machine.read(briefs.load, ref.task_id, ref.turn):
        structlog.contextvars.bind_contextvars(task=brief.task.key, run=brief.turn.run_id, turn=ref.turn)
        try:
            named: tracing.Attributes = {"stoker.task": brief.task.key, "stoker.turn": ref.turn}
            with tracing.span("turn", named | {"stoker.provider": brief.agent.provider.value}) as span:
                span.attributes["stoker.ending"] = (await _attempt(LiveTurn(machine, brief))).value
            break
        except (Superseded, Elsewhere):
            log.info("another worker has moved the turn on")
            await asyncio.sleep(_RETRY_SECONDS)
            return False
        except Exception as error:
            cause = _trouble(machine, error)
            log.warning("the turn waits", cause=cause, exc_info=not isinstance(error, Unavailable | Offline | OSError))
            with machine.database.doorbell.listen(control_topic(ref.task_id)) as bell:
                # A full disk has no room for the cause either.
                with suppress(Unavailable):
                    await machine.write(briefs.report_trouble, ref.task_id, cause)
                await rung(bell, machine.settings.backoff_seconds if isinstance(error, Offline) else _RETRY_SECONDS)
            brief = None
    return True


async def _attempt(turn: LiveTurn) -> Ending:
    supervisor = asyncio.create_task(supervise(turn))
    try:
        outcome = stored = turn.brief.turn.outcome
        if outcome is None:
            log.info("turn running", provider=turn.brief.agent.provider.value)
            outcome = await _end(turn, await _play("agent", checkpointing(turn, run_agent(turn))))
        turn.timed = False
        # Work whose checks were cut short does not count as completed, or it would reach review unchecked.
        if outcome.ending is Ending.COMPLETED and (cut_short := await _play("checks", run_checks(turn))):
            turn.timed = False
            outcome = await _end(turn, cut_short)
        if meters.active and stored is None:
            lasted = datetime.now(UTC) - turn.brief.turn.started_at
            meters.active.turn(turn.brief.agent.provider, outcome.ending, lasted.total_seconds())
        with tracing.span("checkpoint"):
            await wrap_up(turn, outcome)
        return outcome.ending
    finally:
        supervisor.cancel()


async def _end(turn: LiveTurn, outcome: Outcome) -> Outcome:
    limit = MAX_EVENT_CHARS if outcome.ending is Ending.COMPLETED else MAX_UPDATE_CHARS
    turn.progress.outcome = replace(outcome, text=fit_to_show(outcome.text, turn.redactor, limit))
    await turn.commit()
    log.info("turn ended", ending=outcome.ending.value)
    return outcome


async def _play(part: str, work: Awaitable[T]) -> T | Outcome:
    try:
        with tracing.span(part):
            return await work
    except Halted:
        return Outcome(Ending.HALTED)
    except Lost as error:
        return Outcome(Ending.LOST, str(error))
    except Offline:
        raise
    except SetupFailed as error:
        return Outcome(Ending.SETUP_FAILED, str(error))
    except (Superseded, Elsewhere, Unavailable):
        raise
    except Exception as error:
        if is_shortage(error):
            raise
        # Retrying would meet the same fault for ever, while the board said "running".
        log.exception("the turn broke")
        return Outcome(Ending.FAILED, f"Stoker could not run the turn ({error!r}). The service's log has more.")


def _trouble(machine: Machine, error: Exception) -> str:
    if isinstance(error, OSError):
        return f"The machine refused a file or process under {machine.home.root}: {error.strerror}. Free what it lacks."
    if isinstance(error, Offline):
        return f"The network seems to be down. {cut(str(error), MAX_UPDATE_CHARS)}"
    if isinstance(error, Unavailable):
        return str(error)
    return f"Stoker could not finish the turn ({type(error).__name__}). The service's log has more."
