"""The kinds of thing that wait for a person, and what settles each."""

from dataclasses import dataclass
from enum import StrEnum

from domain.access import Permission, Permitted


class Kind(StrEnum):
    """In the inbox's order: what keeps an agent waiting comes first."""

    ALL_PAUSED = "all_paused"
    APPROVAL = "approval"
    QUESTION = "question"
    PAUSED = "paused"
    BLOCKED = "blocked"
    RETURNED = "returned"
    HELD = "held"
    HALTED = "halted"
    QUEUE_HELD = "queue_held"
    CONFLICT = "conflict"
    LANDING_REFUSED = "landing_refused"
    DECISION = "decision"
    REVIEW = "review"
    READY_TO_LAND = "ready_to_land"


@dataclass(frozen=True, slots=True)
class Action:
    label: str
    method: str
    # Under /api/v1.
    path: str
    command: str
    body: dict[str, str] | None = None


def actions(kind: Kind, subject: str, permitted: Permitted) -> list[Action]:
    """The usual one first. `subject` is a task's key, or a decision's id."""
    return [action for action in _actions(kind, subject) if _needs(action) <= permitted]


def _needs(action: Action) -> set[Permission]:
    if action.method == "PATCH":
        return {Permission.CHANGE, Permission.APPROVE}
    if action.path == "/resume":
        return {Permission.ADMINISTER}
    if action.method == "GET" or action.path.endswith("/read"):
        return {Permission.VIEW_PAGE}
    decides = action.path.endswith(("/approve", "/accept", "/reject", "/land"))
    return {Permission.APPROVE if decides else Permission.EXECUTE}


def _actions(kind: Kind, subject: str) -> list[Action]:
    task = f"/tasks/{subject}"

    def control(label: str, verb: str) -> Action:
        return Action(label, "POST", f"{task}/{verb}", f"stoker {verb} {subject}")

    def send(label: str) -> Action:
        return Action(label, "POST", f"{task}/follow-ups", f"stoker send {subject} TEXT", {"text": "TEXT"})

    def decide(verb: str) -> Action:
        return Action(f"{verb.title()} it", "POST", f"/memory/{subject}/{verb}", f"stoker decision {verb} {subject}")

    done = Action("Move it to Done", "PATCH", task, f"stoker move {subject} done", {"column": "done"})
    land = control("Land it", "land")
    match kind:
        case Kind.ALL_PAUSED:
            return [Action("Resume everything", "POST", "/resume", "stoker resume --all")]
        case Kind.APPROVAL:
            return [control("Approve the run", "approve"), control("Reject it", "reject")]
        case Kind.QUESTION:
            return [send("Answer")]
        case Kind.PAUSED:
            return [control("Resume it", "resume"), control("Stop it", "stop")]
        case Kind.BLOCKED:
            look = Action("Mend what it waits for", "GET", task, f"stoker show {subject}")
            return [look, control("Stop it", "stop")]
        case Kind.RETURNED:
            return [Action("Mark it read", "POST", f"{task}/read", f"stoker read {subject}")]
        case Kind.HELD | Kind.HALTED:
            return [control("Start it again", "start"), send("Send a follow-up"), done]
        case Kind.QUEUE_HELD:
            return [Action("Send the queue on", "POST", f"{task}/queue/send", f"stoker queue send {subject}")]
        case Kind.CONFLICT:
            resolve = f"stoker land {subject} --resolve"
            return [Action("Have the agent resolve it", "POST", f"{task}/landing/resolve", resolve), land]
        case Kind.LANDING_REFUSED:
            return [land, send("Have the agent mend it")]
        case Kind.DECISION:
            return [decide("accept"), decide("reject")]
        case Kind.REVIEW:
            return [done, send("Ask for changes")]
        case Kind.READY_TO_LAND:
            return [land]
