import random
import shutil

import pytest

from tests.support.repositories import commit, git, make_repository
from tests.workspace.rig import ODD_NAMES, Task, apply, contents


def change_something(folder, chance):
    """Make, alter or delete one path. The names are few, so files, folders and links keep replacing each other."""
    path = folder
    for _ in range(chance.randint(0, 2)):
        path /= chance.choice(["a", "b", "日本"])
        if path.is_symlink() or path.is_file():
            path.unlink()
        path.mkdir(exist_ok=True)
    path /= chance.choice(["a", "b", "日本", chance.choice(ODD_NAMES)])
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    action = chance.choice(["write", "write", "write", "link", "delete"])
    if action == "write":
        path.write_bytes(chance.choice([b"", b"a\n", b"a\r\nb", chance.randbytes(50)]))
        path.chmod(chance.choice([0o644, 0o755]))
    elif action == "link":
        path.symlink_to(chance.choice(["a", "../nowhere"]))


@pytest.mark.parametrize("seed", range(9))
def test_every_checkpoint_restores_to_the_identical_tree(tmp_path, seed):
    chance = random.Random(seed)
    sources = [make_repository(tmp_path / f"source{number}") for number in range(seed % 3)]
    for source in sources:
        for _ in range(15):
            change_something(source, chance)
        commit(source, {})
    task = Task(tmp_path, *sources).create()
    places = [*task.folder.iterdir(), *task.workspace.iterdir()]
    seen = {}
    for _ in range(4):
        for _ in range(25):
            change_something(chance.choice(places), chance)
        seen[task.checkpoint().id] = contents(task.folder)
        assert task.warnings == []
    for checkpoint, expected in seen.items():
        assert contents(task.restore(task.folder, checkpoint)) == expected
        task.latest = checkpoint
        assert task.checkpoint().id == checkpoint


def test_a_lost_folder_comes_back_without_its_source(task, source, tmp_path):
    commit(task.clone, {"a.txt": "changed\n", "b.txt": None, "new": "x"})
    task.checkpoint()
    apply(task.diff(), source)
    expected = contents(source)
    for folder in (task.folder, source, tmp_path / "git/mirrors"):
        shutil.rmtree(folder)
    task.restore(task.folder)
    assert contents(task.clone) == expected
    assert git(task.clone, "status", "--short", "--branch") == "## main\n M a.txt\n D b.txt\n?? new"
    git(task.clone, "fsck", "--full")
