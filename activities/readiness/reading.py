"""Reads recipes and their inputs from git objects, which no agent can write."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from activities.workspace.areas import LINK
from activities.workspace.git import EMPTY_TREE
from activities.workspace.mirrors import Mirror
from activities.workspace.remotes import starting_point
from activities.workspace.store import TaskStore
from domain.errors import Invalid, SetupFailed
from domain.limits import MIB
from domain.recipe_file import read_recipe
from domain.recipes import EVERY_FILE, RECIPE_FILE, Recipe, combine
from domain.toolchains import Files
from domain.workspace import Base

_LARGEST = 32 * MIB


def file_at(store: TaskStore, commit: str | None, path: str) -> bytes | None:
    """None if there is no such file. Raises Invalid for a link, or a file too large to hold in memory."""
    git = store.git.with_environment(GIT_LITERAL_PATHSPECS="1")
    if not commit or not (records := git.records("ls-tree", "-z", "--long", commit, "--", path)):
        return None
    mode, kind, blob, size = records[0].partition("\t")[0].split()
    if kind != "blob" or mode == LINK or int(size) > _LARGEST:
        raise Invalid(f"{path} is a link, a folder or a very large file. Commit a plain file under that name.")
    return git.run("cat-file", "blob", blob)


def recipe_at(store: TaskStore, bases: Sequence[Base]) -> Recipe | None:
    """None if no repository has a stoker.toml."""
    recipes = {}
    for base in bases:
        try:
            if (content := file_at(store, base.origin, RECIPE_FILE)) is not None:
                recipes[base.repository] = read_recipe(content, base.repository)
        except Invalid as cause:
            where = f"{base.branch or 'the base'} of {base.repository}"
            raise SetupFailed(f"{cause} Mend it on {where}: `stoker init --check` tests it.") from None
    return combine(recipes, [base.repository for base in bases]) if recipes else None


def matching(store: TaskStore, tree: str | None, patterns: Sequence[str]) -> dict[str, str]:
    """The mode and object of each file that a pattern matches."""
    if not tree or not patterns:
        return {}
    if EVERY_FILE in patterns:
        return {EVERY_FILE: store.tree_of(tree)}
    globs = [f":(glob){pattern}" for pattern in patterns]
    records = store.git.records("diff-tree", "-r", "-z", EMPTY_TREE, tree, "--", *globs)
    return dict(zip(records[1::2], records[::2], strict=True))


def digest_of_inputs(store: TaskStore, recipe: Recipe, trees: Mapping[str, str | None]) -> str:
    found = {name: matching(store, tree, recipe.inputs_of(name)) for name, tree in trees.items()}
    return hashlib.sha256(ascii(found).encode()).hexdigest()


@contextmanager
def tip_of(mirror: Mirror) -> Iterator[tuple[TaskStore, Base]]:
    """What a task that began now would start from."""
    mirror.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="reading-", dir=mirror.folder) as folder:
        store = TaskStore(Path(folder), "tip")
        with store.writing():
            snapshot = mirror.fetch_into(store.packs)
            yield store, Base(mirror.repository.name, *starting_point(mirror.repository, snapshot.listing))


def files_at(store: TaskStore, commit: str | None) -> Files:
    def read(path: str) -> bytes:
        try:
            return file_at(store, commit, path) or b""
        except Invalid:
            return b""

    return Files(set(store.git.records("ls-tree", "-r", "-z", "--name-only", commit or EMPTY_TREE)), read)
