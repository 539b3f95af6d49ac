"""Takes a sandbox's folder from one checkpoint to another. Only files that differ are touched, so ignored ones stay.

The folder is the agent's, so git never works in it: files are checked out in private, and moved in without following
a link. The intent is written before the task's record names the new checkpoint, and carried out by whoever next uses
the folder under that name. So a crash at any point leaves the switch either not begun or certain to be finished.
"""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from activities.workspace import clones
from activities.workspace.areas import SUBMODULE, TRANSCRIPT, Area, all_areas
from activities.workspace.capture import Capture
from activities.workspace.files import scratch, sync, write_atomically
from activities.workspace.git import EMPTY_TREE, Git, GitFailed, nul_joined
from activities.workspace.placer import Placer
from activities.workspace.store import TaskStore
from activities.workspace.untrusted import Unreadable, UntrustedFolder
from domain.workspace import Base

_ABSENT = "000000"

Modes = dict[str, tuple[str, str]]
"""The old and the new mode of each path that differs."""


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
        everywhere = _differences(store, switch.old or EMPTY_TREE, checkpoint)
        with scratch(folder) as work:
            for number, area in enumerate(each for each in all_areas(switch.bases) if each.path != TRANSCRIPT):
                mover, modes = _Mover(store, folder, area, work, checkpoint), _within(area, everywhere, f"{area.path}/")
                if area.base:
                    url = switch.urls.get(area.base.repository, "")
                    mover.reset_repository(area.base, url, same_base=area.base in switch.old_bases)
                mover.move(modes)
                if area.obeys_gitignore and any(path.rpartition("/")[2] == ".gitignore" for path in modes):
                    # Files that were ignored may be so no longer, and would turn up as the task's work.
                    found = Capture(store, folder, area, private / str(number)).write_tree()
                    mover.move(_within(area, _differences(store, found, mover.tree)))
        forget(folder, checkpoint)
        sync(folder)


def _intent(folder: Path, checkpoint: str) -> Path:
    return folder / f"switch-to-{checkpoint}"


def _differences(store: TaskStore, old: str, new: str) -> Modes:
    fields = store.git.records("diff-tree", "-r", "-z", "--raw", "--no-renames", old, new)
    return {path: (head[1:7], head[8:14]) for head, path in zip(fields[::2], fields[1::2], strict=True)}


def _within(area: Area, modes: Modes, prefix: str = "") -> Modes:
    inside = {path.removeprefix(prefix): mode for path, mode in modes.items() if path.startswith(prefix)}
    return {path: mode for path, mode in inside.items() if path.partition("/")[0] not in area.leaves_out}


class _Mover:
    """Brings one area to a checkpoint. Every step can be repeated."""

    def __init__(self, store: TaskStore, folder: Path, area: Area, work: Path, checkpoint: str) -> None:
        self._store, self._area, self._work, self._checkpoint = store, area, work, checkpoint
        self._source, self._target = UntrustedFolder(folder, area.path), Placer(folder, area.path, work)

    @cached_property
    def tree(self) -> str:
        return self._store.subtree(self._checkpoint, self._area.path)

    def move(self, modes: Modes) -> None:
        for path, (old, new) in modes.items():
            if new == _ABSENT:
                (self._target.discard if old == SUBMODULE else self._target.remove)(path)
        if written := [path for path, (_, new) in modes.items() if new not in (_ABSENT, SUBMODULE)]:
            self._target.take(self._check_out(nul_joined(written)).cwd, written)

    def reset_repository(self, base: Base, url: str, *, same_base: bool) -> None:
        """HEAD and the index go back to the base, as in a rebuilt workspace. The agent's commits stay in its reflog."""
        built, branch = self._new_folder(), f".git/refs/heads/{base.branch}"
        if same_base and self._target.has_folder(".git/objects"):
            paths = [".git/index", ".git/HEAD", *([branch] if base.branch and base.commit else [])]
            (built / branch).parent.mkdir(parents=True)
            (built / branch).write_text(f"{base.commit}\n")
            (built / ".git/HEAD").write_bytes(clones.head_of(base))
            if not base.commit:
                self._target.remove(branch, prune=False)
        else:
            paths = [".git"]
            clones.make_git_dir(self._store, url, base, built / ".git")
        self._write_index(built / ".git/index")
        self._target.take(built, paths)

    def _write_index(self, index: Path) -> None:
        git = self._private_git().with_environment(GIT_INDEX_FILE=index)
        try:
            # What the agent's index knows of unchanged files is kept, or its git would read them all again.
            self._source.copy(".git/index", index)
            git.run("read-tree", "-i", "--reset", self._area.base_tree)
        except (Unreadable, GitFailed):
            index.unlink(missing_ok=True)
            git.run("read-tree", self._area.base_tree)
        # Ignored files are in a checkpoint because they were added by force, and must stay so.
        if rules := self._holding_tree.run("ls-files", "-z", "--", ":(glob)**/.gitignore"):
            forced = self._check_out(rules).run(
                "ls-files", "-z", "--stage", "--cached", "--ignored", "--exclude-standard"
            )
            if forced:
                git.run("update-index", "-z", "--index-info", stdin=forced)

    def _check_out(self, paths: bytes) -> Git:
        git = self._holding_tree.in_work_tree(self._new_folder())
        git.run("checkout-index", "-z", "--stdin", stdin=paths)
        return git

    @cached_property
    def _holding_tree(self) -> Git:
        git = self._private_git()
        git.run("read-tree", self.tree)
        return git

    def _private_git(self) -> Git:
        return self._area.private_git(self._new_folder(), self._store.objects).in_work_tree(self._new_folder())

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._work))
