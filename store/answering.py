"""Puts a dialogue's question as a hidden task, and takes its answer in the transaction that ends that task."""

from collections.abc import Sequence

from sqlmodel import col, select

from domain import asking, signposts
from domain.access import Person, Sharing
from domain.action_cards import Action, CardKind, CardState, heading
from domain.asking import MAX_ANSWER_CHARS, MAX_EACH, MAX_LOOK_UPS, Pointer, Proposal, QuestionState, Reply
from domain.errors import Conflict, Forbidden, Invalid
from domain.events import fit_to_show
from domain.keys import number_in, task_key
from domain.limits import MAX_PROMPT_CHARS
from domain.projects import TaskKind
from domain.signposts import Signpost
from domain.status import Pauser, State
from store import access, action_cards, asking_facts, consultations, events
from store.answerers import Answerer
from store.audience import Audience
from store.database import Tx
from store.secrets import Keyring
from store.tables import ActionCard, Agent, Consultation, Dialogue, FollowUp, Question, Task

WITHHELD = "This answer drew on a task that is no longer shared with you."
_LINES_OF_A_FAILURE = 10


def put(tx: Tx, dialogue: Dialogue, question: Question, answerer: Answerer) -> None:
    person = access.person(tx, dialogue.owner_id)
    earlier = [
        each
        for each in questions(tx, dialogue)
        if each.state is QuestionState.ANSWERED and not is_withheld(tx, person, each)
    ]
    exchanges = [(each.text, _as_told(tx, each)) for each in earlier]
    if dialogue.task_id:
        facts = asking_facts.of_task(tx, person, tx.get_one(Task, dialogue.task_id))
        kind, title, prompt = TaskKind.SIDE_CHAT, "Side chat", asking.side_chat_prompt(facts, exchanges, question.text)
    else:
        facts, told = asking_facts.of_everything(tx, person, question)
        question.source_ids = sorted(set(told).union(*(each.source_ids for each in (*earlier, question))))
        options = {"allow_actions": dialogue.allow_actions, "may_look_up": question.look_ups < MAX_LOOK_UPS}
        kind, title, prompt = TaskKind.ASK, "Ask", asking.ask_prompt(facts, exchanges, question.text, **options)
    consultation, audience = Consultation(project_id=answerer.project_id), Audience(person, Sharing.PRIVATE)
    asker = consultations.ask(tx, consultation, answerer.agent, audience, title, prompt, kind)
    # Whoever chose the answerer has seen to approval.
    asker.account_id, asker.model, asker.approve_later_runs = answerer.account_id, answerer.model, True
    question.asker_id = asker.id


def questions(tx: Tx, dialogue: Dialogue) -> Sequence[Question]:
    return tx.exec(select(Question).where(Question.dialogue_id == dialogue.id).order_by(col(Question.id))).all()


def question_put_by(tx: Tx, asker_id: int) -> Question | None:
    return tx.exec(select(Question).where(Question.asker_id == asker_id)).first()


def is_withheld(tx: Tx, person: Person, question: Question) -> bool:
    if person.administrator or not question.source_ids:
        return False
    seen = access.ever_seen(tx, person, question.source_ids)
    return not all(seen.get(each) for each in question.source_ids)


def take_up(tx: Tx, asker: Task) -> None:
    """The hidden task has moved."""
    if not _is_due(asker) or not (question := question_put_by(tx, asker.id)):
        return
    dialogue, agent = tx.get_one(Dialogue, question.dialogue_id), tx.get_one(Agent, question.agent_id)
    said, redactor = (consultations.answer(tx, asker) or "").strip(), Keyring(tx, asker).redactor
    if not said:
        # Its log goes with it.
        printed = events.last_output(tx, asker.id, asker.turns - 1, _LINES_OF_A_FAILURE)
        why = "\n".join((f"{agent.name} did not answer. {asker.status.cause or ''}".strip(), *printed))
        end(tx, question, QuestionState.FAILED, fit_to_show(why, redactor, MAX_ANSWER_CHARS))
        return
    person = access.person(tx, dialogue.owner_id)
    reply = Reply(reply=said) if dialogue.task_id else asking.reply_in(said)
    if is_withheld(tx, person, question):
        end(tx, question, QuestionState.FAILED, WITHHELD)
    elif (reply.read or reply.search) and question.look_ups < MAX_LOOK_UPS:
        _dismiss_asker(tx, question)
        _look_up(tx, person, question, reply)
        put(tx, dialogue, question, Answerer(agent, asker.project_id, asker.account_id, asker.model))
    else:
        _prepare(tx, person, dialogue, question, reply)
        shown = reply.reply.strip() or ("" if reply.cards or question.links else f"{agent.name} found no answer.")
        end(tx, question, QuestionState.ANSWERED, fit_to_show(shown, redactor, MAX_ANSWER_CHARS))


