"""The people who may sign in."""

from fastapi import APIRouter, Response

from api import cookies
from api.calls import Call, IfMatch, MayAdminister, Paging, tagged
from api.schemas.common import Items
from api.schemas.users import InvitedUser, LinkView, NewUser, UserEdit, UserView, user_view
from store import users
from store.database import Tx
from store.rows import find, page_of_list
from store.tables import User

router = APIRouter(tags=["users"])


@router.get("/users", summary="List the users")
async def list_users(call: MayAdminister, window: Paging) -> Items[UserView]:
    return Items[UserView].of(page_of_list(await call.read(users.everyone), window).map(user_view))


@router.post("/users", status_code=201, summary="Invite a user")
async def invite_user(call: MayAdminister, body: NewUser) -> InvitedUser:
    """Stoker sends no email: hand the link over yourself. The user can be given roles at once."""

    def invite(tx: Tx) -> InvitedUser:
        user = users.create(tx, **body.everything())
        return InvitedUser.of(user_view(user), invitation=_invitation(tx, call, user))

    return await call.write(invite)


@router.patch("/users/{user_id}", summary="Rename, disable or enable a user, or make them an administrator")
async def edit_user(
    call: MayAdminister, user_id: str, body: UserEdit, version: IfMatch, response: Response
) -> UserView:
    return tagged(response, user_view(await call.write(lambda tx: users.edit(tx, user_id, body.given(), version))))


@router.delete("/users/{user_id}", status_code=204, summary="Remove a user")
async def remove_user(call: MayAdminister, user_id: str) -> None:
    """Their tokens, roles, personal secrets and personal accounts go. Their tasks stay."""
    await call.write(lambda tx: users.remove(tx, user_id))


@router.post("/users/{user_id}/invitation", status_code=201, summary="Make a link with which a user sets a password")
async def reset_password(call: MayAdminister, user_id: str) -> LinkView:
    """It replaces any earlier link. Until it is used, the old password works."""
    return await call.write(lambda tx: _invitation(tx, call, find(tx, User, user_id)))


def _invitation(tx: Tx, call: Call, user: User) -> LinkView:
    link, code = users.invite(tx, user)
    return LinkView.of(link, url=cookies.link_to(call.request, link.purpose.path(code)))
