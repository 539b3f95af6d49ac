"""What lands when part of a task's work is on the branch already."""

import pytest

from tests.core.test_landing import land
from tests.reshaping.shaping import Workshop
from tests.support.repositories import commit, git


@pytest.fixture
def shop(shared_service, tmp_path):
    shop = Workshop(shared_service, tmp_path)
    git(shop.repository, "config", "user.name", "Maintainer")
    git(shop.repository, "config", "user.email", "maintainer@example.com")
    return shop


def landed(shop, key):
    """The repository's files afterwards."""
    landing = land(shop.service, key)["landing"]
    assert landing["state"] == "landed", landing["reason"]
    return {path.stem: path.read_text().strip() for path in shop.repository.glob("*.txt")}


def test_a_fork_lands_its_changes_to_work_that_has_landed(shop):
    key = shop.finished("echo 1 > a.txt; echo 1 > b.txt", "echo 1 > c.txt")
    assert landed(shop, key) == {"a": "1", "b": "1", "c": "1"}
    at_end, earlier = shop.post(key, "fork")["key"], shop.post(key, "fork", turn=0)["key"]
    shop.turn(at_end, "rm a.txt")
    shop.turn(earlier, "echo 2 > b.txt")

    assert landed(shop, at_end) == {"b": "1", "c": "1"}
    assert landed(shop, earlier) == {"b": "2", "c": "1"}


def test_landing_takes_back_what_was_rewound_past_an_update_and_a_fork_brings_it_again(shop):
    key = shop.finished("echo 1 > a.txt", "echo 1 > b.txt")
    commit(shop.repository, {"newer.txt": "1"})
    shop.post(key, "update")
    shop.service.wait_for(key, state="completed", turns=3)
    assert landed(shop, key) == {"a": "1", "b": "1", "newer": "1"}

    shop.post(key, "rewind", turn=0, files=True)
    assert landed(shop, key) == {"a": "1", "newer": "1"}

    fork = shop.post(key, "fork", turn=1)["key"]
    shop.turn(fork, "echo 1 > c.txt")
    assert landed(shop, fork) == {"a": "1", "b": "1", "c": "1", "newer": "1"}


def test_a_dependant_gets_the_work_that_an_undo_or_a_fork_has_changed_since_a_landing(shop):
    key = shop.finished("echo 1 > a.txt", "echo 1 > b.txt")
    shop.post(key, "rewind", turn=0, files=True)
    assert landed(shop, key) == {"a": "1"}
    shop.post(key, "rewind/undo")
    assert shop.files(shop.finished("true", depends_on=[key])) == {"a.txt": "1\n", "b.txt": "1\n"}

    fork = shop.post(key, "fork")["key"]
    shop.turn(fork, "rm a.txt")
    shop.service.call("PATCH", f"/tasks/{fork}", json={"column": "done"})
    assert shop.files(shop.finished("true", depends_on=[fork])) == {"b.txt": "1\n"}