def end(tx: Tx, question: Question, state: QuestionState, answer: str | None) -> None:
    question.state, question.answer = state, answer
    _dismiss_asker(tx, question)


def _is_due(asker: Task) -> bool:
    """Someone is waiting for it, so it is not kept for a limit to pass or an account to be mended."""
    status = asker.status
    stuck = status.state is State.AWAITING_APPROVAL or Pauser.ACCOUNT in status.pausers
    stuck |= status.state is State.WAITING and status.backoffs != 1
    return consultations.is_over(asker) or (stuck and not status.turn_open)


def _dismiss_asker(tx: Tx, question: Question) -> None:
    if question.asker_id:
        consultations.close(tx, tx.get_one(Consultation, -question.asker_id))
        question.asker_id = None


def _as_told(tx: Tx, question: Question) -> str:
    """So that the agent knows what came of its cards."""
    lines = [
        f"[Card: {heading(card.action.kind, task_key(card.action.task_id), card.target)}. "
        f"{'Not confirmed' if card.state is not CardState.DONE else 'Confirmed and done'}.]"
        for card in action_cards.of_question(tx, question)
    ]
    return "\n".join((question.answer or "", *lines, *(f"[{note}]" for note in question.notes)))


def _look_up(tx: Tx, person: Person, question: Question, reply: Reply) -> None:
    """What it asked to search for, `store.title_search` has found by now."""
    question.look_ups += 1
    named = [number_in(key) or 0 for key in (reply.read or ())[:MAX_EACH]]
    read = [task.id for task in asking_facts.seen_among(tx, person, named)]
    question.read_ids = [*dict.fromkeys(read + question.read_ids)][: 2 * MAX_EACH]


def _prepare(tx: Tx, person: Person, dialogue: Dialogue, question: Question, reply: Reply) -> None:
    links = [_signpost(tx, person, pointer) for pointer in (reply.links or ())[:MAX_EACH]]
    notes, actions = list[str](), list[Action]()
    for proposal in (reply.cards or ())[:MAX_EACH]:
        if (task := _seen(tx, person, proposal.task)) is None:
            notes.append("No card was prepared for a task that does not exist or is not shared with you.")
            continue
        question.source_ids = sorted({*question.source_ids, task.id})
        try:
            action = _action(dialogue, task, proposal)
            target = action_cards.target_of(tx, person, action)
        except (Conflict, Forbidden, Invalid) as refusal:
            notes.append(f"No card was prepared for {task.key}. {refusal}")
            place = "queue" if proposal.follow_up else "app" if "app_server" in proposal.action else "task"
            links.append(_signpost(tx, person, Pointer(place=place, task=task.key, follow_up=proposal.follow_up)))
            continue
        if action not in actions:
            tx.add(ActionCard(question_id=question.id, position=len(actions), action=action, target=target))
            actions.append(action)
    question.notes, question.links = [*dict.fromkeys(notes)], [*dict.fromkeys(filter(None, links))]


def _action(dialogue: Dialogue, task: Task, proposal: Proposal) -> Action:
    if not dialogue.allow_actions:
        raise Conflict(action_cards.ACTIONS_OFF)
    if proposal.action not in set(CardKind):
        raise Invalid("Ask cannot do that.")
    kind = CardKind(proposal.action)
    if kind is CardKind.REMOVE_FOLLOW_UP:
        return Action(kind, task.id, proposal.follow_up)
    if kind is not CardKind.REPLACE_FOLLOW_UP:
        return Action(kind, task.id)
    if len(proposal.text or "") > MAX_PROMPT_CHARS:
        raise Invalid("The new text is too long.")
    return Action(kind, task.id, proposal.follow_up, proposal.text)


def _signpost(tx: Tx, person: Person, pointer: Pointer) -> Signpost | None:
    if pointer.place in signposts.SCREENS:
        return signposts.to_a_screen(pointer.place)
    if (task := _seen(tx, person, pointer.task or "")) is None:
        return None
    follow_up = tx.get(FollowUp, pointer.follow_up or "")
    if follow_up is None or follow_up.task_id != task.id:
        return signposts.in_a_task(pointer.place, task.id)
    was_sent = pointer.place == "queue" and follow_up.turn is not None
    return signposts.in_a_task("history" if was_sent else pointer.place, task.id, follow_up.id)


def _seen(tx: Tx, person: Person, key: str) -> Task | None:
    return next(iter(asking_facts.seen_among(tx, person, [number_in(key) or 0])), None)
