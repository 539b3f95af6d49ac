"""What can be done to a task now, and why the rest cannot. Each answer comes from the rule that would refuse it."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import lru_cache

from domain import lifecycle
from domain.access import Permission, Permitted, why_not
from domain.errors import Conflict
from domain.landing import LandingStatus, check_landable, check_resolvable
from domain.pulls import check_updatable
from domain.rewinds import check_at_rest, check_rewindable
from domain.status import Hold, Pauser, Status


class TaskAction(StrEnum):
    START = "start"
    STOP = "stop"
    INTERRUPT = "interrupt"
    REDIRECT = "redirect"
    PAUSE = "pause"
    RESUME = "resume"
    APPROVE = "approve"
    REJECT = "reject"
    HOLD_QUEUE = "hold_queue"
    SEND_QUEUE = "send_queue"
    LAND = "land"
    FORK = "fork"
    REWIND = "rewind"
    RESOLVE_CONFLICT = "resolve_conflict"
    SWITCH = "switch"
    UPDATE = "update"


_NEEDS = dict.fromkeys((TaskAction.APPROVE, TaskAction.REJECT, TaskAction.LAND), Permission.APPROVE)
_NEEDS[TaskAction.FORK] = Permission.CREATE


# Most tasks stand in one of a few ways, and every answer about a task carries this.
@lru_cache(maxsize=256)
def refusals(
    status: Status, landing: LandingStatus | None, *, changed: bool, has_run: bool
) -> Mapping[TaskAction, str | None]:
    rules: dict[TaskAction, Callable[[], object]] = {
        TaskAction.START: lambda: lifecycle.start(status),
        TaskAction.STOP: lambda: lifecycle.stop(status, Hold.STOPPED, ""),
        TaskAction.INTERRUPT: lambda: lifecycle.interrupt(status, "", send_queue=False),
        TaskAction.REDIRECT: lambda: lifecycle.redirect(status),
        TaskAction.PAUSE: lambda: lifecycle.pause(status, Pauser.PERSON),
        TaskAction.RESUME: lambda: lifecycle.resume(status, lifecycle.LIFTED_BY_HAND),
        TaskAction.APPROVE: lambda: lifecycle.approve(status),
        TaskAction.REJECT: lambda: lifecycle.reject(status, ""),
        TaskAction.HOLD_QUEUE: lambda: lifecycle.hold_queue(status),
        TaskAction.SEND_QUEUE: lambda: lifecycle.send_queue(status, empty=True),
        TaskAction.LAND: lambda: check_landable(status, landing, changed=changed),
        TaskAction.FORK: lambda: check_at_rest(status, "fork", has_run=has_run),
        TaskAction.REWIND: lambda: check_rewindable(status, landing, has_run=has_run),
        TaskAction.RESOLVE_CONFLICT: lambda: check_resolvable(status, landing),
        TaskAction.UPDATE: lambda: check_updatable(status, landing, changed=changed),
        TaskAction.SWITCH: lambda: lifecycle.check_switch(status),
    }
    return {action: _refusal(rule) for action, rule in rules.items()}


def for_caller(refused: Mapping[TaskAction, str | None], held: Permitted) -> dict[TaskAction, str | None]:
    """A missing permission comes first, since no change of the task's state would help."""
    return {action: why_not(held, _NEEDS.get(action, Permission.EXECUTE)) or why for action, why in refused.items()}


def _refusal(rule: Callable[[], object]) -> str | None:
    try:
        rule()
    except Conflict as refusal:
        return str(refusal)
    return None
