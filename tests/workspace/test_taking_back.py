"""Landing files that were rewound to another base than the one from which the task last landed."""

import asyncio

import pytest

from activities.workspace import catch_up
from activities.workspace.jobs import in_thread
from activities.workspace.landing import MergeConflict, land
from domain.projects import LandingMode
from domain.workspace import Prerequisite
from tests.support.repositories import commit, git
from tests.workspace.rig import Task, write


class Turns(Task):
    """Keeps only checkpoints, as a task does whose sandbox is gone."""

    mode = LandingMode.AUTO

    def turn(self, **files):
        self.folder = self.folder.with_name(f"{self.folder.name}+")
        clone = self.restore(self.folder) / "workspace" / self.clone.name
        write(clone, files)
        return self.checkpoint().id, self.bases

    def rewind(self, turn):
        store = self.workspaces.store(self.key)
        checkpoint, self.bases = turn
        self.latest = asyncio.run(in_thread(lambda: store.commit(store.tree_of(checkpoint), self.latest)))

    def update(self, *, to_base=True):
        arguments = (self.workspaces, self.key, self.latest, self.bases, {self.clone.name: self.repositories[0]}, {})
        after = asyncio.run(in_thread(lambda: catch_up.merge(*arguments, self.mode, to_base=to_base)))
        self.latest, self.bases = after.checkpoint, after.bases
        return [path.rpartition("/")[2] for path in after.conflicts]

    def landed(self):
        """The files that turns have written, as the branch has them afterwards."""
        repository = self.repositories[0]
        landing = land(self.workspaces, self.key, self.latest, self.bases[0], repository, "Work", None, self.mode)
        branch = asyncio.run(landing).branch
        found = git(repository.url, "grep", "", branch, "--", "?").splitlines()
        return " ".join(line.removeprefix(f"{branch}:") for line in found)


@pytest.fixture
def task(tmp_path, source, home):
    write(home, {".gitconfig": "[user]\nname = The User\nemail = user@example.com\n"})
    task = Turns(tmp_path, source).create()
    task.checkpoint()
    return task


@pytest.mark.parametrize("mode", [LandingMode.AUTO, LandingMode.BRANCH])
def test_a_rewind_past_a_conflicted_update_is_taken_back_and_its_undo_brings_the_work_again(task, source, mode):
    task.mode = mode
    first = task.turn(a="1")
    task.turn(b="1", x="mine")
    if mode is LandingMode.BRANCH:
        task.landed()
    commit(source, {"x": "theirs"})
    assert task.update() == ["x"]
    resolved = task.turn(x="both")
    assert task.landed() == "a:1 b:1 x:both"

    task.rewind(first)
    task.turn(c="1")
    assert task.landed() == "a:1 c:1 x:theirs"

    task.rewind(resolved)
    assert task.landed() == "a:1 b:1 x:both"


def test_a_rewind_past_the_resolution_brings_the_conflict_back(task, source):
    first = task.turn(x="mine")
    task.turn(b="1")
    commit(source, {"x": "theirs"})
    task.update()
    task.turn(x="mine")
    assert task.landed() == "b:1 x:mine"

    task.rewind(first)
    with pytest.raises(MergeConflict):
        task.landed()
    assert task.update(to_base=False) == ["x"]
    task.turn(x="both")
    assert task.landed() == "x:both"


def test_a_rewind_past_two_landings_takes_back_both_also_from_a_dependant(task, source, tmp_path):
    first = task.turn(a="1")
    task.turn(b="1")
    task.landed()
    task.update()
    task.turn(c="1")
    task.landed()
    task.rewind(first)

    later = Task(tmp_path, source, key="TA-2")
    after = [Prerequisite(task.key, 1, task.latest, "Work", task.bases)]
    asyncio.run(later.workspaces.create(later.key, later.folder, later.repositories, {}, after))

    assert [path.name for path in later.clone.glob("?")] == ["a"]
    assert task.landed() == "a:1"
