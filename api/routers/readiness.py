"""How a project's sandboxes are made ready."""

import asyncio
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import ConfigDict, Field, StringConstraints

from activities.readiness import inspection
from activities.readiness.inspection import RecipeFile, RecipeProposal
from activities.readiness.shelf import Shelf, Summary
from activities.workspace.jobs import in_thread
from activities.workspace.mirrors import Mirror
from api.calls import Call, MayAdminister, MayView, Paging
from api.schemas.common import NO_NUL, Body, Items, View
from domain.copied_files import MAX_FILE_CHARS
from domain.recipes import Recipe, combine, overridden
from store import readiness
from store.database import Tx
from store.rows import find, page_of_list
from store.tables import Project, Secret

router = APIRouter(prefix="/projects/{project_id}", tags=["getting ready"])


class RecipeView(View):
    files: list[RecipeFile] = Field(description="One for each repository.")
    in_force: Recipe = Field(description="What a task that began now would get: those files, under the project's own.")
    default_image: str


class FileContent(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"content": "DATABASE_NAME=shop\n"}]})

    content: Annotated[str, StringConstraints(max_length=MAX_FILE_CHARS), NO_NUL]


class FileView(View):
    path: str
    created_at: datetime


@router.get("/recipe", summary="Read what each repository's stoker.toml says, or what is wrong with it")
async def get_recipe(call: MayView, project_id: str) -> RecipeView:
    """Each repository is fetched first."""
    project, mirrors = await _mirrors(call, project_id)
    files = await asyncio.gather(*(in_thread(lambda each=each: inspection.recipe_file(each)) for each in mirrors))  # type: ignore[misc]
    declared = combine({each.repository: each.recipe for each in files if each.recipe}, [f.repository for f in files])
    return RecipeView(
        files=files,
        in_force=overridden(
            declared, project.image, project.setup_command, project.checks, project.settings.reuse_setup
        ),
        default_image=call.backend.database.settings.default_image,
    )


@router.get("/recipe/proposals", summary="Propose a stoker.toml for each repository, from its lock files")
async def list_recipe_proposals(call: MayView, project_id: str, window: Paging) -> Items[RecipeProposal]:
    page = page_of_list((await _mirrors(call, project_id))[1], window)
    return Items[RecipeProposal].of(await in_thread(lambda: page.map(inspection.proposal)))


@router.get("/setups", summary="List the results of set-up that are kept for reuse")
async def list_setups(call: MayView, project_id: str, window: Paging) -> Items[Summary]:
    project = await call.read(lambda tx: find(tx, Project, project_id))
    return Items[Summary].of(page_of_list(_shelf(call).summaries(project.id), window))


@router.delete("/setups", status_code=204, summary="Forget them, so that the next task runs set-up")
async def forget_setups(call: MayAdminister, project_id: str) -> None:
    project = await call.read(lambda tx: find(tx, Project, project_id))
    await in_thread(lambda: _shelf(call).clear(project.id))


@router.get("/files", summary="List the files that are copied into each workspace")
async def list_copied_files(call: MayAdminister, project_id: str, window: Paging) -> Items[FileView]:
    found = await call.read(lambda tx: readiness.files_of(tx, project_id))
    return Items[FileView].of(page_of_list(found, window).map(_file_view))


@router.put("/files/{path:path}", summary="Store an ignored file, such as .env, to copy into each workspace")
async def put_copied_file(call: MayAdminister, project_id: str, path: str, body: FileContent) -> FileView:
    """It is kept like a secret: encrypted, and never given out again. No checkpoint takes it."""
    return _file_view(await call.write(lambda tx: readiness.put_file(tx, project_id, path, body.content)))


@router.delete("/files/{path:path}", status_code=204, summary="Stop copying a file in")
async def remove_copied_file(call: MayAdminister, project_id: str, path: str) -> None:
    await call.write(lambda tx: readiness.remove_file(tx, project_id, path))


def _file_view(secret: Secret) -> FileView:
    return FileView.of(secret, path=secret.name)


def _shelf(call: Call) -> Shelf:
    return Shelf(call.backend.database.home.root)


async def _mirrors(call: Call, project_id: str) -> tuple[Project, list[Mirror]]:
    def read(tx: Tx) -> tuple[Project, dict[str, str]]:
        project = find(tx, Project, project_id)
        return project, readiness.tokens_of(tx, project)

    project, tokens = await call.read(read)
    return project, list(call.backend.workspaces.mirrors(project.repositories, tokens).values())
