"""Workspaces that start from other tasks' work, and how they land."""

import asyncio
import shutil
from itertools import count, permutations

import pytest

from activities.workspace import catch_up, destinations
from activities.workspace.jobs import in_thread
from activities.workspace.landing import MergeConflict
from domain.errors import Conflict, SetupFailed
from domain.projects import LandingMode
from tests.support.repositories import commit, git, make_repository
from tests.workspace.rig import Task, contents, write

BRANCH = LandingMode.BRANCH


@pytest.fixture(autouse=True)
def identity(home):
    write(home, {".gitconfig": "[user]\nname = The User\nemail = user@example.com\n"})


@pytest.fixture
def work(tmp_path, source):
    numbers = count(1)

    def work(files, *after, urls=(source,)):
        task = Task(tmp_path, *urls, key=f"TA-{next(numbers)}", after=after).create()
        write(task.clone or task.workspace, files)
        return task

    return work


def delete(task):
    asyncio.run(task.workspaces.remove(task.key))
    shutil.rmtree(task.folder)


def subjects(source, branch="main"):
    return git(source, "log", "--reverse", "--no-merges", "--format=%s", branch).split("\n")[1:]


def resolve(task, mode=LandingMode.AUTO):
    before, repositories = task.checkpoint().id, {each.name: each for each in task.repositories}

    def move():
        after = catch_up.merge(task.workspaces, task.key, before, task.bases, repositories, {}, mode)
        mirrors = task.workspaces.mirrors(task.repositories, {})
        catch_up.update_folder(task.workspaces.store(task.key), task.folder, before, after, mirrors)
        return after

    after = asyncio.run(in_thread(move))
    task.bases, task.latest = after.bases, after.checkpoint
    return after.conflicts


@pytest.mark.parametrize("landed", range(4))
def test_a_diamond_starts_from_all_the_work_and_lands_each_part_once(work, source, landed):
    a = work({"list": "a\n"})
    b, c = work({"list": "a\nb\n"}, a), work({"c": "c\n"}, a)
    for each in (a, b, c)[:landed]:
        each.land(each.key)
    commit(source, {"b.txt": "moved on\n"}, "User")

    d = work({"list": "a\nb\nd\n"}, b, c)
    for each in (a, b, c):
        delete(each)

    assert d.changes() == {"list": "modified"}
    assert d.diff().endswith(b" a\n b\n+d\n")
    assert git(d.clone, "status", "--porcelain") == "M list"
    assert [(d.clone / name).read_text() for name in ("c", "b.txt")] == ["c\n", "moved on\n"]
    restored = d.restore() / "workspace" / d.clone.name
    assert contents(restored) == contents(d.clone)
    git(restored, "fsck", "--full")
    assert d.land(d.key) == d.land(d.key)
    assert contents(source) == contents(d.clone)
    assert [each for each in subjects(source) if each != "User"] == ["TA-1", "TA-2", "TA-3", "TA-4"]
    git(source, "fsck", "--full")


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_every_order_of_landing_gives_the_same_tree(work, source, order):
    a = work({"list": "a\n"})
    tasks = [a, work({"list": "changed\n"}, a), work({"c": "c\n"}, a)]
    for number in order:
        tasks[number].land(tasks[number].key)
    assert sorted(subjects(source)) == ["TA-1", "TA-2", "TA-3"]
    assert [(source / name).read_text() for name in ("list", "c")] == ["changed\n", "c\n"]


def test_an_empty_repository_can_be_stacked_on(work, tmp_path):
    empty = make_repository(tmp_path / "empty", {})
    b = work({"b": "b"}, work({"a": "a"}, urls=[empty]), urls=[empty])
    assert b.changes() == {"b": "added"}
    b.land()
    assert git(empty, "ls-files").split() == ["a", "b"]


def test_only_the_unlanded_part_of_a_prerequisite_is_added(work, source):
    a = work({"first": "1\n"})
    a.land()
    commit(source, {"first": "the user's\n"})
    write(a.clone, {"second": "2\n"})
    b = work({}, a)
    assert [(b.clone / name).read_text() for name in ("first", "second")] == ["the user's\n", "2\n"]


@pytest.mark.parametrize("loose", [False, True])
def test_prerequisites_that_conflict_are_named_with_their_files(work, source, loose):
    urls = [] if loose else [source]
    a, b = (work({"same": text}, urls=urls) for text in "ab")
    with pytest.raises(SetupFailed, match=r"TA-2 conflicts with that of TA-1.*same\."):
        work({}, a, b, urls=urls)


def test_loose_files_are_inherited_through_a_diamond(work):
    a = work({"list": "a\n", "gone": "x"}, urls=[])
    b, c = work({"list": "b\n"}, a, urls=[]), work({"c": "c\n"}, a, urls=[])
    (c.workspace / "gone").unlink()
    d = work({"c": "d\n"}, b, c, urls=[])
    for each in (a, b, c):
        delete(each)
    assert d.changes() == {"c": "modified"}
    assert contents(d.restore() / "workspace") == {"list": (b"b\n", False), "c": (b"d\n", False)}


