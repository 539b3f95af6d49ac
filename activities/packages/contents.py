"""Chooses which of a task's files go into its package, and records what does not."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from activities.packages import large_files, original
from activities.packages.loose import OUTWARD, Listing
from activities.packages.manifest import LFS, OUTPUT, WORKSPACE, Kind, RepositoryRecord, WorkspaceRecord
from activities.packages.objects import entries_at, sizes_of
from activities.packages.packer import Packer, links_in
from activities.packages.writer import as_text, leave_out
from activities.workspace.areas import SUBMODULE, Entries, repository_area
from activities.workspace.files import locked
from activities.workspace.store import TaskStore
from activities.workspace.untrusted import Unreadable, UntrustedFolder
from domain.package_paths import links_leading_out, without_credentials
from domain.packages import WorkspaceMode, why_too_large
from domain.workspace import Base, some_of

_FALL_BACK = "Export the full workspace instead."


@dataclass(frozen=True)
class Holdings:
    """Where the files of a task or an objective are."""

    store: TaskStore
    checkpoint: str | None = None
    bases: Sequence[Base] = ()
    urls: Mapping[str, str] = field(default_factory=dict)
    # The sandbox's folder, while it has one.
    folder: Path | None = None
    # What the checkpoint could not take from there.
    missed: Sequence[str] = ()
    # Why there is no workspace to export.
    absence: str | None = None


class Contents:
    def __init__(self, packer: Packer, holdings: Holdings) -> None:
        self._packer, self._holdings, self._store = packer, holdings, holdings.store
        self._original = original.of(self._store)
        repositories = [
            RepositoryRecord(
                name=base.repository,
                remote=without_credentials(holdings.urls.get(base.repository, "")) or None,
                branch=base.branch,
                commit=base.origin,
            )
            for base in holdings.bases
        ]
        self._record = WorkspaceRecord(mode=WorkspaceMode.NONE, repositories=repositories)

    def pack(self, asked: WorkspaceMode | None) -> WorkspaceRecord:
        """By default it is a delta, unless the files came in as a full workspace."""
        was_full = self._original is not None and self._original.mode is WorkspaceMode.FULL
        mode = asked or (WorkspaceMode.FULL if was_full else WorkspaceMode.DELTA)
        if mode is WorkspaceMode.NONE or self._holdings.absence:
            self._record.reason = self._holdings.absence or "It was not asked for."
        elif mode is WorkspaceMode.FULL:
            self._pack_full()
        elif not was_full and self._is_as_imported():
            with original.package_of(self._store) as package:
                self._packer.add_items(package, (item for item in package.items if item.area in (WORKSPACE, LFS)))
                self._record = package.manifest.workspace
        else:
            self._pack_delta()
        self._pack_whole(self._entries(OUTPUT))
        return self._record

    def _is_as_imported(self) -> bool:
        if self._original is None or self._holdings.missed:
            return False
        now, then = self._holdings.checkpoint, self._original.checkpoint
        return self._store.tree_of(now, WORKSPACE) == self._store.tree_of(then, WORKSPACE)

    def _pack_delta(self) -> None:
        store, bases, record = self._store, self._holdings.bases, self._record
        now, before = self._entries(WORKSPACE), Entries()
        for base in bases:
            # Against the repository's own commit, so that the work of prerequisites is carried too.
            before |= entries_at(store, base.origin, under=repository_area(base).path)
        names = {base.repository for base in bases}
        # With no repository, those files are the whole result. An import's may be of one that this project lacks.
        unowned = {path for path in now if path.split("/")[1] not in names} if bases and not self._original else set()
        leave_out(record, ((path, "outside every repository") for path in sorted(unowned)))
        changed = {path: entry for path, entry in now.items() if before.get(path) != entry and path not in unowned}
        deleted = sorted(before.keys() - now.keys())
        size = sum(sizes_of(store, changed).values())
        size += sum(file.stat().st_size for file in large_files.behind(store, changed))
        if missed := " ".join(self._holdings.missed):
            record.reason = f"The delta would be incomplete. {missed} {_FALL_BACK}"
        elif excess := why_too_large(len(changed) + len(deleted), size):
            record.reason = f"{excess} {_FALL_BACK}"
        else:
            record.mode = WorkspaceMode.DELTA
            self._packer.add_entries(store, changed)
            for path in deleted:
                self._packer.add_mention(path, Kind.DELETED)
            if outward := [*map(as_text, links_leading_out(links_in(store, changed)))]:
                advice = "Remove them, or export the full workspace, which leaves them out."
                warning = f"No Stoker will import this, since links lead out of the workspace: {some_of(outward)}."
                record.warnings.append(f"{warning} {advice}")

    def _pack_full(self) -> None:
        self._record.mode = WorkspaceMode.FULL
        entries, folder = self._entries(WORKSPACE), self._holdings.folder
        known = {path for path, entry in entries.items() if not entry.startswith(SUBMODULE)}
        # The project puts these into each of its sandboxes, and they may hold anything.
        leave_out(self._record, ((path, "the project's own file") for path in sorted(self._store.kept_out() - known)))
        known |= self._store.kept_out()
        with ExitStack() as stack:
            if folder:
                # It keeps the folder from being removed meanwhile.
                stack.enter_context(locked(folder))
                listing = Listing(UntrustedFolder(folder, WORKSPACE), WORKSPACE, known)
                self._pack_listed(listing, self._pack_whole(entries, listing.links))
            elif found := stack.enter_context(original.extras(self._store)):
                package, items = found[0], [item for item in found[1] if item.path not in entries]
                outward = self._pack_whole(entries, {item.path: item.target for item in items if item.target})
                self._packer.add_items(package, (item for item in items if item.path not in outward), ignored=True)
            else:
                self._pack_whole(entries)
                self._record.warnings.append("The sandbox is gone, and with it the files that git ignores.")

    def _pack_whole(self, entries: Entries, other_links: Mapping[str, str] | None = None) -> set[str]:
        """Returns the links that are left out, of these and of the others."""
        outward = set(links_leading_out({**links_in(self._store, entries), **(other_links or {})}))
        leave_out(self._record, ((path, OUTWARD) for path in sorted(outward)))
        self._packer.add_entries(self._store, {path: entry for path, entry in entries.items() if path not in outward})
        return outward

    def _pack_listed(self, listing: Listing, outward: set[str]) -> None:
        for path in sorted(listing.links.keys() - outward):
            self._packer.add_mention(path, Kind.LINK, listing.links[path], ignored=True)
        for path, (kind, size) in listing.files.items():
            chunks = listing.chunks(path)
            try:
                first = next(chunks, b"")
                self._packer.add_file(path, kind, size, chain([first], chunks), ignored=True)
            except Unreadable as reason:
                listing.left_out.append((path, str(reason)))
        leave_out(self._record, listing.left_out)

    def _entries(self, area: str) -> Entries:
        return entries_at(self._store, self._holdings.checkpoint, area, area)
