import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from activities.blobs import lease
from activities.workspace.jobs import in_thread
from activities.workspace.ledger import Entry
from domain.errors import BucketUnavailable, Conflict
from domain.projects import LandingMode
from store.bucket import Versioned
from tests.support.repositories import commit, git
from tests.workspace.rig import write


def subjects(repository, branch="main"):
    return git(repository, "log", "--format=%s", branch).split("\n")


def test_each_machine_lands_only_what_no_other_has(machines, source):
    task = machines.task("a", source).create()
    write(task.clone, {"a.txt": "first\n"})
    landed = task.land("First")
    commit(source, {"a.txt": "a person's\n"}, "Edit")
    there = machines.moved("b", task)

    assert there.land("Again") == landed
    write(there.clone, {"new": "second\n"})
    there.land("Second")

    assert (subjects(source), (source / "a.txt").read_text()) == (["Second", "Edit", "First", "Start"], "a person's\n")


def test_machines_that_land_at_once_take_turns(machines, source):
    tasks = [machines.task(f"m{number}", source, key=f"TA-{number}").create() for number in range(3)]
    for task in tasks:
        write(task.clone, {task.key: "work"})
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda task: task.land(task.key), tasks))
    assert sorted(subjects(source)) == ["Start", "TA-0", "TA-1", "TA-2"]


@pytest.mark.parametrize("mode", [LandingMode.AUTO, LandingMode.BRANCH])
@pytest.mark.parametrize("frozen_at", [2, 3])
def test_a_machine_that_wakes_in_mid_landing_lands_nothing_twice(machines, source, mode, frozen_at):
    task = machines.task("a", source).create()
    write(task.clone, {"a.txt": "work\n"})
    task.checkpoint()
    other, own = machines.moved("b", task), []

    def before(key):
        """It freezes before it notes its attempt, or before it notes the outcome."""
        if key.startswith("landings/") and key == (own or [key])[0]:
            own.append(key)
            if len(own) == frozen_at:
                (held,) = machines.bucket.sizes("leases")
                machines.bucket.delete([held])
                other.land("Work", mode=mode)

    task.bucket.before = before
    with suppress(BucketUnavailable, Conflict):
        task.land("Work", mode=mode)
    assert len(own) >= frozen_at
    write(task.clone, {"a.txt": "more\n"})

    branch = task.land("More", mode=mode).branch

    assert subjects(source, branch) == ["More", "Work", "Start"]


def test_the_lease_of_a_dead_machine_lapses(machines, source, monkeypatch):
    monkeypatch.setattr(lease, "LAPSE_SECONDS", 0.3)
    task = machines.task("a", source).create()
    key = f"leases/{task.workspaces.mirror(task.repositories[0], None).folder.name}"
    machines.bucket.replace(f"{key}/dead-machine", Versioned(), "its last renewal")
    write(task.clone, {"a.txt": "work\n"})

    assert task.land().commit
    assert task.bucket.requests.count(key) > 2
    assert machines.bucket.sizes("leases") == {}


def test_of_machines_that_ask_for_a_lease_together_one_holds_it(machines, tmp_path):
    together, steps = threading.Barrier(4), []

    def hold(machine):
        for _ in range(3):
            together.wait(60)
            with lease.leased(machines.bucket, "leases/code", tmp_path / machine):
                steps.append("in")
                machines.bucket.has("anything")
                steps.append("out")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda machine: asyncio.run(in_thread(lambda: hold(machine))), "abcd"))
    assert steps == ["in", "out"] * 12


def test_an_attempt_counts_even_if_another_machine_has_noted_its_own_since(machines, source):
    commits = [commit(source, {"a.txt": text}) for text in ("pushed late", "never pushed")]
    task = machines.task("a", source).create()
    attempts = [Entry(None, "tree", each, ()) for each in commits]
    for machine, attempt in zip("ab", attempts, strict=True):
        ledger = machines.task(machine).workspaces.ledger(task.repositories[0])
        ledger.save(task.key, "main", None, attempt)

    assert asyncio.run(in_thread(lambda: ledger.landed(task.store, task.key, "main", commits[0]))) == attempts[0]
