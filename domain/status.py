"""Where a task stands. `lifecycle` holds the moves between these values."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from domain.keys import task_key
from domain.workers import why_stranded


class Column(StrEnum):
    TODO = "todo"
    IN_PROGRESS = "in_progress"
    IN_REVIEW = "in_review"
    DONE = "done"


class State(StrEnum):
    IDLE = "idle"
    STAGED = "staged"
    QUEUED = "queued"
    AWAITING_APPROVAL = "awaiting_approval"
    RUNNING = "running"
    PAUSING = "pausing"
    PAUSED = "paused"
    STOPPING = "stopping"
    RECOVERING = "recovering"
    WAITING = "waiting"
    COMPLETED = "completed"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class Hold(StrEnum):
    """Why a task will not start again until a person says so."""

    STOPPED = "stopped"
    REJECTED = "rejected"
    FAILED_TWICE = "failed_twice"
    SETUP_FAILED = "setup_failed"
    LOST = "lost"
    TERMINATED = "terminated"
    TIME_LIMIT = "time_limit"
    STALLED = "stalled"
    OUTPUT_LIMIT = "output_limit"
    BUDGET = "budget"
    SENT_BACK = "sent_back"
    SELF_WAKES = "self_wakes"
    RESTORED = "restored"
    OWNER_LEFT = "owner_left"


class Halt(StrEnum):
    """Why the task's processes are being ended."""

    STOP = "stop"
    INTERRUPT = "interrupt"


class Pauser(StrEnum):
    PERSON = "person"
    OPERATOR = "operator"
    # Pause all.
    EVERYTHING = "everything"
    # Its account's sign-in was refused.
    ACCOUNT = "account"


class Effect(StrEnum):
    """What a control does to the processes in a sandbox."""

    KILL = "kill"
    FREEZE = "freeze"
    THAW = "thaw"


@dataclass(frozen=True, slots=True)
class Status:
    column: Column = Column.TODO
    # The state, were it not for a stop or a pause.
    phase: State = State.IDLE
    hold: Hold | None = None
    # What put the task in this phase, when the phase alone does not say.
    cause: str | None = None
    halt: Halt | None = None
    pausers: frozenset[Pauser] = frozenset()
    # Stored before it is applied, and cleared once the sandbox confirms it.
    owed: Effect | None = None
    turn_open: bool = False
    # Processes may be alive: during a turn, and while an agent is kept warm after one.
    occupied: bool = False
    approved: bool = False
    queue_held: bool = False
    # That hold has follow-ups behind it, queued or scheduled.
    keeps_back: bool = False
    failures: int = 0
    # Its agent has asked a person a question, and waits for the answer.
    asking: bool = False
    # Its prerequisites that are not Done.
    blocked_by: tuple[int, ...] = ()
    # Turns in a row that the provider turned away, and when the next may try.
    backoffs: int = 0
    provider_error: str | None = None
    retry_at: datetime | None = None
    # When whatever it is waiting for will end by itself.
    wake_at: datetime | None = None
    # The name of its worker, while that is silent.
    stranded_on: str | None = None

    @property
    def state(self) -> State:
        if self.halt:
            return State.STOPPING
        if self.pausers:
            return State.PAUSING if self.owed is Effect.FREEZE else State.PAUSED
        return State.WAITING if self.stranded_on and self.phase in _NEED_THE_WORKER else self.phase

    @property
    def in_progress(self) -> bool:
        return self.column is Column.IN_PROGRESS

    @property
    def ready(self) -> bool:
        """Autopilot may start it."""
        waits = self.hold or self.halt or self.blocked_by or self.phase is State.STAGED
        return self.column is Column.TODO and not waits

    @property
    def occupies_agent(self) -> bool:
        """Autopilot gives its agent nothing in its place."""
        return self.turn_open or (
            self.in_progress and self.phase is not State.INTERRUPTED and not self.blocked_by and not self.asking
        )

    @property
    def needs_slot(self) -> bool:
        return self.turn_open or self.state is State.QUEUED

    @property
    def wants_turn(self) -> bool:
        waits = self.state in (State.QUEUED, State.AWAITING_APPROVAL, State.WAITING)
        return waits and not self.turn_open and not self.stranded_on

    @property
    def reason(self) -> str | None:
        """Why the task is not moving, and what would move it."""
        state = self.state
        if state is State.RUNNING or self.column is Column.DONE:
            return None
        if self.stranded_on and state in (State.WAITING, State.PAUSING, State.STOPPING):
            return why_stranded(self.stranded_on)
        if state is State.PAUSED and Pauser.EVERYTHING in self.pausers:
            return "Everything is paused. Lift that with `stoker resume --all`."
        if state is State.PAUSED and Pauser.ACCOUNT in self.pausers:
            return self.cause
        if state is not self.phase:
            return _ADVICE[state]
        if state is State.IDLE and self.blocked_by:
            return self.blockage
        held = _FAILED_TWICE if self.hold is Hold.FAILED_TWICE else None
        return " ".join(filter(None, (self.cause, held, _ADVICE[state], _HELD_QUEUE if self.keeps_back else None)))

    @property
    def blockage(self) -> str:
        return f"It waits for {', '.join(map(task_key, self.blocked_by))} to be Done."


_NEED_THE_WORKER = (State.QUEUED, State.RUNNING, State.RECOVERING)
_HELD_QUEUE = "Its queue is on hold, and keeps follow-ups back until you send it on."
_FAILED_TWICE = "It has failed twice in a row, so it is held."
_START_AGAIN = "Start it again or send it a follow-up."
_ADVICE = {
    State.IDLE: "Start it, or move it to In progress.",
    State.STAGED: "It waits for a prompt: send it a follow-up.",
    State.QUEUED: "It starts by itself as soon as it can.",
    State.AWAITING_APPROVAL: "This run needs approval. Approve or reject it.",
    State.PAUSING: "Waiting for its sandbox to confirm the pause.",
    State.PAUSED: "Paused. Resume it to go on.",
    State.STOPPING: "Waiting for its sandbox to confirm that no process is left.",
    State.RECOVERING: "The conversation is being resumed.",
    State.WAITING: "It then goes on by itself.",
    State.COMPLETED: "Finished. Move it to Done, or send it a follow-up.",
    State.FAILED: _START_AGAIN,
    State.INTERRUPTED: _START_AGAIN,
}
