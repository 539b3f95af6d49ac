"""For any change that git can hold, a fork, a rewind and its undo each give the identical tree."""

import asyncio
from contextlib import suppress
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from hypothesis import example, given, settings
from hypothesis import strategies as st

from activities import forking, rewinding
from activities.workspace import placer
from domain.forks import Context
from domain.redaction import Redactor
from domain.rewinds import Position
from store import forks, rewinds
from store.tables import Project
from store.tables import Task as Row
from tests.support.repositories import make_repository
from tests.support.workspace_changes import BASE_FILES, apply, changes, held
from tests.workspace.rig import Task


class Killed(BaseException):
    pass


def row_of(task):
    return Row(id=1, checkpoint=task.latest, bases=task.bases)


def rewind(task, checkpoint, killed_at):
    """As the API does it, but killed before a step of the switch. The next checkpoint has to finish that."""
    steps = count()

    def die():
        if next(steps) == killed_at:
            raise Killed

    async def run():
        plan = rewinds.Plan(
            row_of(task), Project(repositories=task.repositories), Redactor([]), Position(0, checkpoint, task.bases)
        )
        swap = await rewinding.prepare_swap(task.workspaces, task.folder, plan)
        task.latest = swap.new.checkpoint
        with patch.object(placer, "stop_if_cancelled", die), suppress(Killed):
            await rewinding.finish_swap(task.workspaces, task.folder, task.key, swap)
        return swap

    swap = asyncio.run(run())
    assert task.checkpoint().id == swap.new.checkpoint
    return swap.old


def fork(task, root, checkpoint):
    turn = SimpleNamespace(checkpoint=checkpoint, bases=task.bases)
    plan, forked = (
        forks.Plan(row_of(task), Redactor([]), [turn], at_end=False),
        Task(root, task.repositories[0].url, key="TA-2"),
    )
    database = SimpleNamespace(home=SimpleNamespace(git=root / "git"))
    files = asyncio.run(forking.copy_files(database, task.workspaces, plan, 2, Context.FULL))
    asyncio.run(task.workspaces.remove(task.key))
    forked.bases = files.bases
    forked.restore(forked.folder, files.checkpoint)
    return forked


@settings(max_examples=15)
@given(first=changes, second=changes, killed_at=st.integers(0, 15))
@example(
    [("write", "new/a", b"")], [("write", ".gitignore", b"lib/"), ("write", "lib/x", b""), ("link", "new", "lib")], 99
)
def test_fork_rewind_and_undo_give_the_identical_tree(tmp_path_factory, first, second, killed_at):
    root = tmp_path_factory.mktemp("trees")
    task = Task(root, make_repository(root / "code", BASE_FILES)).create()
    apply(task.clone, first)
    early, early_tree = task.checkpoint().id, held(task.clone)
    apply(task.clone, second)
    late_tree = held(task.clone)

    late = rewind(task, early, killed_at)
    assert held(task.clone) == early_tree

    rewind(task, late, killed_at)
    assert held(task.clone) == late_tree

    assert held(fork(task, root, early).clone) == early_tree
