"""What Ask may prepare, and what each card says. A model chooses the kind and the target; the words are these."""

from dataclasses import dataclass
from enum import StrEnum


class CardKind(StrEnum):
    STOP = "stop"
    INTERRUPT = "interrupt"
    INTERRUPT_AND_SEND_QUEUE = "interrupt_and_send_queue"
    RESUME_QUEUE = "resume_queue"
    START_APP_SERVER = "start_app_server"
    STOP_APP_SERVER = "stop_app_server"
    RESTART_APP_SERVER = "restart_app_server"
    REPLACE_FOLLOW_UP = "replace_follow_up"
    REMOVE_FOLLOW_UP = "remove_follow_up"


class CardState(StrEnum):
    PENDING = "pending"
    DONE = "done"
    DISMISSED = "dismissed"


@dataclass(frozen=True, slots=True)
class Action:
    kind: CardKind
    task_id: int
    follow_up_id: str | None = None
    new_text: str | None = None


@dataclass(frozen=True, slots=True)
class Target:
    """What a card acts on, as it stands. Confirming does nothing unless it still stands so."""

    # Whatever tells this run, queue, process or follow-up from a later one.
    mark: str
    # Of a follow-up, counting from 1.
    place: int | None = None
    text: str | None = None
    # The follow-ups that would be sent on.
    queued: int = 0


_ENDS_THE_TURN = "The agent's turn ends now, with any command that it is running. Its files stay as they are."
_WORDS = {
    CardKind.STOP: (
        "Stop {key}",
        "The run ends, with every process in its sandbox, and the task goes back to To do, on hold. Its files stay as "
        "they are. Queued follow-ups stay paused.",
    ),
    CardKind.INTERRUPT: (
        "Interrupt {key}",
        f"{_ENDS_THE_TURN} The task stays in progress, and queued follow-ups are paused.",
    ),
    CardKind.INTERRUPT_AND_SEND_QUEUE: (
        "Interrupt {key} and send its queue",
        f"{_ENDS_THE_TURN} The agent then goes on with {{queued}}.",
    ),
    CardKind.RESUME_QUEUE: (
        "Resume the queue of {key}",
        "The agent gets {queued}, in order. If the task is not in progress, this starts a new run.",
    ),
    CardKind.START_APP_SERVER: ("Start the app server of {key}", "The project's app command runs in its sandbox."),
    CardKind.STOP_APP_SERVER: ("Stop the app server of {key}", "Anyone who is using the app is interrupted."),
    CardKind.RESTART_APP_SERVER: (
        "Restart the app server of {key}",
        "Anyone who is using the app is interrupted until it is back.",
    ),
    CardKind.REPLACE_FOLLOW_UP: (
        "Replace follow-up {place} in the queue of {key}",
        "The agent will get the new text in its place. Its attachments and model stay. There is no Undo.",
    ),
    CardKind.REMOVE_FOLLOW_UP: (
        "Remove follow-up {place} from the queue of {key}",
        "The agent will not get it, nor its attachments. There is no Undo.",
    ),
}


def heading(kind: CardKind, key: str, target: Target) -> str:
    return _WORDS[kind][0].format(key=key, place=target.place)


def consequence(kind: CardKind, target: Target) -> str:
    queued = "its queued follow-up" if target.queued == 1 else f"its {target.queued} queued follow-ups"
    return _WORDS[kind][1].format(queued=queued)


def what_changed(shown: Target, now: Target) -> str | None:
    if shown == now:
        return None
    if shown.place is None:
        return "The task has moved on since this card was prepared."
    if shown.place != now.place:
        return "The follow-up has moved since this card was prepared."
    return "The follow-up has changed since this card was prepared."