def test_a_branch_is_built_on_its_prerequisites_very_commits(work, source):
    a, b = work({"a": "a\n"}), work({"b": "b\n"})
    c = work({"a": "c\n"}, a, b)
    landed = [each.land(each.key, mode=BRANCH) for each in (a, b, c)]
    assert subjects(source) == []
    assert sorted(subjects(source, "stoker/TA-3")) == ["TA-1", "TA-2", "TA-3"]
    assert {each.commit for each in landed} <= set(git(source, "rev-list", "stoker/TA-3").split())


def test_a_prerequisite_that_was_squashed_and_then_edited_does_not_come_back(work, source):
    a = work({"a": "a\n"})
    early = work({"early": "x"}, a)
    a.land(mode=BRANCH)
    git(source, "merge", "--squash", "stoker/TA-1")
    commit(source, {}, "Squashed")
    commit(source, {"a": "edited\n"}, "Edited")
    assert (work({}, a).clone / "a").read_text() == "edited\n"
    early.land("Early", mode=BRANCH)
    assert subjects(source, "stoker/TA-2") == ["Squashed", "Edited", "Early"]


def test_a_crash_after_delivery_lands_no_prerequisite_again(work, source, monkeypatch):
    a = work({"list": "a\n"})
    b, c = work({"list": "b\n"}, a), work({"c": "c\n"}, a)
    deliver = destinations.fast_forward
    with monkeypatch.context() as patch:
        patch.setattr(destinations, "fast_forward", lambda *arguments: (deliver(*arguments), 1 / 0))
        with pytest.raises(ZeroDivisionError):
            b.land(b.key)
    c.land(c.key)
    b.land(b.key)
    assert subjects(source) == ["TA-1", "TA-2", "TA-3"]


def test_a_push_that_outlives_a_crash_is_the_same_as_the_next_attempt(work, monkeypatch):
    task, attempts, clock = work({"new": "x"}), [], count(2_000_000_000, 100)
    monkeypatch.setattr("activities.workspace.landing.time", lambda: next(clock))
    with monkeypatch.context() as patch:
        patch.setattr(destinations, "fast_forward", lambda *arguments: (attempts.append(arguments[-1]), 1 / 0))
        with pytest.raises(ZeroDivisionError):
            task.land()
    assert [task.land().commit] == attempts


def test_catching_up_keeps_the_work_and_ignored_files_and_marks_the_conflict(work, source):
    task = work({"a.txt": "task\n", "new": "mine", "build/out": "built", "image": b"\0task"})
    tip = commit(source, {"a.txt": "user\n", "b.txt": None, "lib/d.txt": "dee\n", "image": b"\0user"})

    assert resolve(task) == ["my-repo/a.txt", "my-repo/image"]

    assert (task.clone / "a.txt").read_text() == "<<<<<<< this-task\ntask\n=======\nuser\n>>>>>>> newer-work\n"
    assert task.changes() == {"a.txt": "modified", "new": "added", "image": "modified"}
    assert (git(task.clone, "rev-parse", "HEAD"), (task.clone / "build/out").read_text()) == (tip, "built")
    with pytest.raises(Conflict, match=r"markers remain in: a\.txt"):
        task.land()
    write(task.clone, {"a.txt": "both\n"})
    task.land()
    assert contents(source) | {"build/out": (b"built", False)} == contents(task.clone)


def test_a_conflict_in_a_deleted_prerequisites_work_can_be_resolved_too(work, source):
    a = work({"a.txt": "prerequisite\n"})
    b = work({"new": "mine"}, a)
    delete(a)
    commit(source, {"a.txt": "user\n"})
    with pytest.raises(MergeConflict):
        b.land()
    assert resolve(b) == ["my-repo/a.txt"]
    write(b.clone, {"a.txt": "both\n"})
    b.land()
    assert contents(source) == contents(b.clone)


def test_a_conflict_on_the_tasks_own_branch_can_be_resolved(work, source):
    task = work({"a.txt": "first\n"})
    task.land(mode=BRANCH)
    git(source, "switch", "stoker/TA-1")
    commit(source, {"a.txt": "reviewer\n"})
    write(task.clone, {"a.txt": "second\n"})
    with pytest.raises(MergeConflict):
        task.land(mode=BRANCH)
    resolve(task, BRANCH)
    write(task.clone, {"a.txt": "both\n"})
    task.land(mode=BRANCH)
    assert subjects(source, "stoker/TA-1") == ["Do the work", "Change", "Do the work"]
    assert (source / "a.txt").read_text() == "both\n"
