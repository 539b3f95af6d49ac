"""Ask's search of titles. One that finds little reads every task, so it is done where it holds up no writer."""

from domain import asking
from domain.asking import MAX_EACH, MAX_LOOK_UPS
from domain.limits import MAX_TITLE_CHARS
from store import access, answering, asking_facts, consultations
from store.database import Database, Tx
from store.tables import Task


async def run_ahead(database: Database, task_id: int) -> None:
    """Call before a hidden task's turn is closed, which puts the question again with what was found. Safe to repeat."""
    if found := await database.read(_search, task_id):
        await database.write(_keep, task_id, found)


def _search(tx: Tx, task_id: int) -> list[int]:
    question = answering.question_put_by(tx, task_id)
    if question is None or question.look_ups >= MAX_LOOK_UPS:
        return []
    asker = tx.get_one(Task, task_id)
    person, reply = access.person(tx, asker.owner_id), asking.reply_in(consultations.last_reply(tx, asker) or "")
    wanted = (reply.search or ())[:MAX_EACH]
    return [each for words in wanted for each in asking_facts.newest(tx, person, words[:MAX_TITLE_CHARS])]


def _keep(tx: Tx, task_id: int, found: list[int]) -> None:
    if question := answering.question_put_by(tx, task_id):
        question.found_ids = [*dict.fromkeys(question.found_ids + found)]
