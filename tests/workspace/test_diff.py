import asyncio
import os
import re
import shutil
import sys

import psutil
import pytest

from activities import patches
from domain.errors import NotFound
from domain.redaction import Redactor
from tests.support.repositories import make_repository
from tests.workspace.rig import ODD_NAMES, Task, apply, contents, write


def test_each_odd_name_has_its_own_diff(task, source):
    names = [*ODD_NAMES, *([os.fsdecode(b"caf\xe9")] if sys.platform == "linux" else [])]
    write(task.clone, {name: f"{number}\n" for number, name in enumerate(names)})
    paths = task.changes()
    assert len(paths) == len(names)
    assert set(paths) >= {"日本語.txt", '"quoted"', "new\nline"}
    assert "b/日本語.txt".encode() in task.diff()
    for path in paths:
        apply(task.diff(repository="my-repo", path=path.encode().decode()), source)
    assert contents(source) == contents(task.clone)


def test_several_repositories_are_told_apart_by_name(tmp_path, source):
    task = Task(tmp_path, source, make_repository(tmp_path / "other")).create()
    before = shutil.copytree(task.workspace, tmp_path / "before")
    (task.clone / "a.txt").rename(task.clone / "z.txt")
    write(task.workspace, {"other/README.md": "changed\n", "other/image": b"\0\1", "loose": "x\n"})
    task.checkpoint()
    apply(task.diff(), before)
    assert contents(before) == contents(task.workspace)
    assert task.diff(repository="other").startswith(b"diff --git a/README.md b/README.md")
    assert task.diff(repository="").startswith(b"diff --git a/loose b/loose")
    assert b"rename from a.txt" in task.diff(repository="my-repo", path="z.txt")
    assert task.diff(path="b.txt") == b""
    with pytest.raises(NotFound, match="my-repo, other"):
        task.diff(repository="third")


def test_a_file_is_not_confused_with_the_folder_that_replaced_it(task):
    (task.clone / "b.txt").unlink()
    write(task.clone, {"b.txt/inner": "x"})
    task.checkpoint()
    assert re.findall(rb"diff --git a/(\S+)", task.diff(path="b.txt")) == [b"b.txt"]


def test_a_reader_who_leaves_ends_git(task):
    write(task.clone, {"long": "line\n" * 500_000})
    task.checkpoint()
    before = set(psutil.Process().children())

    async def peek():
        chunks = task.workspaces.diff(task.key, task.latest, task.bases)
        await anext(chunks)
        assert set(psutil.Process().children()) - before
        await chunks.aclose()

    asyncio.run(peek())
    assert set(psutil.Process().children()) <= before


def test_a_patch_is_cut_at_the_right_files_whatever_their_names_look_like(task):
    write(task.clone, {"notes": "one\n", "plan b/notes": "made-up-secret\n"})
    (task.clone / "a.txt").rename(task.clone / "plan b/a.txt")
    changed = task.changes()

    def patch():
        return task.workspaces.diff(task.key, task.latest, task.bases, binary=False)

    found, _ = asyncio.run(patches.by_file(patch(), 10_000))
    assert found.keys() == changed.keys() == {"notes", "plan b/notes", "plan b/a.txt"}
    assert asyncio.run(patches.files_gaining_secrets(patch(), Redactor(["made-up-secret"]))) == ["plan b/notes"]
