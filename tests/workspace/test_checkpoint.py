import asyncio
import os
import random
import shutil
import subprocess
from dataclasses import replace

import pytest

from activities.workspace.jobs import in_thread
from activities.workspace.store import PACK_EVERY
from activities.workspace.untrusted import LARGEST_FILE
from domain.errors import NotFound
from domain.workspace import Change
from tests.support.repositories import commit, git, make_repository
from tests.workspace.rig import Task, contents, write


def test_lists_changes_against_the_base_whatever_the_agent_committed(task):
    git(task.clone, "switch", "-c", "elsewhere")
    commit(task.clone, {"a.txt": "one\n2\nthree\nfour\n", "b.txt": None})
    (task.clone / "lib/c.txt").rename(task.clone / "lib/d.txt")
    write(task.folder, {"workspace/my-repo/image": b"\0\1", "workspace/notes": "n\n", "task-output/summary.md": "s"})
    assert task.checkpoint().changes == [
        Change("my-repo", "a.txt", "modified", 2, 1),
        Change("my-repo", "b.txt", "deleted", 0, 1),
        Change("my-repo", "image", "added", None, None),
        Change("my-repo", "lib/d.txt", "renamed", 0, 0, "lib/c.txt"),
        Change("", "notes", "added", 1, 0),
    ]


def test_the_id_changes_only_with_the_files(task):
    first = task.checkpoint().id
    os.utime(task.clone / "a.txt")
    assert task.checkpoint().id == first
    write(task.folder, {"transcript/log": "said"})
    assert task.checkpoint().id != first


