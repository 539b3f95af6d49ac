import pytest

from activities.workspace import destinations
from activities.workspace.landing import Landed, MergeConflict
from domain.errors import Conflict
from tests.support.repositories import commit, git, make_repository
from tests.workspace.http_remote import TOKEN
from tests.workspace.rig import Task, contents, write


@pytest.fixture(autouse=True)
def identity(home):
    write(home, {".gitconfig": "[user]\nname = The User\nemail = user@example.com\n[merge]\nautoStash = true\n"})


def state(repository):
    return (
        contents(repository),
        git(repository, "status", "--porcelain=2", "--branch"),
        git(repository, "stash", "list"),
    )


@pytest.mark.parametrize("branch", ["master", "trunk"])
@pytest.mark.parametrize("files", [None, {}], ids=["with history", "empty"])
def test_lands_once_as_the_user(tmp_path, branch, files):
    source = make_repository(tmp_path / "app", files, branch)
    task = Task(tmp_path, source).create()
    write(task.clone, {"new": "x"})
    assert task.land() == task.land() == Landed(branch, git(source, "rev-parse", branch))
    assert git(source, "log", "-1", "--format=%an %ce %s") == "The User user@example.com Do the work"
    assert contents(source) == contents(task.clone)
    git(source, "fsck", "--full")


def test_no_change_makes_no_commit(task):
    assert task.land() == Landed("main", None)


def test_uncommitted_work_keeps_its_bytes(task, source):
    commit(source, {"a.txt": "ONE\ntwo\nthree\n"})
    write(source, {"b.txt": "staged\n"})
    git(source, "add", "b.txt")
    write(source, {"b.txt": "and unstaged\n", "untracked": "u"})
    before, status = contents(source), git(source, "status", "--porcelain=2")
    write(task.clone, {"a.txt": "one\ntwo\nTHREE\n"})
    task.land()
    assert contents(source) == before | {"a.txt": (b"ONE\ntwo\nTHREE\n", False)}
    assert git(source, "status", "--porcelain=2") == status


@pytest.mark.parametrize("name", ["a.txt", "b.txt", "lib/c.txt", "untracked", "ignored.log"])
def test_uncommitted_work_in_the_way_refuses(task, source, name):
    write(source, dict.fromkeys(["a.txt", "b.txt", "untracked", "ignored.log"], "the user's"))
    git(source, "add", "a.txt")
    (source / "lib/c.txt").unlink()
    before = state(source)
    write(task.clone, {name: "the agent's"})
    git(task.clone, "add", "--force", name)
    with pytest.raises(Conflict, match=name):
        task.land()
    assert state(source) == before


def test_a_conflict_names_its_files_and_blocks_no_other_task(tmp_path, task, source):
    other = Task(tmp_path, source, key="TA-2").create()
    commit(source, {"b.txt": "the user's\n"})
    before = state(source)
    write(task.clone, {"b.txt": "the agent's\n", "fine": "x"})
    with pytest.raises(MergeConflict) as refusal:
        task.land()
    assert refusal.value.paths == ["b.txt"]
    assert state(source) == before
    write(other.clone, {"other": "x"})
    assert other.land().commit == git(source, "rev-parse", "HEAD")


@pytest.mark.parametrize("crash", [False, True])
def test_landing_again_lands_only_the_new_part(task, source, monkeypatch, crash):
    write(task.clone, {"b.txt": "first\n"})
    if crash:
        real = destinations.fast_forward
        with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
            patched.setattr(destinations, "fast_forward", lambda *arguments: (real(*arguments), 1 / 0))
            task.land()
    else:
        task.land()
    commit(source, {"b.txt": "the user's later edit\n"})
    write(task.clone, {"second": "x"})
    task.land()
    assert git(source, "show", "--name-only", "--format=") == "second"
    assert git(source, "rev-list", "--count", "HEAD") == "4"


def test_the_branch_may_be_checked_out_elsewhere_or_nowhere(tmp_path, task, source):
    git(source, "switch", "-c", "side")
    before = state(source)
    write(task.clone, {"first": "1"})
    assert task.land().commit == git(source, "rev-parse", "main")
    git(source, "worktree", "add", tmp_path / "linked", "main")
    write(task.clone, {"second": "2"})
    task.land()
    assert contents(tmp_path / "linked") == contents(task.clone)
    assert state(source) == before


def test_keeps_submodule_pointers_in_a_shallow_repository(tmp_path, source):
    git(source, "-c", "protocol.file.allow=always", "submodule", "add", make_repository(tmp_path / "dep"), "dep")
    commit(source, {})
    git(tmp_path, "clone", "--depth=1", source.as_uri(), "shallow")
    task = Task(tmp_path, tmp_path / "shallow").create()
    write(task.clone, {"new": "x"})
    task.land()
    assert git(tmp_path / "shallow", "diff", "--name-only", "origin/main", "main") == "new"


def test_refusals_say_what_to_set(tmp_path, task, source, home):
    (home / ".gitconfig").unlink()
    write(task.clone, {"new": "x"})
    with pytest.raises(Conflict, match=r"user\.email"):
        task.land()
    git(source, "switch", "--detach")
    with pytest.raises(Conflict, match="Set the repository's branch"):
        task.create().land()


def test_a_remote_repository_gets_a_branch(tmp_path, remote):
    task = Task(tmp_path, remote.address).create(TOKEN)
    write(task.clone, {"first": "1"})
    first = task.land("First", TOKEN)
    assert first == task.land("Again", TOKEN) == Landed("stoker/TA-1", git(remote.folder, "rev-parse", "stoker/TA-1"))
    write(task.clone, {"second": "2"})
    task.land("Second", TOKEN)
    assert git(remote.folder, "log", "--format=%s", "main..stoker/TA-1") == "Second\nFirst"


def test_a_strangers_branch_is_left_alone(tmp_path, remote):
    git(remote.folder, "branch", "stoker/TA-1")
    task = Task(tmp_path, remote.address).create(TOKEN)
    write(task.clone, {"new": "x"})
    with pytest.raises(Conflict, match="already has a branch"):
        task.land(token=TOKEN)
