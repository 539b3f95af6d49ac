import asyncio
import filecmp
import random
import shutil
import tracemalloc
import zlib
from datetime import timedelta

import pytest

from activities.blobs import replica
from activities.blobs.history import History
from activities.packages import original
from activities.workspace import catch_up, store
from activities.workspace.copies import copy_store
from activities.workspace.jobs import in_thread
from domain.errors import BucketUnavailable, NotFound
from domain.projects import LandingMode
from tests.support.repositories import commit, git, make_repository
from tests.workspace.rig import contents, write
from tests.workspace.test_restore import change_something
from tests.workspace.test_submodules_and_lfs import NEWER, PICTURE, add_submodule, album  # noqa: F401


def run(work):
    return asyncio.run(in_thread(work))


def collect(machines):
    return run(lambda: History(machines.bucket, machines.root / "collector").collect(timedelta()))


@pytest.mark.parametrize("seed", [0, 2])
def test_any_change_checkpointed_on_one_machine_is_the_identical_tree_on_another(machines, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(store, "PACK_EVERY", 3)
    monkeypatch.setattr(replica, "MOST_LIGHT_PARTS", 3)
    chance = random.Random(seed)
    sources = [make_repository(tmp_path / f"source{number}") for number in range(seed)]
    task, seen = machines.task("a", *sources).create(), {}
    for _ in range(5):
        places = [*task.folder.iterdir(), *(task.workspace / source.name for source in sources)]
        for _ in range(20):
            change_something(chance.choice(places), chance)
        seen[task.checkpoint().id] = expected = contents(task.folder)
        patch, task = task.diff(), machines.moved(chance.choice("abc"), task)
        assert (contents(task.folder), task.diff()) == (expected, patch)
    assert sum(key.endswith("light.tar") for key in machines.bucket.sizes()) <= 3
    for gone in sources:
        shutil.rmtree(gone)
    last = machines.elsewhere("new", task)
    for checkpoint, expected in seen.items():
        assert contents(last.restore(last.folder, checkpoint)) == expected
    git(last.store.folder, "--git-dir=.", "fsck", "--full", "--no-dangling")


def test_history_goes_up_once_and_a_checkpoint_takes_two_requests(machines, source):
    commit(source, {"large": random.Random(0).randbytes(300_000)})
    first, second = (machines.task("a", source, key=key).create() for key in ("TA-1", "TA-2"))
    assert sum(machines.bucket.sizes().values()) < 330_000

    write(second.clone, {f"new/{number}": str(number) for number in range(300)})
    second.bucket.requests.clear()
    second.checkpoint()
    assert len(second.bucket.requests) == 2

    first.checkpoint()
    machines.elsewhere("b", first).diff()
    there = machines.elsewhere("b", second)
    assert there.diff() == second.diff()
    assert not [key for key in there.bucket.requests if key.startswith("history")]


def test_a_large_file_passes_through_little_memory(machines, tmp_path):
    here, there = machines.task("a").store, machines.task("b").store
    with (package := tmp_path / "package").open("wb") as file:
        file.seek(90 << 20)
        file.write(b"the end")
    tracemalloc.start()
    try:
        run(lambda: original.keep(here, package, original.Original(mode="full", checkpoint="", moves={})))
        run(there.refresh)
        assert tracemalloc.get_traced_memory()[1] < 50 << 20
    finally:
        tracemalloc.stop()
    assert filecmp.cmp(there.folder / "original/package.zip", package, shallow=False)


def test_a_replaced_worker_hides_nothing_of_its_successor(machines, source, monkeypatch):
    monkeypatch.setattr(replica, "MOST_LIGHT_PARTS", 2)
    stale, kept = machines.task("a", source).create(), {}
    stale.checkpoint()
    successor = machines.moved("b", stale)

    def work_on():
        for number in range(3):
            write(successor.clone, {"a.txt": f"successor {number}"})
            kept[successor.checkpoint().id] = contents(successor.folder)

    # Between its look at the bucket and its upload, which replaces all the parts that it knows.
    stale.bucket.once_before("checkpoints/", work_on, skip=1)
    write(stale.clone, {"a.txt": "stale"})
    kept[stale.checkpoint().id] = contents(stale.folder)

    reader = machines.elsewhere("c", successor)
    assert len(kept) == 4
    assert {checkpoint: contents(reader.restore(checkpoint=checkpoint)) for checkpoint in kept} == kept


def test_a_reader_outlasts_the_replacing_of_the_parts_that_it_listed(machines, source, monkeypatch):
    monkeypatch.setattr(replica, "MOST_LIGHT_PARTS", 1)
    task = machines.task("a", source).create()
    write(task.clone, {"one": "1"})
    task.checkpoint()
    reader, patch = machines.elsewhere("b", task), task.diff()
    write(task.clone, {"two": "2"})
    reader.bucket.once_before("checkpoints/TA-1/", task.checkpoint)
    assert reader.diff() == patch


def test_a_cache_learns_of_a_new_base_under_the_same_checkpoint(machines, source):
    task = machines.task("a", source).create()
    write(task.clone, {"new": "same\n"})
    task.checkpoint()
    assert b"+same" in machines.elsewhere("b", task).diff()
    commit(source, {"new": "same\n"})
    repositories = {each.name: each for each in task.repositories}

    moved = run(
        lambda: catch_up.merge(task.workspaces, "TA-1", task.latest, task.bases, repositories, {}, LandingMode.AUTO)
    )

    task.bases = moved.bases
    assert (moved.checkpoint, machines.elsewhere("b", task).diff()) == (task.latest, b"")


def test_a_dependant_builds_on_work_from_another_machine(machines, source):
    first = machines.task("a", source).create()
    write(first.workspace, {"code/a.txt": "first\n", "notes.md": "loose\n"})
    second = machines.task("b", source, key="TA-2", after=[first]).create()
    second.checkpoint()
    asyncio.run(first.workspaces.remove(first.key))
    collect(machines)

    there = machines.moved("c", second)

    assert ((there.clone / "a.txt").read_text(), (there.workspace / "notes.md").read_text()) == ("first\n", "loose\n")
    assert there.store.inherited() == second.store.inherited() is not None


def test_submodules_large_files_and_a_shallow_history_come_along_but_no_copied_file(machines, tmp_path, album):  # noqa: F811
    add_submodule(album, make_repository(tmp_path / "library", {"lib.txt": "pinned\n"}), "library")
    git(tmp_path, "clone", "--depth=1", album.as_uri(), "shallow")
    task = machines.task("a", album, tmp_path / "shallow").create()
    with_secrets = {"album/.env": "made-up-secret", "album/library/.env": "made-up-secret"}

    def keep_out():
        with task.store.writing():
            task.store.keep_out(f"workspace/{path}" for path in with_secrets)

    run(keep_out)
    write(task.workspace, with_secrets | {"album/art/new.png": NEWER})
    task.checkpoint()
    for gone in (album, tmp_path / "library", tmp_path / "shallow"):
        shutil.rmtree(gone)

    there = machines.moved("b", task)

    assert contents(there.workspace) == {k: v for k, v in contents(task.workspace).items() if k not in with_secrets}
    assert (there.clone / "art/old one.png").read_bytes() == PICTURE
    assert (there.store.kept_out(), there.store.shallow()) == (task.store.kept_out(), task.store.shallow())
    assert there.store.shallow()
    loose = [zlib.decompress(path.read_bytes()) for path in there.store.folder.glob("**/objects/??/" + "?" * 38)]
    assert loose and not any(b"made-up-secret" in content for content in loose)


def test_deleting_a_task_spares_its_fork_and_the_last_one_leaves_nothing(machines, source):
    task = machines.task("a", source).create()
    write(task.clone, {"a.txt": "work\n"})
    task.checkpoint()
    api, expected = machines.elsewhere("b", task), contents(task.folder)
    run(lambda: (api.store.require(task.latest), copy_store(api.store, api.workspaces.store("TA-2"))))

    asyncio.run(task.workspaces.remove("TA-1"))

    assert (collect(machines), [key for key in machines.bucket.sizes() if "TA-1" in key]) == (0, [])
    with pytest.raises(NotFound, match="not in the bucket"):
        machines.elsewhere("c", task).diff()
    task.key = "TA-2"
    fork = machines.moved("c", task)
    assert contents(fork.folder) == expected
    asyncio.run(fork.workspaces.remove("TA-2"))
    assert (collect(machines) > 0, machines.bucket.sizes()) == (True, {})


@pytest.mark.parametrize(("prefix", "skip"), [("condemned/", 0), ("claims", 1), ("history/", 0), ("condemned/", 1)])
def test_a_task_that_begins_during_a_collection_keeps_its_history(machines, source, prefix, skip):
    gone = machines.task("a", source).create()
    asyncio.run(gone.workspaces.remove(gone.key))
    task = machines.task("a", source, key="TA-2")
    machines.bucket.once_before(prefix, lambda: task.create().checkpoint(), skip)

    collect(machines)

    assert contents(machines.moved("b", task).folder) == contents(task.folder) != {}


def test_a_checkpoint_that_could_not_go_up_goes_with_the_next_try(machines, source):
    def refuse():
        raise BucketUnavailable("down")

    task = machines.task("a", source).create()
    write(task.clone, {"a.txt": "work\n"})
    task.bucket.once_before("checkpoints/", refuse, skip=1)
    with pytest.raises(BucketUnavailable):
        task.checkpoint()

    task.checkpoint()

    assert contents(machines.moved("b", task).folder) == contents(task.folder)


def test_a_damaged_part_is_named_and_nothing_of_it_is_used(machines, source):
    task = machines.task("a", source).create()
    write(task.clone, {"a.txt": "work\n"})
    task.checkpoint()
    key = max(machines.bucket.sizes("checkpoints"))
    whole = b"".join(machines.bucket.chunks(key))
    for damaged in (b"", b"nonsense", whole[:2048], whole.replace(b"refs/check", b"../s/check")):
        machines.bucket.put(key, [damaged], len(damaged))
        with pytest.raises(BucketUnavailable, match=f"{key} in the bucket .* is damaged"):
            machines.elsewhere("b", task).diff()
    machines.bucket.put(key, [whole], len(whole))
    assert machines.elsewhere("b", task).diff() == task.diff()
