"""Packages a plain folder. This runs in the command line, on the user's own machine."""

import asyncio
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from activities.packages.loose import OUTWARD, Listing
from activities.packages.manifest import (
    EVENTS,
    FORMAT,
    MANIFEST,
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
    if unzipped := _unzipped_package(folder):
        _zip_again(unzipped, target, begin, advance)
        return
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


def _unzipped_package(folder: Path) -> Path | None:
    """Safari unzips what it downloads. Taken for a workspace, that would replace a repository with a manifest."""
    inner = [each for each in folder.iterdir() if not each.name.startswith((".", "__MACOSX"))]
    for candidate in (folder, *(inner if len(inner) == 1 else ())):
        with suppress(OSError, ValueError, AttributeError):
            if json.loads((candidate / MANIFEST).read_bytes()).get("format") == FORMAT:
                return candidate
    return None


def _zip_again(
    folder: Path, target: IO[bytes], begin: Callable[[str, int], None], advance: Callable[[int], None]
) -> None:
    sizes = {file: file.stat().st_size for file in folder.rglob("*") if file.is_file() and not file.is_symlink()}
    begin("Packing", sum(sizes.values()))
    with ZipFile(target, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file, size in sizes.items():
            archive.write(file, as_text(file.relative_to(folder).as_posix()))
            advance(size)
