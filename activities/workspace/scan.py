"""Finds the files of one area that belong in a checkpoint.

Git never looks at the agent's folder, where a FIFO would hang it and a swapped link mislead it. It judges the ignore
rules on copies of the .gitignore files.
"""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from activities.workspace.areas import SUBMODULE, Area, Entries
from activities.workspace.git import Git, GitFailed, nul_joined
from activities.workspace.untrusted import Unreadable, UntrustedFolder

DEEPEST = 100
_SCRATCH_ALLOWANCE = 64

Found = dict[str, os.stat_result]


class Scan:
    def __init__(self, source: UntrustedFolder, area: Area, base: Entries, git: Git, scratch: Path) -> None:
        self.files: Found = {}
        self.unreadable: dict[str, str] = {}
        """Why a path could not be read. What was known of it before stands."""
        self.left_out: dict[str, str] = {}
        self.submodules: list[str] = []
        """Those that are not empty."""
        self._source, self._area, self._base, self._git, self._scratch = source, area, base, git, scratch
        self._base_folders = _folders_of(base)
        self._rules = scratch / "rules"
        self._longest = os.pathconf(scratch, "PC_PATH_MAX") - len(os.fsencode(scratch)) - _SCRATCH_ALLOWANCE

    def run(self) -> None:
        """Walk a level of new folders at a time, so that an ignored one is never entered."""
        folders = [""]
        while folders:
            untracked: Found = {}
            while folders:
                self._visit(folders.pop(), folders, untracked)
            ignored = self._ignored(untracked)
            for path, status in untracked.items():
                if path not in ignored:
                    self._take(path, status, folders)

    def _visit(self, folder: str, folders: list[str], untracked: Found) -> None:
        try:
            entries = self._source.entries(folder)
        except Unreadable as reason:
            self.unreadable[folder] = str(reason)
            return
        if self._base.get(folder, "").startswith(SUBMODULE):
            if entries:
                self.submodules.append(folder)
            return
        prefix = f"{folder}/" if folder else ""
        for name, status in entries.items():
            path = prefix + name
            if name == ".git" or path in self._area.leaves_out:
                continue
            if name == ".gitignore" and self._area.obeys_gitignore:
                with suppress(Unreadable):
                    self._source.copy(path, self._rules / path)
            if self._in_base(path, status):
                self._take(path, status, folders)
            elif path.count("/") >= DEEPEST or len(os.fsencode(path)) > self._longest:
                self.left_out[path] = "the path is too long"
            else:
                untracked[path] = status

    def _in_base(self, path: str, status: os.stat_result) -> bool:
        if stat.S_ISDIR(status.st_mode):
            return path in self._base_folders or self._base.get(path, "").startswith(SUBMODULE)
        return path in self._base

    def _take(self, path: str, status: os.stat_result, folders: list[str]) -> None:
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            self.files[path] = status
        elif stat.S_ISDIR(status.st_mode):
            folders.append(path)
        else:
            self.left_out[path] = "not a regular file"

    def _ignored(self, untracked: Found) -> set[str]:
        if not untracked or not self._rules.exists():
            return set()
        for path, status in untracked.items():
            if stat.S_ISDIR(status.st_mode):  # A rule that ends in a slash matches only a real folder.
                (self._rules / path).mkdir(parents=True, exist_ok=True)
        git = replace(self._git.in_work_tree(self._rules), stall_seconds=60)
        # The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
        paths = nul_joined(f"./{path}" for path in untracked)
        matched = git.answer("check-ignore", "--no-index", "-z", "--stdin", stdin=paths)
        return {path[2:] for path in matched.split("\0")} - self._added_by_agent if matched else set()

    @cached_property
    def _added_by_agent(self) -> set[str]:
        """The paths in the agent's own index, and their folders: git add --force overrides an ignore rule."""
        index = self._scratch / "agent-index"
        try:
            self._source.copy(".git/index", index)
            paths = self._git.with_environment(GIT_INDEX_FILE=index).records("ls-files", "-z", "--sparse")
        except (Unreadable, GitFailed):
            return set()
        return {*paths, *_folders_of(path for path in paths if path.count("/") <= DEEPEST)}


def _folders_of(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders
