"""What passes between the task workflow and its activities: ids and states, never prompts, output or secrets."""

from dataclasses import dataclass, field
from enum import StrEnum

from domain.commands import CommandKind
from domain.status import Effect

# The type of the error with which an activity says that its worker does not have the sandbox.
ELSEWHERE = "Elsewhere"


@dataclass(frozen=True)
class TaskInput:
    task_id: int
    history_limit: int


@dataclass(frozen=True)
class TaskRef:
    task_id: int


@dataclass(frozen=True)
class TurnRef:
    task_id: int
    turn: int


@dataclass(frozen=True)
class OperatorSignal:
    """A control sent from the Temporal UI. The id makes storing it safe to repeat."""

    id: str
    kind: CommandKind


@dataclass(frozen=True)
class News:
    """What the workflow has learned since it last asked for a step."""

    task_id: int
    finished_turn: int | None = None
    operator_signals: list[OperatorSignal] = field(default_factory=list)


class Action(StrEnum):
    RUN_TURN = "run_turn"
    APPLY_CONTROL = "apply_control"
    WAIT = "wait"
    START_SANDBOX = "start_sandbox"
    TEND_APP = "tend_app"
    EVICT_EDITORS = "evict_editors"
    SAVE_FILES = "save_files"
    REMOVE_SANDBOX = "remove_sandbox"
    ERASE = "erase"
    CLOSE = "close"


@dataclass(frozen=True)
class Step:
    action: Action
    state: str
    agent: str | None = None
    turn: int | None = None
    effect: Effect | None = None
    # How long a wait lasts if no signal comes first, and what it is for.
    seconds: float | None = None
    purpose: str | None = None
    # The task queue of the machine that holds the sandbox.
    machine: str | None = None
