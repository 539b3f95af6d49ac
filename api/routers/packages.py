"""Export and import."""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator, Coroutine
from dataclasses import replace
from secrets import token_hex
from typing import IO, Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from activities.beginnings import reserved
from activities.inside.racing import race
from activities.packages import exporting, importing
from activities.packages.importing import Received
from activities.packages.manifest import MANIFEST, Manifest, TaskRecord
from activities.packages.reader import damaged
from activities.packages.writer import CHUNK_BYTES
from api.calls import Call, MayView, SignedIn
from api.relay import at_its_sandbox
from api.routers.objectives import objective_view
from api.routers.tasks import task_view
from api.schemas.common import Id
from api.schemas.objectives import ObjectiveView
from api.schemas.tasks import NewTask, TaskView, as_columns
from domain.access import Permission
from domain.errors import Invalid
from domain.keys import task_key
from domain.limits import cut
from domain.packages import ImportMode, Provenance, WorkspaceMode, check_size
from store import access, exports, imports, objectives, tasks
from store.database import Tx
from store.exports import Subject
from store.imports import Described, Destination
from store.tables import Objective

router = APIRouter(tags=["export and import"])

_ZIP_BODY = {"requestBody": {"required": True, "content": {"application/zip": {}}}}
_CARRIED = {"title", "description", "acceptance_criteria", "priority", "model", "effort", "metadata", "links"}
# A proxy may refuse a long header. The manifest has it all.
_NOTES_IN_HEADER, _NOTE_BYTES = 5, 600

Workspace = Annotated[
    WorkspaceMode | None, Query(description="By default `delta`, or `full` for what was imported as a full workspace.")
]
ProjectId = Annotated[Id | None, Query(description="By default, the project that the package names.")]


class PackageResponse(StreamingResponse):
    media_type = "application/zip"


class ImportedObjective(ObjectiveView):
    imported: Provenance


@router.get("/tasks/{key}/export", summary="Download a task as a package", response_class=PackageResponse)
async def export_task(call: MayView, key: str, workspace: Workspace = None) -> PackageResponse:
    """`Stoker-Workspace` names the mode that it has, and `Stoker-Notes` is a JSON list of what was left out and why."""
    await at_its_sandbox(call, key, if_reachable=workspace is not WorkspaceMode.FULL)
    subject = await call.read(lambda tx: exports.of_task(tx, call.person, tasks.get(tx, key)))
    return await _export(call, subject, task_key(int(subject.row.id)), workspace)


@router.get(
    "/objectives/{objective_id}/export", summary="Download an objective as a package", response_class=PackageResponse
)
async def export_objective(call: SignedIn, objective_id: str, workspace: Workspace = None) -> PackageResponse:
    subject = await call.read(lambda tx: exports.of_objective(tx, objectives.get(tx, call.person, objective_id)))
    return await _export(call, subject, str(subject.row.id), workspace)


@router.get("/imports/check", status_code=204, summary="Learn before an upload whether it would be turned away")
async def check_import(
    call: SignedIn,
    size: Annotated[int, Query(ge=0, description="In bytes.")],
    project_id: ProjectId = None,
    mode: ImportMode = ImportMode.PRESERVE,
) -> None:
    await call.read(lambda tx: access.require_somewhere(tx, call.person, Permission.CREATE))
    check_size(size, call.backend.database.settings.import_limit_mb)
    if project_id:
        await _destination(call, mode, project_id)


@router.post("/imports", status_code=201, summary="Make a task or an objective of a package", openapi_extra=_ZIP_BODY)
async def import_package(
    call: SignedIn,
    project_id: ProjectId = None,
    default_project_id: Annotated[Id | None, Query(description="For a package that names no project.")] = None,
    mode: ImportMode = ImportMode.PRESERVE,
    require_matching_base: Annotated[
        bool, Query(description="If a base differs, apply nothing and make a failed task that says which.")
    ] = False,
) -> TaskView | ImportedObjective:
    """The answer's `imported` says how the bases differ, and what the package lacks."""
    await check_import(call, int(call.request.headers.get("content-length", 0)), project_id, mode)
    try:
        async with importing.receive(call.backend.database, call.request.stream()) as received:
            await call.answer_if_repeated(received.digest)
            manifest = received.package.manifest
            told = _described(manifest.task)
            destination = await _destination(call, mode, project_id, manifest.task.project, default_project_id)
            if mode is ImportMode.OBJECTIVE or (mode is ImportMode.PRESERVE and manifest.kind == "objective"):
                return await _as_objective(call, received, destination, told, require_matching_base)
            return await _as_task(call, received, destination, told, require_matching_base, mode)
    except ClientDisconnect:
        raise Invalid("The upload broke off, and nothing was imported. Send it again.") from None


