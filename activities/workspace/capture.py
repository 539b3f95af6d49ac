"""Turns one area of a sandbox's folder into a git tree."""

import hashlib
import os
import stat
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from activities.workspace import gitmodules
from activities.workspace.areas import EXECUTABLE, LINK, PLAIN, SUBMODULE, Area, Entries, read_entries
from activities.workspace.git import EMPTY_TREE, NO_OBJECT, GitFailed, nul_joined
from activities.workspace.scan import Found, Scan
from activities.workspace.statcache import StatCache
from activities.workspace.store import TaskStore
from activities.workspace.untrusted import Unreadable, UntrustedFolder
from domain.workspace import path_text, some_of


class Capture:
    def __init__(self, store: TaskStore, folder: Path, area: Area, scratch: Path) -> None:
        self.area, self._scratch = area, scratch
        self._source = UntrustedFolder(folder, area.path)
        self._git = area.private_git(scratch / "git", store.objects)
        self._cache = StatCache(store.cache_of(area))
        self._base = read_entries(self._git, area.base_tree)
        copied_in = {
            path.removeprefix(f"{area.path}/") for path in store.kept_out() if path.startswith(f"{area.path}/")
        }
        area = replace(area, leaves_out=area.leaves_out | {path for path in copied_in if path not in self._base})
        self._removed = self._removed_submodules()
        kept = (
            {path: entry for path, entry in self._base.items() if path not in self._removed}
            if self._removed
            else self._base
        )
        self._scan = Scan(self._source, area, kept, self._git, scratch)
        self._stage = scratch / "stage"
        self._entries: Entries = {}

    @property
    def submodules(self) -> dict[str, str]:
        """The pinned commit of each one that has files, which are not in the tree."""
        return {path: self._base[path][-40:] for path in self._scan.submodules}

    def write_tree(self) -> str:
        scan = self._scan
        scan.run()
        self._entries = self._cache.unchanged(scan.files)
        staged = self._stage_changed({path: s for path, s in scan.files.items() if path not in self._entries})
        self._entries = self._carried_over() | self._entries
        if not staged and self._entries == self._base:
            return self._git.text("rev-parse", f"{self.area.base_tree}^{{tree}}") if self._base else EMPTY_TREE
        self._load_index(staged)
        if staged:
            self._add(staged)
        return self._git.text("write-tree", "--missing-ok")

    def remember(self) -> None:
        """Call once the tree is safely on disk."""
        read = {path: status for path, status in self._scan.files.items() if path not in self._scan.unreadable}
        self._cache.save(self._entries, read)

    def warnings(self) -> list[str]:
        by_reason = defaultdict(list)
        for path, reason in sorted((self._scan.unreadable | self._scan.left_out).items()):
            by_reason[reason].append(path_text(os.fsencode(f"{self.area.path}/{path}".rstrip("/"))))
        if added := self._added_submodules():
            by_reason["a new submodule, whose files are kept as ordinary ones"] = [
                f"{self.area.path}/{path}" for path in added
            ]
        return [f"Not in the checkpoint ({reason}): {some_of(paths)}." for reason, paths in by_reason.items()]

    def _removed_submodules(self) -> set[str]:
        pinned = {path for path, entry in self._base.items() if entry.startswith(SUBMODULE)}
        listed = gitmodules.listed_in(self._source, self._git, self._scratch) if pinned else None
        if listed is None or pinned <= listed:
            return set()
        return (pinned - listed) & gitmodules.urls_at(self._git, self.area.base_tree).keys()

    def _added_submodules(self) -> list[str]:
        if not self.area.base or self._entries.get(gitmodules.FILE) == self._base.get(gitmodules.FILE):
            return []
        listed = gitmodules.listed_in(self._source, self._git, self._scratch) or set()
        return sorted(listed - gitmodules.urls_at(self._git, self.area.base_tree).keys() - self._base.keys())

    def _stage_changed(self, touched: Found) -> set[str]:
        """Copy to the stage each touched file that differs from the base."""
        staged, links = set(), {}
        for path, status in touched.items():
            mode = LINK if stat.S_ISLNK(status.st_mode) else EXECUTABLE if status.st_mode & stat.S_IXUSR else PLAIN
            target = self._stage / path
            try:
                if mode == LINK:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    links[target] = os.fsdecode(self._source.link_target(path))
                elif path in self._base and self._base[path].endswith(oid := self._blob_id(path, status.st_size)):
                    # Git would normalise its line endings, and report a change that nobody made.
                    self._entries[path] = f"{mode} {oid}"
                    continue
                else:
                    self._source.copy(path, target)
                    target.chmod(0o700 if mode == EXECUTABLE else 0o600)
                staged.add(path)
            except Unreadable as reason:
                self._scan.unreadable[path] = str(reason)
        for link, destination in links.items():  # Last, so that nothing is written through one.
            link.symlink_to(destination)
        return staged

    def _blob_id(self, path: str, size: int) -> str:
        digest = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
        for chunk in self._source.chunks(path):
            digest.update(chunk)
        return digest.hexdigest()

    def _carried_over(self) -> Entries:
        """Submodule pointers, and the last known version of whatever cannot be read now."""
        carried = {path: entry for path, entry in self._base.items() if entry.startswith(SUBMODULE)}
        if unreadable := self._scan.unreadable:
            for path, entry in (self._cache.last_seen() or self._base).items():
                parts = path.split("/")
                if any("/".join(parts[:depth]) in unreadable for depth in range(len(parts) + 1)):
                    carried[path] = entry
        return {path: entry for path, entry in carried.items() if path not in self._removed}

    def _load_index(self, staged: set[str]) -> None:
        """A staged file keeps its base entry for now, from which git learns whether it always had CRLF."""
        if self._base:
            self._git.run("read-tree", self.area.base_tree)
        edits = [f"0 {NO_OBJECT}\t{path}" for path in self._base.keys() - self._entries.keys() - staged]
        edits += [f"{entry}\t{path}" for path, entry in self._entries.items() if self._base.get(path) != entry]
        if edits:
            self._git.run("update-index", "-z", "--index-info", stdin=nul_joined(edits))

    def _add(self, staged: set[str]) -> None:
        git = self._git.in_work_tree(self._stage)
        add, paths = ("update-index", "--add", "--replace", "-z", "--stdin"), nul_joined(sorted(staged))
        try:
            git.run(*add, stdin=paths)
        except GitFailed:
            # A file that is not in the encoding its attributes declare is still work to keep.
            with (self._scratch / "git/info/attributes").open("a") as attributes:
                attributes.write("* !working-tree-encoding\n")
            git.run(*add, stdin=paths)
        records = (record.partition("\t") for record in git.records("ls-files", "--stage", "-z"))
        self._entries = {path: head[:47] for head, _, path in records}
        self._scan.left_out |= dict.fromkeys(staged - self._entries.keys(), "git does not allow the name")
