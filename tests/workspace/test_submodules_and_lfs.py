import asyncio
import shutil
import subprocess
from contextlib import closing

import pytest

from activities.workspace import catch_up, switch
from activities.workspace.jobs import in_thread
from domain.projects import LandingMode
from tests.support.repositories import commit, git, make_repository, repository_with_identity
from tests.workspace.http_remote import TOKEN
from tests.workspace.lfs_remote import LfsHandler, LfsRemote
from tests.workspace.rig import Task, write

PICTURE, NEWER = b"\x89PNG\0" + bytes(range(256)) * 40, b"\x89PNG\0newer" * 300


def add_submodule(repository, url, path):
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", str(url), path)
    commit(repository, {})


def test_nested_submodules_are_filled_in_and_only_edits_in_them_are_warned_of(tmp_path, source):
    library = make_repository(tmp_path / "library", {"lib.txt": "pinned\n", ".gitignore": "*.o\n"})
    add_submodule(library, make_repository(tmp_path / "inner"), "inner")
    add_submodule(source, library, "deps/library")
    unrelated = commit(library, {"lib.txt": "newer\n"})
    git(tmp_path, "clone", source, "uninitialised")

    task = Task(tmp_path, tmp_path / "uninitialised").create()

    inside = task.clone / "deps/library"
    assert task.warnings == []
    assert ((inside / "lib.txt").read_text(), (inside / "inner/README.md").read_text()) == ("pinned\n", "# Example\n")
    assert git(task.clone, "status", "--short") == ""
    assert git(task.clone, "submodule", "status", "--recursive").count("\n ") == 1
    assert unrelated not in git(inside, "cat-file", "--batch-all-objects", "--batch-check")
    write(inside, {"built.o": ""})
    assert (task.changes(), task.warnings) == ({}, [])
    write(inside, {"inner/README.md": "edited\n"})
    assert task.changes() == {}
    assert "changes inside a submodule): workspace/uninitialised/deps/library/inner." in task.warnings[0]
    shutil.rmtree(task.clone / "deps")
    assert (task.changes(), task.warnings) == ({}, [])
    for gone in ("library", "inner", "git/mirrors"):
        shutil.rmtree(tmp_path / gone)
    assert (task.restore() / "workspace/uninitialised/deps/library/inner/README.md").read_text() == "# Example\n"


def test_a_submodule_can_be_removed_or_replaced_by_files_and_a_new_one_is_warned_of(tmp_path):
    source, library = repository_with_identity(tmp_path / "app"), make_repository(tmp_path / "library")
    for path in ("removed", "vendored", "kept"):
        add_submodule(source, library, path)
    task = Task(tmp_path, source).create()

    before = task.checkpoint().id
    git(task.clone, "rm", "removed", "vendored")
    write(task.clone, {"vendored/own.txt": "ours\n"})

    changes = {".gitmodules": "modified", "removed": "deleted", "vendored": "deleted", "vendored/own.txt": "added"}
    assert (task.changes(), task.warnings) == (changes, [])
    task.restore(task.folder, before)
    switch.intend(task.folder, task.latest, switch.Switch(before, task.bases, task.bases, {}))
    assert task.changes() == changes, "A rewind to here takes the submodules' files away too."
    task.land()
    git(tmp_path, "-c", "protocol.file.allow=always", "clone", "--recurse-submodules", source, "landed")
    assert git(tmp_path / "landed", "submodule", "status").split()[1::3] == ["kept"]

    git(task.clone, "add", "--all")
    add_submodule(task.clone, library, "new")
    assert task.changes() == changes | {"new/README.md": "added"}
    assert (
        [each for each in task.warnings if "a new submodule" in each and each.endswith("/new.")] == task.warnings != []
    )


def test_a_remote_repository_gets_its_neighbours_with_its_token_but_no_folder_of_the_host(tmp_path, source, remote):
    library, private = make_repository(tmp_path / "library"), make_repository(tmp_path / "private", {"key": "k"})
    git(tmp_path, "clone", "--bare", library, "served/library.git")
    add_submodule(source, library, "library")
    add_submodule(source, private, "private")
    git(source, "config", "--file=.gitmodules", "submodule.library.url", "../library.git")
    commit(source, {})
    git(source, "push", remote.folder, "main")

    task = Task(tmp_path, remote.address).create(TOKEN)

    assert (task.clone / "library/README.md").exists()
    assert list((task.clone / "private").iterdir()) == []
    (warning,) = task.warnings
    assert "The submodule private of app is not checked out" in warning and "may not name" in warning
    assert TOKEN not in (task.clone / "library/.git/config").read_text()


@pytest.fixture
def album(tmp_path):
    if not shutil.which("git-lfs"):
        pytest.skip("needs git-lfs")
    repository = repository_with_identity(tmp_path / "album")
    git(repository, "lfs", "install", "--local")
    rules = "*.png filter=lfs diff=lfs merge=lfs -text\n"
    commit(repository, {"art/.gitattributes": rules, "art/old one.png": PICTURE, "art/same.png": PICTURE[::-1]})
    return repository


def test_large_files_go_from_a_clone_through_a_checkpoint_to_the_users_repository(tmp_path, album):
    task = Task(tmp_path, album).create()
    assert (task.warnings, (task.clone / "art/old one.png").read_bytes()) == ([], PICTURE)
    assert git(task.clone, "status", "--short") == ""
    (task.clone / "art/same.png").touch()
    assert task.changes() == {}

    write(task.clone, {"art/old one.png": NEWER, "art/new.png": NEWER * 2})
    git(task.clone, "commit", "--all", "--message", "The agent's own commit")

    assert git(task.clone, "show", "HEAD:art/old one.png").startswith("version https://git-lfs")
    assert task.changes() == {"art/old one.png": "modified", "art/new.png": "added"}
    assert len(task.diff()) < 1500
    assert (task.restore() / "workspace/album/art/new.png").read_bytes() == NEWER * 2
    task.land()
    assert (album / "art/new.png").read_bytes() == NEWER * 2
    assert git(album, "status", "--short") == ""
    git(album, "lfs", "fsck")


def test_large_files_are_fetched_and_uploaded_with_the_token(tmp_path, album, home):
    git(tmp_path, "clone", "--bare", album, "served/album.git")
    (home / ".gitconfig").write_text("[user]\nname = Maintainer\nemail = maintainer@example.com\n")
    with closing(LfsRemote(tmp_path / "served", [PICTURE])) as server:
        task = Task(tmp_path, f"{server.url}/album.git").create(TOKEN)
        assert (task.clone / "art/old one.png").read_bytes() == PICTURE
        (warning,) = task.warnings
        assert "are only pointers: art/same.png." in warning and TOKEN not in warning
        write(task.clone, {"art/new.png": NEWER})
        task.land(token=TOKEN)
    assert sorted(server.objects.values()) == sorted([PICTURE, NEWER])
    pointer = subprocess.run(["git", "lfs", "pointer", "--file", task.clone / "art/new.png"], capture_output=True)
    assert git(tmp_path / "served/album.git", "show", "stoker/TA-1:art/new.png") == pointer.stdout.decode().strip()


@pytest.mark.parametrize("named_by", ["repository", "task"])
def test_large_files_go_to_the_server_that_the_repository_names_and_not_the_task(tmp_path, album, home, named_by):
    (home / ".gitconfig").write_text("[user]\nname = Maintainer\nemail = maintainer@example.com\n")
    with closing(LfsRemote(tmp_path / "served", [])) as usual, closing(LfsRemote(tmp_path / "served", [])) as other:
        other.RequestHandlerClass = type("Open", (LfsHandler,), {"has_token": lambda _: True})
        config = {".lfsconfig": f"[lfs]\nurl = {other.url}/album.git/info/lfs\n"}
        commit(album, config if named_by == "repository" else {"more.txt": ""})
        git(tmp_path, "clone", "--bare", album, "served/album.git")
        task = Task(tmp_path, f"{usual.url}/album.git").create(TOKEN)
        # The second landing builds on the branch of the first.
        for content in (NEWER, NEWER * 2):
            write(task.clone, config | {"art/new.png": content})
            task.land(token=TOKEN)
    chosen, spared = (other, usual) if named_by == "repository" else (usual, other)
    assert (sorted(chosen.objects.values()), spared.objects) == ([NEWER, NEWER * 2], {})


def test_catching_up_brings_newer_large_files_and_submodules(tmp_path, album):
    add_submodule(album, make_repository(tmp_path / "library"), "library")
    add_submodule(album, tmp_path / "library", "dropped")
    task = Task(tmp_path, album).create()
    write(task.clone, {"art/new.png": NEWER * 2})
    commit(album / "library", {"README.md": "Never pushed\n"})
    git(album, "rm", "dropped")
    commit(album, {"art/old one.png": NEWER})
    before, repositories = task.checkpoint().id, {"album": task.repositories[0]}

    def move():
        after = catch_up.merge(task.workspaces, task.key, before, task.bases, repositories, {}, LandingMode.AUTO)
        mirrors = task.workspaces.mirrors(task.repositories, {})
        catch_up.update_folder(task.workspaces.store(task.key), task.folder, before, after, mirrors)
        return after.bases

    task.bases = asyncio.run(in_thread(move))

    assert (task.clone / "art/old one.png").read_bytes() == NEWER
    assert (task.clone / "library/README.md").read_text() == "Never pushed\n"
    assert (task.changes(), task.warnings) == ({"art/new.png": "added"}, [])
    assert git(task.clone, "status", "--short") == "?? art/new.png"
