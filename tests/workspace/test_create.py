import asyncio
import os
import shutil

import pytest

from activities.workspace.mirrors import MOST_PACKS
from domain.errors import Invalid, SetupFailed
from domain.workspace import Base
from tests.support.repositories import commit, git, make_repository
from tests.workspace.rig import Task, contents, write


@pytest.mark.parametrize("branch", ["master", "trunk", "release/1.0"])
def test_starts_from_the_default_branch(tmp_path, branch):
    source = make_repository(tmp_path / "app", branch=branch)
    task = Task(tmp_path, source).create()
    assert task.bases == [Base("app", branch, git(source, "rev-parse", "HEAD"))]
    assert git(task.clone, "status", "--short", "--branch") == f"## {branch}"


def test_the_clone_stands_alone(tmp_path, source):
    git(source, "tag", "-a", "v1", "-m", "One")
    task = Task(tmp_path, source).create()
    assert all(path.stat().st_nlink == 1 for path in task.clone.rglob("*") if path.is_file())
    shutil.rmtree(tmp_path / "git")
    shutil.rmtree(source)
    git(task.clone, "fsck", "--full")
    assert git(task.clone, "describe", "origin/main") == "v1"
    assert git(task.clone, "config", "user.name") == "Stoker"


def test_a_chosen_branch_a_detached_head_and_a_worktree(tmp_path, source):
    first = git(source, "rev-parse", "HEAD")
    git(source, "worktree", "add", "-b", "side", tmp_path / "side")
    second = commit(tmp_path / "side", {"side.txt": "x"})
    git(source, "switch", "--detach")
    assert Task(tmp_path, source, branch="side").create().bases == [Base("my-repo", "side", second)]
    assert Task(tmp_path, source).create().bases == [Base("my-repo", None, first)]
    assert Task(tmp_path, tmp_path / "side").create().bases == [Base("side", "side", second)]


def test_an_empty_repository(tmp_path):
    task = Task(tmp_path, make_repository(tmp_path / "app", {}, "trunk")).create()
    assert task.bases == [Base("app", "trunk", None)]
    commit(task.clone, {"first": "1\n"})
    assert task.changes() == {"first": "added"}
    assert contents(task.restore()) == contents(task.folder)


def test_a_shallow_source(tmp_path, source):
    commit(source, {"b.txt": "newer\n"}, "Newest")
    git(tmp_path, "clone", "--depth=1", source.as_uri(), "shallow")
    task = Task(tmp_path, tmp_path / "shallow").create()
    assert git(task.clone, "log", "--format=%s") == "Newest"
    git(task.clone, "fsck")


def test_a_missing_repository_or_branch_says_what_to_do(tmp_path, source):
    for task, advice in [
        (Task(tmp_path, tmp_path / "nothing"), "top folder of a git repository"),
        (Task(tmp_path, source / "lib"), "top folder of a git repository"),
        (Task(tmp_path, source, branch="nope"), "no branch named nope.*exists: main"),
    ]:
        with pytest.raises(SetupFailed, match=advice):
            task.create()
        with pytest.raises(Invalid, match=advice):
            asyncio.run(task.workspaces.verify(task.repositories[0]))


def test_rewritten_history_breaks_no_checkpoint(tmp_path, source, task):
    write(task.clone, {"a.txt": "mine\n"})
    task.checkpoint()
    git(source, "switch", "--orphan", "fresh")
    commit(source, {})
    git(source, "branch", "-M", "main")
    for number in range(MOST_PACKS + 1):
        tip = commit(source, {"n": str(number)})
        assert Task(tmp_path, source, key="TA-2").create().bases[0].commit == tip
    assert len(list(tmp_path.glob("git/mirrors/*/objects/pack/*.pack"))) < MOST_PACKS
    shutil.rmtree(source)
    assert contents(task.restore()) == contents(task.folder)


def test_the_mounted_folders_are_never_replaced(task):
    before = {path: path.stat().st_ino for path in task.folder.iterdir()}
    task.create().checkpoint()
    task.restore(task.folder)
    assert {path: path.stat().st_ino for path in task.folder.iterdir()} == before


def test_files_belong_to_the_owner_of_the_workspace(tmp_path, source):
    task = Task(tmp_path, source)
    owner = os.getuid() or 1000
    os.chown(task.workspace, owner, -1)
    task.create()
    assert {path.lstat().st_uid for path in task.workspace.rglob("*")} == {owner}
    write(task.clone, {"new": "x"})
    assert task.changes() == {"new": "added"}
    task.restore(task.folder)
    assert {path.lstat().st_uid for path in task.workspace.rglob("*")} == {owner}
