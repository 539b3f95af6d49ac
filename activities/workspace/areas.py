"""The parts of a sandbox's folder. Each is one subtree of a checkpoint, at the same path."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from activities.workspace.git import EMPTY_TREE, Git, isolated, lay_out, nul_joined
from domain.errors import Invalid
from domain.workspace import Base

MOUNTS = WORKSPACE, OUTPUT, TRANSCRIPT = "workspace", "task-output", "transcript"
SUBMODULE, LINK, EXECUTABLE, PLAIN = "160000", "120000", "100755", "100644"
LFS_FILTER = Path(__file__).with_name("lfs_filter.sh")
_LFS_SETTINGS = {
    f"filter.lfs.{action}": f'sh {shlex.quote(str(LFS_FILTER)).replace("%", "%%")} {action} "$STOKER_LFS"'
    for action in ("clean", "smudge")
} | {"filter.lfs.required": "true"}

Entries = dict[str, str]
"""The files of a tree: "MODE OBJECT" by path."""


@dataclass(frozen=True)
class Area:
    path: str
    base: Base | None = None
    """Set for a repository, whose .gitattributes apply. Files elsewhere are kept byte for byte."""
    leaves_out: frozenset[str] = frozenset()

    @property
    def obeys_gitignore(self) -> bool:
        return self.path.partition("/")[0] == WORKSPACE

    @property
    def base_tree(self) -> str:
        return self.base.commit if self.base and self.base.commit else EMPTY_TREE

    def private_git(self, git_dir: Path, objects: Path) -> Git:
        """A throwaway git directory, with an index of its own, over a task's objects."""
        lay_out(git_dir, {})
        if not self.base:
            (git_dir / "info/attributes").write_text("* -text -eol -crlf -ident -filter !working-tree-encoding\n")
        git = isolated(git_dir).with_environment(GIT_OBJECT_DIRECTORY=objects, STOKER_LFS=objects.with_name("lfs"))
        return git.with_settings(_LFS_SETTINGS)


def repository_area(base: Base) -> Area:
    return Area(f"{WORKSPACE}/{folder_name(base.repository)}", base)


def all_areas(bases: Sequence[Base]) -> list[Area]:
    names = frozenset(base.repository for base in bases)
    return [Area(WORKSPACE, leaves_out=names), *map(repository_area, bases), *map(Area, MOUNTS[1:])]


def folder_name(name: str) -> str:
    if not name or name.startswith(".") or "/" in name or not name.isprintable():
        raise Invalid(f"{name!r} cannot name a folder. Use letters, digits and dashes.")
    return name


def read_entries(git: Git, tree: str) -> Entries:
    if tree == EMPTY_TREE:
        return {}
    # Each record is "MODE TYPE OBJECT\tPATH". With --format, git would quote paths in spite of -z.
    records = (record.partition("\t") for record in git.records("ls-tree", "-r", "-z", tree))
    return {path: f"{head[:6]} {head[-40:]}" for head, _, path in records}


def loose_tree(git: Git, workspace: str, bases: Sequence[Base]) -> str:
    """The part of a workspace's tree that no repository owns."""
    owned = {base.repository for base in bases}
    records = git.records("ls-tree", "-z", workspace)
    return make_tree(git, {}, [record for record in records if record.partition("\t")[2] not in owned])


def make_tree(git: Git, subtrees: dict[str, str], others: Sequence[str] = ()) -> str:
    """A tree of `subtrees` by name, beside `others`, which are records of git ls-tree."""
    records = [*others, *(f"040000 tree {tree}\t{name}" for name, tree in subtrees.items() if tree != EMPTY_TREE)]
    return git.text("mktree", "-z", stdin=nul_joined(records)) if records else EMPTY_TREE
