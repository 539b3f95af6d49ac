"""Single sign-on. A browser is sent to these two addresses, and each sends it on."""

import asyncio
import hmac
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from pkgutil import resolve_name
from typing import Annotated, Any

from cryptography.exceptions import InvalidTag
from fastapi import APIRouter, Query
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from api import cookies
from api.visits import Anyone, Visit
from domain.errors import NotFound
from domain.identities import Refusal, Refused
from domain.users import own_page
from store import identities

public = APIRouter(prefix="/oidc", default_response_class=RedirectResponse)

START, _CALLBACK = "/api/v1/oidc/start", "/api/v1/oidc/callback"
_FLOW_SECONDS = 600


class Flow(BaseModel):
    """Kept sealed in a cookie, which ties the provider's answer to the browser that asked."""

    state: str
    nonce: str
    code_verifier: str
    then: str
    expires: float


@public.get("/start", status_code=303, summary="Send the browser to the OpenID Connect provider")
async def start_single_sign_on(
    visit: Anyone, then: Annotated[str, Query(alias="next", description="The page of the board to end on.")] = "/"
) -> RedirectResponse:
    provider = await _provider(visit)
    try:
        begun = await provider.begin(visit.database.settings, cookies.link_to(visit.request, _CALLBACK))
    except Refused as refused:
        return _back(refused.refusal)
    flow = Flow(**begun, then=own_page(then), expires=time.time() + _FLOW_SECONDS)
    sealed = urlsafe_b64encode(visit.database.vault.seal(flow.model_dump_json())).decode()
    response = RedirectResponse(begun["url"], 303)
    # Lax, since the browser comes back from another site.
    response.set_cookie(
        _cookie(visit), sealed, _FLOW_SECONDS, secure=cookies.secure(visit.request), httponly=True, samesite="lax"
    )
    return response


@public.get("/callback", status_code=303, summary="Take the provider's answer, and sign the browser in")
async def finish_single_sign_on(visit: Anyone, state: str = "", code: str = "") -> RedirectResponse:
    """It ends on the board, or on `/sign-in?refusal=`."""
    provider, database, identity = await _provider(visit), visit.database, None
    try:
        flow = _flow(visit, state)
        if not code:
            raise Refused(Refusal.DECLINED)
        callback = cookies.link_to(visit.request, _CALLBACK)
        identity = await provider.finish(database.settings, callback, code, flow.nonce, flow.code_verifier)
        response = RedirectResponse(flow.then, 303)
        await Visit(visit.request, response).sign_in(lambda tx: identities.sign_in(tx, identity))
    except Refused as refused:
        if identity:
            await database.write(identities.note_refusal, identity, refused.refusal, visit.address)
        return _back(refused.refusal)
    response.delete_cookie(_cookie(visit), secure=cookies.secure(visit.request), httponly=True)
    return response


async def _provider(visit: Visit) -> Any:
    if not visit.database.settings.oidc_issuer:
        raise NotFound("Single sign-on is not set up. Set STOKER_OIDC_ISSUER and STOKER_OIDC_CLIENT_ID.")
    # Authlib is slow to import.
    return await asyncio.to_thread(resolve_name, "api.oidc_client")


def _flow(visit: Visit, state: str) -> Flow:
    try:
        sealed = urlsafe_b64decode(visit.request.cookies[_cookie(visit)])
        flow = Flow.model_validate_json(visit.database.vault.unseal(sealed))
    except (KeyError, ValueError, InvalidTag):
        raise Refused(Refusal.EXPIRED) from None
    if flow.expires < time.time() or not hmac.compare_digest(flow.state.encode(), state.encode()):
        raise Refused(Refusal.EXPIRED)
    return flow


def _cookie(visit: Visit) -> str:
    return f"{cookies.cookie_name(visit.request)}_oidc"


def _back(refusal: Refusal) -> RedirectResponse:
    return RedirectResponse(f"/sign-in?refusal={refusal}", 303)
