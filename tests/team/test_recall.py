"""What an agent is told from a memory too large to rank whole."""

import pytest

from domain.memory import MAX_RANKED, MemoryKind, rarest
from store import memory, tasks
from store.tables import Memory
from tests.team.personal import in_store


@pytest.mark.parametrize(
    ("entries_with", "taken"),
    [
        ({"test": 400, "none": 0, "till": 3, "flaky": 200}, ["till", "flaky"]),
        ({"none": 0, "fix": MAX_RANKED + 1, "test": MAX_RANKED + 1}, ["fix"]),
        ({"none": 0}, []),
    ],
)
def test_the_rarest_words_are_taken(entries_with, taken):
    assert rarest(entries_with) == taken


def test_an_old_entry_is_found_by_its_rare_word_among_many_with_the_common_ones(shared_service):
    key = shared_service.task(shared_service.project())["key"]

    def recall(tx):
        task = tasks.get(tx, key)
        texts = ["The till rounds halves up.", *(f"Fix test {number}." for number in range(MAX_RANKED + 1))]
        tx.add_all(Memory(project_id=task.project_id, kind=MemoryKind.REVIEW, text=t, created_at=tx.now) for t in texts)
        return memory.recall(tx, task, "Fix the test of the tills"), memory.recall(tx, task, "Fix the test")

    by_rare_word, by_common_words = in_store(shared_service, recall)
    assert by_rare_word.splitlines()[1:] == ["- Review: The till rounds halves up."]
    assert by_common_words.count("Fix test") == 10


def test_words_that_no_entry_has_cost_nothing_for_each_entry(shared_service, pytestconfig):
    if pytestconfig.getoption("postgres"):
        pytest.skip("It counts SQLite's instructions.")
    key, instructions = shared_service.task(shared_service.project())["key"], []

    def recall(tx):
        task = tasks.get(tx, key)
        fields = {"project_id": task.project_id, "kind": MemoryKind.REVIEW, "created_at": tx.now}
        tx.add_all(Memory(text=f"Fix test {number}.", **fields) for number in range(MAX_RANKED + 1))
        tx.flush()
        sqlite = tx.connection().connection.driver_connection
        sqlite.set_progress_handler(lambda: instructions.append(100), 100)
        memory.recall(tx, task, " ".join(f"unheard{letter}" for letter in "abcdefghijklmnopqrst"))
        sqlite.set_progress_handler(None, 0)

    in_store(shared_service, recall)
    assert sum(instructions) < 40 * MAX_RANKED
