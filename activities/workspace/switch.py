"""Takes a sandbox's folder from one checkpoint to another. Only files that differ are touched, so ignored ones stay.

The folder is the agent's, so git never works in it: files are checked out in private, and moved in without following
a link. The intent is written before the task's record names the new checkpoint, and carried out by whoever next uses
the folder under that name. So a crash at any point leaves the switch either not begun or certain to be finished.
"""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from activities.workspace import clones
from activities.workspace.areas import SUBMODULE, TRANSCRIPT, Area, all_areas
from activities.workspace.capture import Capture
from activities.workspace.files import scratch, sync, write_atomically
from activities.workspace.git import Git, nul_joined
from activities.workspace.placer import Placer
from activities.workspace.store import TaskStore
from domain.workspace import Base

_ABSENT = "000000"


@dataclass(frozen=True)
class Switch:
    # What the folder holds.
    old: str | None
    old_bases: Sequence[Base]
    bases: Sequence[Base]
    urls: Mapping[str, str]


_SWITCH = TypeAdapter(Switch)


def intend(folder: Path, checkpoint: str, switch: Switch) -> None:
    write_atomically(_intent(folder, checkpoint), _SWITCH.dump_json(switch).decode())


def is_pending(folder: Path, checkpoint: str) -> bool:
    return _intent(folder, checkpoint).exists()


def forget(folder: Path, checkpoint: str) -> None:
    _intent(folder, checkpoint).unlink(missing_ok=True)


def finish(store: TaskStore, folder: Path, checkpoint: str) -> None:
    """`checkpoint` must be the one that the task's record names."""
    with store.writing() as private:
        if not is_pending(folder, checkpoint):
            return
        switch = _SWITCH.validate_json(_intent(folder, checkpoint).read_bytes())
        with scratch(folder) as work:
            for number, area in enumerate(all_areas(switch.bases)):
                if area.path == TRANSCRIPT:
                    continue
                mover = _Mover(store, folder, area, work, store.subtree(checkpoint, area.path))
                if area.base:
                    url = switch.urls.get(area.base.repository, "")
                    mover.reset_repository(area.base, url, same_base=area.base in switch.old_bases)
                if mover.move_from(store.tree_of(switch.old, area.path)) and area.obeys_gitignore:
                    # Files that were ignored may be so no longer, and would turn up as the task's work.
                    mover.move_from(Capture(store, folder, area, private / str(number)).write_tree())
        forget(folder, checkpoint)
        sync(folder)


def _intent(folder: Path, checkpoint: str) -> Path:
    return folder / f"switch-to-{checkpoint}"


class _Mover:
    """Brings one area to `tree`. Every step can be repeated."""

    def __init__(self, store: TaskStore, folder: Path, area: Area, work: Path, tree: str) -> None:
        self._store, self._area, self._work, self._tree = store, area, work, tree
        self._target = Placer(folder, area.path, work)

    def move_from(self, old: str) -> bool:
        """Returns whether a rule about ignored files has changed."""
        modes = self._differences(old)
        for path in (path for path, mode in modes.items() if mode == _ABSENT):
            self._target.remove(path)
        if written := [path for path, mode in modes.items() if mode not in (_ABSENT, SUBMODULE)]:
            git = self._private_git(self._tree)
            git.run("checkout-index", "-z", "--stdin", stdin=nul_joined(written))
            self._target.take(git.cwd, written)
        return any(path.rpartition("/")[2] == ".gitignore" for path in modes)

    def reset_repository(self, base: Base, url: str, *, same_base: bool) -> None:
        """HEAD and the index go back to the base, as in a rebuilt workspace. The agent's commits stay in its reflog."""
        git = self._private_git(self._area.base_tree)
        if forced := self._added_by_force():
            git.run("update-index", "-z", "--index-info", stdin=forced)
        git_dir, branch = git.cwd / ".git", f".git/refs/heads/{base.branch}"
        if same_base and self._target.has_folder(".git/objects"):
            paths = [".git/index", ".git/HEAD", *([branch] if base.branch and base.commit else [])]
            (git.cwd / branch).parent.mkdir(parents=True)
            (git.cwd / branch).write_text(f"{base.commit}\n")
            (git_dir / "HEAD").write_bytes(clones.head_of(base))
            if not base.commit:
                self._target.remove(branch, prune=False)
        else:
            paths = [".git"]
            clones.make_git_dir(self._store, url, base, git_dir)
        Path(git.environment["GIT_DIR"], "index").rename(git_dir / "index")
        self._target.take(git.cwd, paths)

    def _added_by_force(self) -> bytes:
        """The index entries of the tree's ignored files. Without them, the next checkpoint would leave those out."""
        if not self._store.git.run("diff-tree", "-r", "--diff-filter=A", self._area.base_tree, self._tree):
            return b""
        git = self._private_git(self._tree)
        if not (rules := git.run("ls-files", "-z", "--", ":(glob)**/.gitignore")):
            return b""
        git.run("checkout-index", "-z", "--stdin", stdin=rules)
        return git.run("ls-files", "-z", "--stage", "--cached", "--ignored", "--exclude-standard")

    def _private_git(self, tree: str) -> Git:
        """With `tree` in its index, and an empty work tree."""
        folder = Path(tempfile.mkdtemp(dir=self._work))
        (folder / "files").mkdir()
        git = self._area.private_git(folder / "git", self._store.objects).in_work_tree(folder / "files")
        git.run("read-tree", tree)
        return git

    def _differences(self, old: str) -> dict[str, str]:
        """The new mode of each path that differs."""
        fields = self._store.git.records("diff-tree", "-r", "-z", "--raw", "--no-renames", old, self._tree)
        modes = {path: head.split()[1] for head, path in zip(fields[::2], fields[1::2], strict=True)}
        return {path: mode for path, mode in modes.items() if path.partition("/")[0] not in self._area.leaves_out}
