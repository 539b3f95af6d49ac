"""Receives a package, and readies all of it that is not SQL. None of it counts until one transaction names it."""

import asyncio
import hashlib
import os
import shutil
import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from activities.beginnings import describe
from activities.packages import history, matching, merging, original
from activities.packages.manifest import ATTACHMENTS, WORKSPACE
from activities.packages.merging import DoesNotApply
from activities.packages.objects import SMALL_WINDOWS
from activities.packages.original import Original
from activities.packages.reader import Package, reading
from activities.packages.writer import CHUNK_BYTES, as_text
from activities.workspace.files import discard, locked, sync
from activities.workspace.jobs import in_thread
from activities.workspace.workspaces import Workspaces
from domain.errors import SetupFailed, Unavailable
from domain.events import fit_to_show
from domain.limits import MAX_UPDATE_CHARS, MIB
from domain.packages import MOST_TIMES_UNPACKED, Provenance, WorkspaceMode, check_size
from domain.prompts import one_line
from domain.redaction import Redactor
from domain.workspace import Base, some_of
from store import attachment_files, imports
from store.attachments import Upload
from store.database import Database
from store.imports import Arrival, Destination

_MOST_WARNINGS = 20
_SOURCES = {"task": "a task", "objective": "an objective", "folder": "a folder"}


@dataclass(frozen=True)
class Received:
    package: Package
    path: Path
    digest: bytes


@asynccontextmanager
async def receive(database: Database, content: AsyncIterable[bytes]) -> AsyncIterator[Received]:
    """The package is checked, and lies in a folder of its own that goes at the end."""
    limit_mb = database.settings.import_limit_mb
    draft = Path(tempfile.mkdtemp(prefix=".", dir=database.home.transfers))
    with ExitStack() as stack:
        # The sweep takes a folder that has no lock, unless its name begins with a dot.
        await in_thread(lambda: stack.enter_context(locked(draft)))
        path = draft.rename(draft.with_name(draft.name[1:])) / "package.zip"
        try:
            digest = await _save(content, path, limit_mb)
            most = MOST_TIMES_UNPACKED * limit_mb * MIB
            package = await in_thread(lambda: stack.enter_context(reading(path, most)))
            if (needed := package.manifest.unpacked_bytes) > shutil.disk_usage(path).free:
                raise Unavailable(
                    f"The service's disk lacks the {needed // MIB:,} MB that this needs. Run `stoker gc`."
                )
            yield Received(package, path, digest)
        finally:
            await asyncio.to_thread(discard, path.parent)


async def _save(content: AsyncIterable[bytes], path: Path, limit_mb: int) -> bytes:
    digest, pending, size = hashlib.sha256(), bytearray(), 0
    with path.open("wb") as file:

        def write() -> None:
            digest.update(pending)
            file.write(pending)
            pending.clear()

        async for chunk in content:
            check_size(size := size + len(chunk), limit_mb)
            pending += chunk
            if len(pending) >= CHUNK_BYTES:
                await in_thread(write)
        write()
    return digest.digest()


