"""Signing a browser in and out."""

from fastapi import APIRouter, Response

from api import cookies
from api.calls import SignedIn
from api.schemas.users import Acceptance, InvitationCode, LinkView, NewSession, UserView, user_view
from api.visits import Anyone
from domain.users import Purpose
from store import passwords, sessions, users
from store.database import Tx
from store.tables import User

router = APIRouter(tags=["signing in"])
public = APIRouter(tags=["signing in"])


@public.post("/sessions", status_code=201, summary="Sign in with a link's code, or with a password")
async def sign_in(visit: Anyone, body: NewSession) -> UserView:
    """The answer sets the session cookie."""
    if code := body.code:
        return await visit.sign_in("link", lambda tx: sessions.use_link(tx, code, Purpose.SIGN_IN))
    verified = await passwords.verify(visit.database, body.email or "", body.password or "", visit.address)
    return await visit.sign_in("password", lambda tx: passwords.confirm(tx, verified, visit.address))


@public.post("/invitations/look-up", summary="Read whom an invitation is for")
async def look_up_invitation(visit: Anyone, body: InvitationCode) -> UserView:
    return user_view((await visit.database.read(sessions.find_link, body.code, Purpose.SET_PASSWORD))[1])


@public.post("/invitations/accept", summary="Set a password with an invitation's code, and sign in")
async def accept_invitation(visit: Anyone, body: Acceptance) -> UserView:
    """A link that resets a password is used in the same way."""
    # A wrong code costs no hash.
    await look_up_invitation(visit, body)
    password_hash = await passwords.hashed(body.password)

    def accept(tx: Tx) -> User:
        user = sessions.use_link(tx, body.code, Purpose.SET_PASSWORD)
        tx.flush()
        users.set_password(tx, user, password_hash)
        return user

    return await visit.sign_in("invitation", accept)


@router.post("/sign-in-links", status_code=201, summary="Make a link that signs a browser in as you")
async def create_sign_in_link(call: SignedIn) -> LinkView:
    def make(tx: Tx) -> LinkView:
        link, code = sessions.make_link(tx, call.person.id, Purpose.SIGN_IN)
        return LinkView.of(link, url=cookies.link_to(call.request, link.purpose.path(code)))

    return await call.write(make)


@router.delete("/sessions/current", status_code=204, summary="Sign out")
async def sign_out(call: SignedIn, response: Response) -> None:
    await call.write(lambda tx: sessions.end(tx, call.token))
    cookies.forget_session(call.request, response)
