"""Who works in a project, and with which permissions."""

from collections.abc import Collection
from typing import Annotated

from fastapi import APIRouter, Path

from api.calls import MayAdminister, MayView, Paging
from api.schemas.access import MemberRole, MemberView, RoleGrants, RoleView
from api.schemas.common import Items
from domain.access import Grant
from domain.roles import BUILT_IN
from store import members
from store.database import Tx
from store.rows import page_of_list
from store.tables import User

router = APIRouter(prefix="/projects/{project_id}", tags=["members and roles"])

RoleName = Annotated[str, Path(pattern=r"^[a-z][a-z0-9_-]{0,39}$", description="Lower case, digits, - and _.")]


def role_view(name: str, grants: Collection[Grant]) -> RoleView:
    return RoleView(name=name, permissions=[each for each in Grant if each in grants], built_in=name in BUILT_IN)


@router.get("/members", summary="List the people of a project, with their roles")
async def list_members(call: MayView, project_id: str, window: Paging) -> Items[MemberView]:
    page = page_of_list(await call.read(lambda tx: members.of(tx, project_id)), window)
    return Items[MemberView].of(page.map(lambda found: MemberView.of(found[0], name=found[1].name)))


@router.put("/members/{user_id}", summary="Add a user to a project, or change their role")
async def put_member(call: MayAdminister, project_id: str, user_id: str, body: MemberRole) -> MemberView:
    def put(tx: Tx) -> MemberView:
        return MemberView.of(members.put(tx, project_id, user_id, body.role), name=tx.get_one(User, user_id).name)

    return await call.write(put)


@router.delete("/members/{user_id}", status_code=204, summary="Take a user out of a project")
async def remove_member(call: MayAdminister, project_id: str, user_id: str) -> None:
    await call.write(lambda tx: members.remove(tx, project_id, user_id))


@router.get("/roles", summary="List the built-in roles and the project's own")
async def list_roles(call: MayView, project_id: str, window: Paging) -> Items[RoleView]:
    roles = await call.read(lambda tx: members.roles(tx, project_id))
    return Items[RoleView].of(page_of_list([role_view(*each) for each in roles.items()], window))


@router.put("/roles/{name}", summary="Make a role, or change its permissions")
async def put_role(call: MayAdminister, project_id: str, name: RoleName, body: RoleGrants) -> RoleView:
    await call.write(lambda tx: members.put_role(tx, project_id, name, body.permissions))
    return role_view(name, body.permissions)


@router.delete("/roles/{name}", status_code=204, summary="Remove a role that nobody holds")
async def remove_role(call: MayAdminister, project_id: str, name: RoleName) -> None:
    await call.write(lambda tx: members.remove_role(tx, project_id, name))
