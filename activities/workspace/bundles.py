"""One repository of a checkpoint as a git bundle: its files, as a commit on the task's base."""

import tempfile
from collections.abc import AsyncGenerator
from pathlib import Path

from activities.workspace.areas import repository_area
from activities.workspace.git import isolated, lay_out
from activities.workspace.jobs import in_thread
from activities.workspace.store import TaskStore
from domain.workspace import Base


async def bundle(store: TaskStore, checkpoint: str, base: Base, *, with_history: bool) -> AsyncGenerator[bytes]:
    """The commit is the bundle's `main`."""
    path = repository_area(base).path
    commit = await in_thread(lambda: store.commit_tree(store.subtree(checkpoint, path), base.commit))
    known = [] if with_history or not base.origin else [f"^{base.origin}"]
    with tempfile.TemporaryDirectory(prefix="stoker-bundle-") as folder:
        lay_out(Path(folder), {"refs/heads/main": commit}, store.shallow())
        git = isolated(Path(folder)).with_environment(GIT_OBJECT_DIRECTORY=store.objects)
        async for chunk in git.stream("bundle", "create", "--quiet", "-", "main", *known):
            yield chunk
