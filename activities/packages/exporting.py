"""Writes the package of a task or an objective. It changes nothing that is on record."""

import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from activities.packages import records
from activities.packages.contents import Contents, Holdings
from activities.packages.manifest import ATTACHMENTS, EVENTS, TURNS, Kind, Manifest
from activities.packages.packer import Packer
from activities.packages.writer import Writer, chunks_of, writing
from activities.sandbox.base import holds_workspace
from activities.workspace.jobs import in_thread
from activities.workspace.unsaved import fresh_checkpoint
from activities.workspace.workspaces import Workspaces
from domain.errors import NotFound, SetupFailed
from domain.packages import WorkspaceMode
from store import attachment_files, exports
from store.database import Database
from store.exports import Subject
from store.tables import Task

# Records that follow a position, and the position of the last of them.
Pages = Callable[[int], Awaitable[tuple[Sequence[BaseModel], int]]]


async def export(
    database: Database, workspaces: Workspaces, subject: Subject, mode: WorkspaceMode | None, target: IO[bytes]
) -> Manifest:
    row, redactor = subject.row, subject.redactor
    holdings = await _holdings(workspaces, subject, database.home.sandboxes)

    async def turns(after: int) -> tuple[Sequence[BaseModel], int]:
        found = await database.read(exports.turns_after, row, after)
        return await in_thread(lambda: [records.of_turn(each, redactor) for each in found]), after + len(found)

    async def events(after: int) -> tuple[Sequence[BaseModel], int]:
        found = await database.read(exports.events_after, subject, after)
        return await in_thread(lambda: records.of_events(found, redactor)), found[-1].seq if found else after

    def pack(writer: Writer) -> Manifest:
        packer = Packer(writer, redactor)
        workspace = Contents(packer, holdings).pack(mode)
        for number, file in enumerate(subject.attachments, 1):
            path = os.fsdecode(f"{ATTACHMENTS}/{number}/{file.name}".encode())
            packer.add_file(path, Kind.FILE, file.size, chunks_of(attachment_files.fetch(database, file.blob)))
        packer.refuse_secrets()
        return records.manifest(subject, workspace)

    with writing(target) as writer:
        manifest = await in_thread(lambda: pack(writer))
        await _write_pages(writer, TURNS, turns)
        await _write_pages(writer, EVENTS, events)
        await in_thread(lambda: writer.finish(manifest))
    return manifest


async def _holdings(workspaces: Workspaces, subject: Subject, sandboxes: Path) -> Holdings:
    """A sandbox is read as it is now, in mid-turn too."""
    row, urls = subject.row, {each.name: each.url for each in subject.project.repositories}
    if isinstance(row, Task):
        store, folder, checkpoint, bases = workspaces.store(row.key), sandboxes / row.key, row.checkpoint, row.bases
    else:
        store, folder = workspaces.store(row.id), sandboxes / row.id
        checkpoint, bases = (row.files.checkpoint, row.files.bases) if row.files else (None, None)
    if bases is None:
        return Holdings(store, absence="It has no workspace yet.")
    stored = Holdings(store, checkpoint, bases, urls)
    try:
        if holds_workspace(folder):
            saved = await fresh_checkpoint(workspaces, store.task, folder, bases, checkpoint)
            # It may have been removed meanwhile.
            if holds_workspace(folder):
                return replace(stored, checkpoint=saved.id, folder=folder, missed=saved.warnings)
        await in_thread(lambda: store.require_all(checkpoint, bases))
    except (NotFound, SetupFailed) as error:
        return replace(stored, checkpoint=None, absence=str(error))
    return (
        replace(stored, absence="Its sandbox is gone, and left no checkpoint.") if bases and not checkpoint else stored
    )


async def _write_pages(writer: Writer, name: str, pages: Pages) -> None:
    with writer.lines(name) as write:
        page, after = await pages(0)
        while page:
            await in_thread(partial(write, page))
            page, after = await pages(after)
