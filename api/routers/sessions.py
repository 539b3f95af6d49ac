"""Signing a browser in and out."""

from fastapi import APIRouter, Response

from api import cookies
from api.calls import SignedIn
from api.routers import oidc
from api.schemas.accounts import IssuedToken
from api.schemas.users import (
    Acceptance,
    InvitationCode,
    LinkView,
    NewSession,
    SignInMethods,
    SingleSignOn,
    TokenByPassword,
    UserView,
    user_view,
)
from api.visits import Anyone
from domain.users import MIN_PASSWORD_CHARS, Purpose
from store import passwords, people, sessions, users
from store.database import Tx

router = APIRouter(tags=["signing in"])
public = APIRouter(tags=["signing in"])
public.include_router(oidc.public)


@public.get("/sign-in-methods", summary="Read which ways of signing in are on")
async def get_sign_in_methods(visit: Anyone) -> SignInMethods:
    settings = visit.database.settings
    provider = SingleSignOn(name=settings.oidc_name, url=cookies.link_to(visit.request, oidc.START))
    return SignInMethods(
        password=settings.password_sign_in,
        min_password_length=MIN_PASSWORD_CHARS,
        single_sign_on=provider if settings.oidc_issuer else None,
    )


@public.post("/sessions", status_code=201, summary="Sign in with a link's code, or with a password")
async def sign_in(visit: Anyone, body: NewSession) -> UserView:
    """The answer sets the session cookie."""
    if code := body.code:
        return await visit.sign_in(lambda tx: sessions.begin_by_link(tx, code))
    verified = await passwords.verify(visit.database, body.email or "", body.password or "", visit.address)
    return await visit.sign_in(
        lambda tx: sessions.begin(tx, passwords.confirm(tx, verified, visit.address), "password")
    )


@public.post("/tokens/by-password", status_code=201, summary="Make a token with your password")
async def create_token_by_password(visit: Anyone, body: TokenByPassword) -> IssuedToken:
    verified = await passwords.verify(visit.database, body.email, body.password, visit.address)

    def issue(tx: Tx) -> IssuedToken:
        people.admit(tx, passwords.confirm(tx, verified, visit.address))
        token, secret = people.issue_token(tx, verified.id, body.name, body.expires_at)
        return IssuedToken.of(token, token=secret)

    return await visit.write(issue)


@public.post("/invitations/look-up", summary="Read whom an invitation is for")
async def look_up_invitation(visit: Anyone, body: InvitationCode) -> UserView:
    return user_view((await visit.database.read(sessions.find_link, body.code, Purpose.SET_PASSWORD))[1])


@public.post("/invitations/accept", summary="Set a password with an invitation's code, and sign in")
async def accept_invitation(visit: Anyone, body: Acceptance) -> UserView:
    """A link that resets a password is used in the same way."""
    passwords.require_allowed(visit.database.settings)
    # A wrong code costs no hash.
    await look_up_invitation(visit, body)
    password_hash = await passwords.hashed(body.password)
    return await visit.sign_in(lambda tx: users.accept(tx, body.code, password_hash))


@router.post("/sign-in-links", status_code=201, summary="Make a link that signs a browser in as you")
async def create_sign_in_link(call: SignedIn) -> LinkView:
    def make(tx: Tx) -> LinkView:
        link, code = sessions.make_link(tx, call.person.id, Purpose.SIGN_IN, people.limit_of(tx, call.token))
        return LinkView.of(link, url=cookies.link_to(call.request, link.purpose.path(code)))

    return await call.write(make)


@router.delete("/sessions/current", status_code=204, summary="Sign out")
async def sign_out(call: SignedIn, response: Response) -> None:
    await call.write(lambda tx: sessions.end(tx, call.token))
    cookies.forget_session(call.request, response)


@router.delete("/sessions", status_code=204, summary="Sign out of every other browser")
async def sign_out_elsewhere(call: SignedIn) -> None:
    await call.write(lambda tx: sessions.end_all(tx, call.person.id, but=call.token))
