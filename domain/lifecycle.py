"""Every move that a task can make. A move that is not allowed raises Conflict with the reason."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from domain.errors import Conflict
from domain.outcomes import PROVIDER_TROUBLE, Ending, Outcome
from domain.status import Column, Effect, Halt, Hold, Pauser, State, Status

MAX_FAILURES_IN_A_ROW = 2
MAX_RECOVERIES = 2
MAX_BACKOFF = timedelta(minutes=15)
LIFTED_BY_HAND = frozenset({Pauser.PERSON, Pauser.OPERATOR, Pauser.ACCOUNT})
_GOT_FAR = timedelta(minutes=5)

_HOLDS = {
    Ending.SETUP_FAILED: Hold.SETUP_FAILED,
    Ending.LOST: Hold.LOST,
    Ending.TIME_LIMIT: Hold.TIME_LIMIT,
    Ending.BUDGET: Hold.BUDGET,
}


def start(status: Status) -> Status:
    if status.halt:
        raise Conflict("The task is still stopping. Start it once it has stopped.")
    if status.in_progress and status.state is not State.INTERRUPTED:
        raise Conflict(f"The task has already started, and is {_spoken(status)}.")
    return _requeue(status)


def follow_up(status: Status) -> Status:
    """A person's prompt sets a task going, unless it is going already."""
    if not status.in_progress or (status.phase is State.INTERRUPTED and not status.turn_open):
        return _requeue(status)
    return status


def stop(status: Status, hold: Hold, cause: str, column: Column = Column.TODO) -> Status:
    _require_run(status, "stop")
    if status.phase is State.AWAITING_APPROVAL and hold is Hold.STOPPED:
        hold = Hold.REJECTED
    stopped = replace(
        _leave_progress(status, column, State.INTERRUPTED),
        hold=hold if column is Column.TODO else None,
        cause=cause,
        queue_held=True,
    )
    return replace(stopped, halt=Halt.STOP, owed=Effect.KILL) if status.occupied or status.turn_open else stopped


def move(status: Status, column: Column, actor: str) -> Status:
    if column is status.column:
        return status
    if column is Column.IN_PROGRESS:
        return start(status)
    if status.in_progress:
        return stop(status, Hold.STOPPED, f"Stopped by {actor}.", column)
    if column is Column.TODO:
        return replace(status, column=column, phase=State.IDLE, hold=None, cause=None, failures=0)
    return replace(status, column=column, hold=None, cause=None if status.phase is State.COMPLETED else status.cause)


def send_back(status: Status, lead: str, *, held: bool) -> Status:
    cause = f"{lead} has sent it back {'too often' if held else 'with a revision note'}."
    return replace(move(status, Column.TODO, lead), hold=Hold.SENT_BACK if held else None, cause=cause)


def interrupt(status: Status, actor: str, *, send_queue: bool) -> Status:
    if not status.turn_open or status.halt:
        raise Conflict(f"There is no turn to interrupt: the task is {_spoken(status)}.")
    return replace(_end_turn(status), cause=f"Interrupted by {actor}.", queue_held=not send_queue)


def redirect(status: Status) -> Status:
    _require_run(status, "redirect")
    return _end_turn(status) if status.turn_open and not status.halt else follow_up(status)


def hold_queue(status: Status) -> Status:
    if status.queue_held:
        raise Conflict("The queue is already on hold.")
    return replace(status, queue_held=True)


def send_queue(status: Status, *, empty: bool) -> Status:
    if not status.queue_held:
        raise Conflict("The queue is not on hold: its follow-ups go by themselves.")
    released = replace(status, queue_held=False)
    return released if empty else follow_up(released)


def pause(status: Status, pauser: Pauser) -> Status:
    _require_run(status, "pause")
    if pauser in status.pausers:
        raise Conflict("The task is already paused.")
    freeze = status.occupied and not status.pausers and status.owed is not Effect.KILL
    return replace(status, pausers=status.pausers | {pauser}, owed=Effect.FREEZE if freeze else status.owed)


def resume(status: Status, lifted: frozenset[Pauser]) -> Status:
    if not status.pausers:
        raise Conflict(f"The task is not paused: it is {_spoken(status)}.")
    if not status.pausers & lifted:
        raise Conflict(f"That does not lift this pause. {status.reason}")
    return _unpause(status, status.pausers - lifted)


def approve(status: Status) -> Status:
    _require_approval_pending(status)
    return replace(status, phase=State.QUEUED, approved=True, cause=None)


def reject(status: Status, actor: str) -> Status:
    _require_approval_pending(status)
    return stop(status, Hold.REJECTED, f"Rejected by {actor}.")


def suspend(status: Status) -> Status:
    """End the turn so that the task faces admission again, and goes on from there once it is let in."""
    return _end_turn(status) if status.turn_open and not status.halt else status


@dataclass(frozen=True, slots=True)
class Obstacle:
    cause: str
    # When it ends by itself, if it does.
    until: datetime | None = None
    # It shows as a pause, not as a wait.
    pauser: Pauser | None = None


@dataclass(frozen=True, slots=True)
class Admission:
    """What stands between a task and its next turn."""

    obstacle: Obstacle | None = None
    needs_approval: bool = False
    no_slot: str | None = None