async def prepare(
    workspaces: Workspaces, name: str, received: Received, destination: Destination, *, require_matching_base: bool
) -> Arrival:
    """Fills the store called `name`."""
    package, store, redactor = received.package, workspaces.store(name), destination.redactor
    record, repositories = package.manifest.workspace, destination.project.repositories
    turns = await in_thread(lambda: history.past_turns(package, redactor))
    uploads = await in_thread(lambda: _attachments(package, received.path.parent))
    fit = partial(fit_to_show, redactor=redactor, limit=MAX_UPDATE_CHARS)
    source = one_line(package.manifest.task.key or _SOURCES[package.manifest.kind])
    provenance = Provenance(source[:100], record.mode, (), tuple(map(fit, _warnings(package))))
    pairs, folder = matching.pair(record.repositories, repositories), received.path.with_name("clones")
    arrival = Arrival(provenance, turns, attachments=uploads)
    if record.mode is WorkspaceMode.NONE and not turns and all(item.area == ATTACHMENTS for item in package.items):
        chosen = package.manifest.task.base_branches
        return replace(
            arrival, base_branches={each.name: chosen[each.name] for each in repositories if each.name in chosen}
        )
    bases, branches = await _clone(workspaces, name, folder, package, destination, pairs)
    found = [] if record.mode is WorkspaceMode.NONE else matching.differences(record.repositories, pairs, bases)
    arrival = replace(arrival, provenance=replace(provenance, differences=tuple(map(fit, found))))
    moves = matching.moves(package, pairs, repositories)
    try:
        if found and require_matching_base:
            raise DoesNotApply(f"A matching base was required. {' '.join(found)}")
        await in_thread(lambda: merging.relocate(package, moves, bases))
        sorted_out = None
        if package.manifest.kind == "folder":
            await in_thread(lambda: merging.replace_files(package, folder, bases))
            sorted_out = (await workspaces.checkpoint(name, folder, bases, None)).id
        checkpoint = await in_thread(lambda: merging.merge(store, package, bases, moves, sorted_out))
    except DoesNotApply as refusal:
        await workspaces.remove(name)
        return Arrival(arrival.provenance, refusal=fit(f"Nothing of the package was applied. {refusal}"))
    await in_thread(partial(sync, received.path))
    kept = Original(mode=record.mode, checkpoint=checkpoint, moves=moves)
    await in_thread(lambda: original.keep(store, received.path, kept))
    store.git = store.git.with_settings(SMALL_WINDOWS)
    files = await in_thread(lambda: describe(store, checkpoint, bases, redactor))
    if record.mode is WorkspaceMode.FULL:
        filled = {item.path.split("/")[1] for item in package.items if item.area == WORKSPACE}
        emptied = [base.repository for base in bases if base.commit and base.repository not in filled]
        said = [
            f"A full workspace replaces everything, so all the files of {each} show as deleted." for each in emptied
        ]
        arrival = replace(arrival, provenance=replace(arrival.provenance, warnings=(*provenance.warnings, *said)))
    return replace(arrival, files=files, base_branches=branches)


async def send_attachments(database: Database, arrival: Arrival) -> None:
    for _, upload in arrival.attachments:
        await asyncio.to_thread(attachment_files.send, database, upload.blob, upload.path)


async def store_events(database: Database, task_id: int, package: Package, redactor: Redactor) -> int:
    """Returns how many there are."""
    batches, stored = history.past_events(package, redactor), 0
    while batch := await in_thread(lambda: next(batches, None)):
        await database.write(imports.store_events, task_id, stored, batch)
        stored += len(batch)
    return stored


async def _clone(
    workspaces: Workspaces, name: str, folder: Path, package: Package, destination: Destination, pairs: matching.Pairs
) -> tuple[Sequence[Base], Mapping[str, str]]:
    """On the branches that the task had chosen, if the project's repositories have them, or else on its own."""
    (folder / WORKSPACE).mkdir(parents=True)
    repositories, tokens = destination.project.repositories, destination.tokens
    chosen = {pairs[each].name: branch for each, branch in package.manifest.task.base_branches.items() if each in pairs}
    try:
        wanted = [replace(each, branch=chosen.get(each.name, each.branch)) for each in repositories]
        return (await workspaces.create(name, folder, wanted, tokens)).bases, chosen
    except SetupFailed:
        if not chosen:
            raise
    return (await workspaces.create(name, folder, repositories, tokens)).bases, {}


def _attachments(package: Package, folder: Path) -> list[tuple[str, Upload]]:
    uploads = []
    for number, item in enumerate(item for item in package.items if item.area == ATTACHMENTS):
        with (path := folder / f"attachment-{number}").open("wb") as file:
            file.writelines(package.chunks(item.member))
        sync(path)
        name = one_line(os.fsencode(item.path.rpartition("/")[2]).decode(errors="ignore"))
        uploads.append((name if name.strip(".") else "attachment", Upload(path, item.size, b"")))
    return uploads


def _warnings(package: Package) -> list[str]:
    record = package.manifest.workspace
    warnings = [f"The package has no workspace. {record.reason}"] if record.reason and record.repositories else []
    if strays := package.strays():
        warnings.append(f"Passed over, since the package does not list them: {some_of([*map(as_text, strays)])}.")
    return warnings + record.warnings[:_MOST_WARNINGS]
