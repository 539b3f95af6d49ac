"""Ask's cards. Preparing one changes nothing. Confirming is one transaction with its operation, so that runs once."""

from collections.abc import Sequence
from hashlib import sha256

from sqlmodel import col, select

from domain import lifecycle
from domain.access import Permission, Person
from domain.action_cards import Action, CardKind, CardState, Target, what_changed
from domain.app_servers import AppControl
from domain.errors import Conflict, Forbidden, Invalid, NotFound
from domain.status import Hold
from store import access, app_servers, controls, entering, follow_ups, queue
from store.database import Tx
from store.tables import ActionCard, Dialogue, FollowUp, Question, Task

ACTIONS_OFF = "Allow Actions is off."
_ASK_AGAIN = "Ask again for a fresh card."
_APP_CONTROLS = {
    CardKind.START_APP_SERVER: AppControl.START,
    CardKind.STOP_APP_SERVER: AppControl.STOP,
    CardKind.RESTART_APP_SERVER: AppControl.RESTART,
}


def of_question(tx: Tx, question: Question) -> Sequence[ActionCard]:
    return tx.exec(
        select(ActionCard).where(ActionCard.question_id == question.id).order_by(col(ActionCard.position))
    ).all()


def get(tx: Tx, dialogue: Dialogue, card_id: str) -> ActionCard:
    card = tx.get(ActionCard, card_id)
    if card is None or tx.get_one(Question, card.question_id).dialogue_id != dialogue.id:
        raise NotFound("This chat has no such card.")
    return card


def target_of(tx: Tx, person: Person, action: Action) -> Target:
    """Raises unless the person could do it now."""
    task = tx.get(Task, action.task_id)
    if task is None or task.deleted_at:
        raise Conflict("The task has been deleted.")
    access.require(tx, person, Permission.EXECUTE, task)
    status, turn = task.status, f"{task.run_id} {task.turns}"
    match action.kind:
        case CardKind.STOP:
            lifecycle.stop(status, Hold.STOPPED, "")
            return Target(turn)
        case CardKind.INTERRUPT:
            lifecycle.interrupt(status, "", send_queue=False)
            return Target(turn)
        case CardKind.INTERRUPT_AND_SEND_QUEUE:
            lifecycle.interrupt(status, "", send_queue=True)
            return _whole_queue(tx, task, turn)
        case CardKind.RESUME_QUEUE:
            lifecycle.send_queue(status, empty=True)
            return _whole_queue(tx, task, turn)
        case CardKind.REPLACE_FOLLOW_UP | CardKind.REMOVE_FOLLOW_UP:
            return _one_follow_up(tx, person, task, action)
    return _app_server(tx, task, _APP_CONTROLS[action.kind])


def why_not(tx: Tx, person: Person, dialogue: Dialogue, card: ActionCard) -> str | None:
    try:
        _check(tx, person, dialogue, card)
    except (Conflict, Forbidden, Invalid) as refusal:
        return str(refusal)
    return None


def confirm(tx: Tx, person: Person, dialogue: Dialogue, card: ActionCard) -> None:
    _check(tx, person, dialogue, card)
    card.state, card.decided_at = CardState.DONE, tx.now
    action, task = card.action, tx.get_one(Task, card.action.task_id)
    match action.kind:
        case CardKind.STOP:
            controls.stop(tx, task, person.name)
        case CardKind.INTERRUPT | CardKind.INTERRUPT_AND_SEND_QUEUE:
            controls.interrupt(tx, task, person.name, send_queue=action.kind is CardKind.INTERRUPT_AND_SEND_QUEUE)
        case CardKind.RESUME_QUEUE:
            controls.send_queue(tx, task, person.name)
        case CardKind.START_APP_SERVER:
            app_servers.start(tx, task, person.name)
        case CardKind.STOP_APP_SERVER:
            app_servers.stop(tx, task, person.name)
        case CardKind.RESTART_APP_SERVER:
            app_servers.restart(tx, task, person.name)
        case CardKind.REPLACE_FOLLOW_UP:
            follow_ups.edit(
                tx, person, task, tx.get_one(FollowUp, action.follow_up_id), {"text": action.new_text}, None
            )
        case CardKind.REMOVE_FOLLOW_UP:
            follow_ups.remove(tx, person, task, tx.get_one(FollowUp, action.follow_up_id), None)


def dismiss(tx: Tx, card: ActionCard) -> None:
    _require_pending(card)
    card.state, card.decided_at = CardState.DISMISSED, tx.now


def _check(tx: Tx, person: Person, dialogue: Dialogue, card: ActionCard) -> None:
    _require_pending(card)
    try:
        changed = what_changed(card.target, target_of(tx, person, card.action))
    except Conflict as refusal:
        changed = str(refusal)
    if changed:
        raise Conflict(f"{changed} {_ASK_AGAIN}")
    if not dialogue.allow_actions:
        raise Conflict(f"{ACTIONS_OFF} Turn it on to confirm this card.")


def _require_pending(card: ActionCard) -> None:
    if card.state is CardState.DONE:
        raise Conflict("This card has already been carried out, and is never run twice.")
    if card.state is CardState.DISMISSED:
        raise Conflict(f"This card was dismissed. {_ASK_AGAIN}")


def _app_server(tx: Tx, task: Task, control: AppControl) -> Target:
    if refusal := app_servers.why_not(tx, task, control):
        raise Conflict(refusal)
    if not entering.is_alive(task):
        raise Conflict("Its sandbox is not running. Start the app server on the task's page.")
    return Target(str(app_servers.of(task).run))


def _whole_queue(tx: Tx, task: Task, turn: str) -> Target:
    if not (waiting := queue.waiting(tx, task.id)):
        raise Conflict("Its queue is empty.")
    digest = sha256(repr([(each.id, each.version) for each in waiting]).encode()).hexdigest()
    return Target(f"{turn} {digest}", queued=len(waiting))


def _one_follow_up(tx: Tx, person: Person, task: Task, action: Action) -> Target:
    follow_up = tx.get(FollowUp, action.follow_up_id or "")
    if follow_up is None or follow_up.task_id != task.id:
        raise Conflict("The follow-up is not in the queue. It may have been removed.")
    if follow_up.turn is not None:
        raise Conflict("The follow-up has been sent.")
    if follow_up.due_at:
        raise Conflict("The follow-up is scheduled, and not queued. Change it in the task's list.")
    if action.kind is CardKind.REPLACE_FOLLOW_UP:
        if not follow_ups.may_edit(person, follow_up):
            raise Forbidden("Only its author can change a follow-up.")
        if not (action.new_text or "").strip():
            raise Invalid("No new text was given.")
    place = [each.id for each in queue.waiting(tx, task.id)].index(follow_up.id) + 1
    return Target(str(follow_up.version), place, follow_up.text)
