"""Packages a plain folder. This runs in the command line, on the user's own machine."""

import asyncio
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from activities.packages.loose import OUTWARD, Listing
from activities.packages.manifest import (
    EVENTS,
    TURNS,
    WORKSPACE,
    Kind,
    Manifest,
    RepositoryRecord,
    TaskRecord,
    WorkspaceRecord,
)
from activities.packages.writer import as_text, leave_out, writing
from activities.workspace.jobs import in_thread
from activities.workspace.untrusted import Unreadable, UntrustedFolder
from domain.errors import Invalid
from domain.package_paths import links_leading_out
from domain.packages import WorkspaceMode
from domain.prompts import title_of
from domain.workspace import repository_names


def pack_folder(
    folder: Path, target: IO[bytes], begin: Callable[[str, int], None], advance: Callable[[int], None]
) -> None:
    # A repository is one part of a workspace. Any other folder is the whole of one.
    names = repository_names([as_text(folder.name)]) if (folder / ".git").exists() else []
    workspace = WorkspaceRecord(mode=WorkspaceMode.FULL, repositories=[RepositoryRecord(name=name) for name in names])
    task = TaskRecord(title=title_of(f"Import of {as_text(folder.name)}"))

    def counted(listing: Listing, path: str) -> Iterator[bytes]:
        try:
            for chunk in listing.chunks(path):
                advance(len(chunk))
                yield chunk
        except Unreadable as reason:
            raise Invalid(f"Cannot read {as_text(path)} in {folder}: {reason}.") from None

    def pack() -> None:
        listing = Listing(UntrustedFolder(folder, "."), "/".join((WORKSPACE, *names)))
        if not listing.files:
            raise Invalid(f"{folder} has no file that can be read. Give the folder that holds the work.")
        outward = set(links_leading_out(listing.links))
        leave_out(workspace, listing.left_out + [(path, OUTWARD) for path in sorted(outward)])
        begin("Packing", sum(size for _, size in listing.files.values()))
        with writing(target) as writer:
            for path, (kind, size) in listing.files.items():
                writer.add_file(path, kind, size, counted(listing, path))
            for path in sorted(listing.links.keys() - outward):
                writer.add_mention(path, Kind.LINK, listing.links[path])
            for name in (TURNS, EVENTS):
                with writer.lines(name) as write:
                    write([])
            writer.finish(Manifest(kind="folder", task=task, workspace=workspace))

    asyncio.run(in_thread(pack))
