from collections.abc import Sequence

from fastapi import APIRouter, Response

from activities.readiness import caches
from api.calls import Call, IfMatch, MayAdminister, MayView, Paging, SignedIn, tagged
from api.schemas.common import Items
from api.schemas.projects import (
    NewProject,
    NewRepository,
    ProjectEdit,
    ProjectView,
    SecretValue,
    SecretView,
    as_values,
    named,
    tokens_in,
)
from domain.access import in_order
from domain.errors import about
from domain.projects import ProjectSettings
from domain.workspace import Repository
from store import access, projects
from store.database import Tx
from store.rows import find, page_of_list
from store.tables import Project

router = APIRouter(prefix="/projects", tags=["projects"])


def project_view(call: Call, tx: Tx, project: Project) -> ProjectView:
    return ProjectView.of(project, allowed=in_order(access.permissions_in(tx, call.person, project.id)))


@router.post("", status_code=201, summary="Create a project")
async def create_project(call: MayAdminister, body: NewProject) -> ProjectView:
    await call.answer_if_repeated()
    fields = as_values(body.everything()) | {
        "repositories": await _verified(call, body.repositories),
        "settings": ProjectSettings(**body.settings.values()),
    }
    return await call.write(
        lambda tx: project_view(call, tx, projects.create(tx, fields, tokens_in(body.repositories)))
    )


@router.get("", summary="List projects")
async def list_projects(call: SignedIn, window: Paging) -> Items[ProjectView]:
    def read(tx: Tx) -> Items[ProjectView]:
        found = [each for each in projects.everything(tx) if access.is_member(tx, call.person, each.id)]
        return Items[ProjectView].of(page_of_list(found, window).map(lambda each: project_view(call, tx, each)))

    return await call.read(read)


@router.get("/{project_id}", summary="Read a project")
async def get_project(call: MayView, project_id: str, response: Response) -> ProjectView:
    return tagged(response, await call.read(lambda tx: project_view(call, tx, find(tx, Project, project_id))))


@router.patch("/{project_id}", summary="Edit a project")
async def edit_project(
    call: MayAdminister, project_id: str, body: ProjectEdit, version: IfMatch, response: Response
) -> ProjectView:
    """Tasks that already have a workspace keep their repositories."""
    changes = as_values(body.given())
    if "repositories" in changes:
        changes["repositories"] = await _verified(call, body.repositories)
    if "settings" in changes:
        changes["settings"] = body.settings.values()
    tokens = tokens_in(body.repositories or ())
    edited = await call.write(
        lambda tx: project_view(call, tx, projects.edit(tx, project_id, changes, tokens, version))
    )
    return tagged(response, edited)


@router.delete("/{project_id}", status_code=204, summary="Delete a project that has no tasks")
async def delete_project(call: MayAdminister, project_id: str) -> None:
    await call.write(lambda tx: projects.remove(tx, project_id))
    await caches.forget_deleted_projects(call.backend.database)


@router.put("/{project_id}/secrets/{name}", summary="Store a secret, which reaches the sandbox as $NAME")
async def put_secret(call: MayAdminister, project_id: str, name: str, body: SecretValue) -> SecretView:
    with about("name"):
        secret = await call.write(lambda tx: projects.put_secret(tx, project_id, name, body.value))
    return SecretView.of(secret, warning=body.warning)


@router.get("/{project_id}/secrets", summary="List the names of a project's secrets")
async def list_secrets(call: MayAdminister, project_id: str, window: Paging) -> Items[SecretView]:
    found = await call.read(lambda tx: projects.secrets_of(tx, project_id))
    return Items[SecretView].of(page_of_list(found, window).map(lambda secret: SecretView.of(secret, warning=None)))


@router.delete("/{project_id}/secrets/{name}", status_code=204, summary="Remove a secret")
async def remove_secret(call: MayAdminister, project_id: str, name: str) -> None:
    await call.write(lambda tx: projects.remove_secret(tx, project_id, name))


async def _verified(call: Call, given: Sequence[NewRepository]) -> list[Repository]:
    repositories = named(given)
    for index, repository in enumerate(repositories):
        with about(f"repositories.{index}.url"):
            await call.backend.workspaces.verify(repository)
    return repositories