def test_an_edit_that_keeps_size_and_time_is_seen(task):
    before = (task.clone / "b.txt").stat()
    write(task.clone, {"b.txt": "BEE\n"})
    os.utime(task.clone / "b.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert task.changes() == {"b.txt": "modified"}


def test_an_empty_task_starts_no_process(tmp_path, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    assert Task(tmp_path).create().checkpoint().id is None


def test_ignore_rules(tmp_path, source, home):
    write(source, {"build/kept": "1", "old.log": "1"})
    git(source, "add", "--force", ".")
    commit(source, {})
    write(home, {".gitconfig": "[core]\nexcludesFile = ~/all\n", "all": "*", ".config/git/ignore": "*"})
    task = Task(tmp_path, source).create()
    write(task.clone, dict.fromkeys(["build/kept", "build/out", "build/in/forced", "old.log", "new.log"], "2"))
    write(task.clone, {"sub/.gitignore": "!yes.log\n", "sub/yes.log": "3", "sub/build": "4", "x/build/y": "5"})
    git(task.clone, "add", "--force", "build/in/forced")
    write(task.workspace, {".gitignore": "*\n", "loose": ""})
    outside = {f"{mount}/{name}": "*" for mount in ("task-output", "transcript") for name in (".gitignore", "a.log")}
    write(task.folder, outside)
    expected = {"build/kept", "build/in/forced", "old.log", "sub/.gitignore", "sub/yes.log", "sub/build"}
    assert task.changes().keys() == expected
    task.restore(task.folder)
    assert contents(task.folder).keys() >= outside.keys()
    assert task.changes().keys() == expected


def test_line_endings_give_no_phantom_changes(tmp_path):
    source = make_repository(tmp_path / "app", {"old.txt": "a\r\nb\r\n", "old.auto": "a\r\nb\r\n", "run.bat": "a\nb\n"})
    write(source, {".gitattributes": "*.txt text\n*.auto text=auto\n*.bat text eol=crlf\n"})
    git(source, "add", ".gitattributes")
    git(source, "commit", "-m", "Add attributes")
    task = Task(tmp_path, source).create()
    for path in task.clone.iterdir():
        os.utime(path)
    assert task.changes() == {}
    write(task.clone, {"old.auto": "a\r\nb\r\nc\r\n", "run.bat": "a\r\nb\r\nc\r\n"})
    assert [(change.additions, change.deletions) for change in task.checkpoint().changes] == [(1, 0), (1, 0)]
    assert contents(task.restore()) == contents(task.folder)


def test_attributes_never_alter_output_or_lose_a_file(task):
    write(task.folder / "transcript", {".gitattributes": "* text eol=crlf ident\n", "log": "a\r\n$Id$\n"})
    write(task.clone, {".gitattributes": "*.ps1 working-tree-encoding=UTF-16\n", "plain.ps1": "odd"})
    assert "plain.ps1" in task.changes()
    assert contents(task.restore() / "transcript") == contents(task.folder / "transcript")


def test_nested_repositories_are_plain_files(task):
    make_repository(task.clone / "vendor")
    make_repository(task.workspace / "tool")
    assert task.changes() == {"vendor/README.md": "added", "tool/README.md": "added"}


def test_nothing_of_the_agents_is_run(task, tmp_path):
    script = task.clone / ".git/hooks/post-index-change"
    write(script.parent, {script.name: f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    script.chmod(0o755)
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external"):
        git(task.clone, "config", key, script)
    write(task.clone, {".gitattributes": "* filter=x diff=x\n", "a.txt": "new\n", "x.log": ""})
    task.checkpoint()
    assert b"+new" in task.diff()
    task.restore(task.folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("place", ["workspace/my-repo", "workspace/my-repo/lib", "task-output"])
def test_no_link_is_followed(task, tmp_path, place):
    write(tmp_path / "private", {"c.txt": "private"})
    shutil.rmtree(task.folder / place)
    (task.folder / place).symlink_to(tmp_path / "private")
    task.checkpoint()
    assert (b"private", False) not in contents(task.restore()).values()


def test_work_outlives_a_deleted_repository_folder(task):
    write(task.clone, {"new": "x"})
    task.checkpoint()
    shutil.rmtree(task.clone)
    assert task.changes() == {"new": "added"}
    assert "workspace/my-repo" in task.warnings[0]


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda path: write(path, {"index": "junk", "config": "[", "HEAD": ""})]
)
def test_a_damaged_git_directory_does_not_matter(task, damage):
    damage(task.clone / ".git")
    write(task.clone, {"new": "x", "x.log": ""})
    assert task.changes() == {"new": "added"}


def test_what_cannot_be_kept_is_named(task):
    for name in ("pipe", "lib/.gitignore", "lib/.gitattributes"):
        os.mkfifo(task.clone / name)
    os.truncate(task.clone / "a.txt", LARGEST_FILE + 1)
    write(task.clone, {"git~1/config": "", "d/" * 150 + "deep": "", "lib/fine": "x"})
    assert task.changes() == {"lib/fine": "added"}
    for name in ("pipe", "a.txt", "git~1", "d/d/d"):
        assert name in " ".join(task.warnings)


def test_an_unreadable_file_is_never_taken_for_deleted(task):
    for name in ("a.txt", "lib"):
        (task.clone / name).chmod(0)
    assert task.changes() == {}
    (task.clone / "lib").chmod(0o755)


def test_simultaneous_checkpoints_agree(task):
    write(task.clone, {"new": "x"})

    async def several():
        return await asyncio.gather(
            *(task.workspaces.checkpoint(task.key, task.folder, task.bases, None) for _ in "1234")
        )

    assert len({checkpoint.id for checkpoint in asyncio.run(several())}) == 1


def test_a_growing_transcript_is_stored_as_deltas(tmp_path):
    task, said = Task(tmp_path), random.Random(0).randbytes(100_000)
    for turn in range(PACK_EVERY):
        write(task.folder, {"transcript/log": said + b"more" * turn})
        task.checkpoint()
    assert sum(path.stat().st_size for path in (tmp_path / "git").rglob("*") if path.is_file()) < 2 * len(said)
    assert contents(task.restore()) == contents(task.folder)


def test_a_removed_task_has_no_checkpoints(task):
    task.checkpoint()
    for _ in range(2):
        asyncio.run(task.workspaces.remove(task.key))
    with pytest.raises(NotFound):
        task.restore()


def test_a_git_that_is_slow_to_read_still_gets_all_its_input(task):
    store = task.workspaces.store(task.key)
    slow = replace(store.git.with_settings({"alias.count": "!sleep 1.2; wc -c"}), stall_seconds=10)

    assert asyncio.run(in_thread(lambda: slow.text("count", stdin=bytes(1_000_000)))) == "1000000"
