"""What each user looks after for themselves."""

from fastapi import APIRouter, Response

from api import cookies
from api.calls import IfMatch, SignedIn, tagged
from api.schemas.users import PasswordChange, ProfileEdit, UserView, user_view
from domain.errors import Invalid, Unauthenticated
from store import passwords, users
from store.database import Tx
from store.rows import find
from store.tables import User

router = APIRouter(prefix="/me", tags=["users"])


@router.get("", summary="Read who you are")
async def get_me(call: SignedIn, response: Response) -> UserView:
    return tagged(response, user_view(await call.read(lambda tx: find(tx, User, call.person.id))))


@router.patch("", summary="Change your name")
async def edit_me(call: SignedIn, body: ProfileEdit, version: IfMatch, response: Response) -> UserView:
    """An administrator changes email addresses, since single sign-on finds a user by theirs."""
    edited = await call.write(lambda tx: users.edit(tx, call.person.id, body.given(), version))
    return tagged(response, user_view(edited))


@router.put("/password", status_code=204, summary="Set or change your password")
async def change_password(call: SignedIn, body: PasswordChange) -> None:
    """It ends your other sessions. Your tokens go on working."""
    user, address = (
        await call.read(lambda tx: users.who_may_set_password(tx, call.person.id)),
        cookies.address_of(call.request),
    )
    if user.password_hash:
        if not body.current_password:
            raise Invalid("current_password: give your present password.")
        try:
            user = await passwords.verify(call.backend.database, user.email or "", body.current_password, address)
        except Unauthenticated:
            # A 401 would say that the session has ended.
            raise Invalid("current_password: that is not your present password.") from None
    password_hash = await passwords.hashed(body.password)

    def change(tx: Tx) -> None:
        users.set_password(tx, passwords.confirm(tx, user, address), password_hash, keep_session=call.token)

    await call.write(change)