def admit(status: Status, admission: Admission, now: datetime) -> Status:
    obstacle = admission.obstacle
    if obstacle and obstacle.pauser:
        return pause(replace(status, phase=State.QUEUED, cause=obstacle.cause, wake_at=None), obstacle.pauser)
    if obstacle:
        return replace(status, phase=State.WAITING, cause=obstacle.cause, wake_at=obstacle.until)
    if status.retry_at and now < status.retry_at:
        cause = f"{status.provider_error} The next try is at {status.retry_at:%Y-%m-%d %H:%M:%S} UTC."
        return replace(status, phase=State.WAITING, cause=cause, wake_at=status.retry_at)
    status = replace(status, retry_at=None, wake_at=None)
    if admission.needs_approval and not status.approved:
        return replace(status, phase=State.AWAITING_APPROVAL, cause=None)
    if admission.no_slot:
        return replace(status, phase=State.QUEUED, cause=admission.no_slot)
    return replace(status, phase=State.RUNNING, cause=None, turn_open=True, occupied=True)


def back_off(status: Status, outcome: Outcome, worked: timedelta, first_wait: timedelta, now: datetime) -> Status:
    """Wait twice as long each time, and never less than the provider asks. A turn that got far starts afresh."""
    backoffs = 0 if worked > _GOT_FAR else status.backoffs
    retry_at = now + min(first_wait * 2 ** min(backoffs, 20), MAX_BACKOFF)
    error = f"The provider turned the last request away: {outcome.text.rstrip('.')}."
    return replace(status, backoffs=backoffs + 1, provider_error=error, retry_at=max(retry_at, outcome.retry_at or now))


def end_backoff(status: Status) -> Status:
    return replace(status, backoffs=0, retry_at=None)


def withdraw(status: Status, last: Outcome | None) -> Status:
    """The prompt that the task was queued for has been taken back. `last` is how the run's last turn ended."""
    if last is None:
        return replace(_leave_progress(status, Column.TODO, State.IDLE), cause=None)
    if last.ending is Ending.COMPLETED:
        return replace(_leave_progress(status, Column.IN_REVIEW, State.COMPLETED), cause=None)
    stopped = _leave_progress(status, Column.TODO, State.INTERRUPTED)
    return replace(stopped, hold=Hold.STOPPED, cause="Nothing is queued.")


def restore(status: Status, before: Status) -> Status:
    """Back to where it stood before a run that never had a turn."""
    return replace(status, column=before.column, phase=before.phase, hold=before.hold, cause=before.cause)


def report(status: Status, phase: State, cause: str | None) -> Status:
    """The open turn says that it is running, recovering, or waiting for its sandbox."""
    return status if status.halt else replace(status, phase=phase, cause=cause)


def settle(status: Status, outcome: Outcome, *, more: bool, warm: bool) -> Status:
    """Close the open turn. `more` says whether a prompt is ready to follow it."""
    halt = status.halt
    status = replace(status, turn_open=False, halt=None, occupied=status.occupied and warm)
    if halt is Halt.STOP:
        return status
    if outcome.ending is Ending.COMPLETED:
        status = replace(status, failures=0, backoffs=0, cause=None)
        if more or status.asking:
            return replace(status, phase=State.QUEUED)
        return _leave_progress(status, Column.IN_REVIEW, State.COMPLETED)
    if halt is Halt.INTERRUPT:
        return replace(status, phase=State.QUEUED, cause=None) if more else replace(status, phase=State.INTERRUPTED)
    if outcome.ending in PROVIDER_TROUBLE:
        return replace(status, phase=State.QUEUED, cause=None)
    failures = status.failures + 1
    hold = _HOLDS.get(outcome.ending) or (Hold.FAILED_TWICE if failures >= MAX_FAILURES_IN_A_ROW else None)
    phase = State.INTERRUPTED if hold in (Hold.LOST, Hold.TIME_LIMIT, Hold.BUDGET) else State.FAILED
    failed = _leave_progress(status, Column.TODO, phase)
    return replace(failed, hold=hold, cause=outcome.text, failures=failures, queue_held=True)


def cool(status: Status) -> Status:
    """End the agent that was kept warm for a follow-up."""
    return replace(status, owed=Effect.KILL)


def confirm(status: Status, effect: Effect) -> Status:
    if status.owed is not effect:
        return status
    if effect is not Effect.KILL:
        return replace(status, owed=None)
    return replace(status, owed=None, occupied=False, halt=status.halt if status.turn_open else None)


def _requeue(status: Status) -> Status:
    # Approval covers one run, and a run is one stay in In progress.
    approved = status.approved and status.in_progress
    return replace(status, column=Column.IN_PROGRESS, phase=State.QUEUED, hold=None, cause=None, approved=approved)


def _end_turn(status: Status) -> Status:
    return replace(status, halt=Halt.INTERRUPT, owed=Effect.KILL)


def _leave_progress(status: Status, column: Column, phase: State) -> Status:
    return replace(
        _unpause(status, frozenset()), column=column, phase=phase, asking=False, backoffs=0, retry_at=None, wake_at=None
    )


def check_switch(status: Status) -> None:
    if status.turn_open:
        raise Conflict("A turn is running. Stop or interrupt it before you switch the agent or the account.")


def _unpause(status: Status, remaining: frozenset[Pauser]) -> Status:
    thaw = status.occupied and status.pausers and not remaining and status.owed is not Effect.KILL
    return replace(status, pausers=remaining, owed=Effect.THAW if thaw else status.owed)


def _require_run(status: Status, verb: str) -> None:
    if not status.in_progress:
        raise Conflict(f"There is no run to {verb}: the task is {_spoken(status)}.")


def _require_approval_pending(status: Status) -> None:
    if status.phase is not State.AWAITING_APPROVAL:
        raise Conflict(f"No run is waiting for approval: the task is {_spoken(status)}.")


def _spoken(status: Status) -> str:
    return status.state.replace("_", " ")