async def _as_task(
    call: Call, received: Received, destination: Destination, told: Described, strict: bool, mode: ImportMode
) -> TaskView:
    database, workspaces, project_id = call.backend.database, call.backend.workspaces, destination.project.id
    async with reserved(database, workspaces, project_id, call.person.id) as task_id:
        arrival = await importing.prepare(
            workspaces, task_key(task_id), received, destination, require_matching_base=strict
        )
        await importing.send_attachments(database, arrival)
        place = {"id": task_id, "project_id": project_id}

        def create(tx: Tx) -> TaskView:
            return task_view(call, tx, imports.create_task(tx, database.home, call.person, place, told, arrival, mode))

        try:
            if not arrival.refusal:
                stored = await importing.store_events(database, task_id, received.package, destination.redactor)
                arrival = replace(arrival, events=stored)
            return await call.write(create, received.digest)
        finally:
            await database.write(imports.forget_events, task_id)


async def _as_objective(
    call: Call, received: Received, destination: Destination, told: Described, strict: bool
) -> ImportedObjective:
    database, workspaces, name = call.backend.database, call.backend.workspaces, f"obj_{token_hex(8)}"
    try:
        arrival = await importing.prepare(workspaces, name, received, destination, require_matching_base=strict)
        await importing.send_attachments(database, arrival)
        place = {"id": name, "project_id": destination.project.id}

        def create(tx: Tx) -> ImportedObjective:
            objective = imports.create_objective(tx, database.home, call.person, place, told, arrival)
            return ImportedObjective(**dict(objective_view(call, tx, objective)), imported=arrival.provenance)

        return await call.write(create, received.digest)
    finally:
        if not await database.write(lambda tx: tx.get(Objective, name) is not None):
            await workspaces.remove(name)


async def _destination(
    call: Call, mode: ImportMode, asked: str | None, named: str | None = None, default: str | None = None
) -> Destination:
    person = call.person
    return await call.read(
        lambda tx: imports.destination(tx, person, imports.choose_project(tx, person, asked, named, default), mode)
    )


def _described(record: TaskRecord) -> Described:
    try:
        checked = NewTask(project_id="-", **record.model_dump(include={*_CARRIED, "base_branches"}))
    except ValidationError as error:
        raise damaged(f"the task of {MANIFEST}", error) from None
    fields = as_columns({name: getattr(checked, name) for name in _CARRIED})
    agents = [(agent.name, agent.provider) for agent in record.agents]
    return Described(fields, agents, record.column, record.state, record.cause, record.pinned, record.rewind_note)


async def _export(call: Call, subject: Subject, name: str, mode: WorkspaceMode | None) -> PackageResponse:
    """It is written whole before it is sent, so that a refusal is never a download cut short."""
    backend = call.backend
    # It has no name on disk, so no crash can leave it behind.
    file = tempfile.TemporaryFile(dir=backend.database.home.transfers)  # noqa: SIM115
    try:
        manifest = await _while_wanted(
            call, exporting.export(backend.database, backend.workspaces, subject, mode, file)
        )
    except BaseException:
        file.close()
        raise
    record = manifest.workspace
    absence = (
        [f"No workspace was exported. {record.reason}"] if record.reason and mode is not WorkspaceMode.NONE else []
    )
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": f'attachment; filename="{name}.zip"',
        "Stoker-Workspace": record.mode.value,
        "Stoker-Notes": json.dumps([*map(_shortened, (absence + record.warnings)[:_NOTES_IN_HEADER])]),
    }
    return PackageResponse(_sent(file), headers=headers)


async def _while_wanted(call: Call, work: Coroutine[Any, Any, Manifest]) -> Manifest:
    async def until_hung_up() -> Manifest:
        while (await call.request.receive())["type"] != "http.disconnect":
            pass
        raise Invalid("The caller hung up before the package was ready.")

    return await race(work, until_hung_up())


def _shortened(note: str) -> str:
    return cut(note, _NOTE_BYTES * len(note) // len(json.dumps(note)))


async def _sent(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        file.seek(0)
        while chunk := await asyncio.to_thread(file.read, CHUNK_BYTES):
            yield chunk
