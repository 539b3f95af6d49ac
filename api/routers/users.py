"""The people who may sign in."""

from fastapi import APIRouter, Response

from api import cookies
from api.calls import Call, MayAdminister, Paging, SignedIn, tagged
from api.schemas.common import Items
from api.schemas.users import InvitedUser, LinkView, NewUser, UserView, user_view
from store import users
from store.database import Tx
from store.rows import find, page_of_list
from store.tables import User

router = APIRouter(tags=["users"])


@router.get("/me", summary="Read who you are")
async def get_me(call: SignedIn, response: Response) -> UserView:
    return tagged(response, user_view(await call.read(lambda tx: find(tx, User, call.person.id))))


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


def _invitation(tx: Tx, call: Call, user: User) -> LinkView:
    link, code = users.invite(tx, user)
    return LinkView.of(link, url=cookies.link_to(call.request, link.purpose.path(code)))
