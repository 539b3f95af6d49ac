"""Talks to the OpenID Connect provider: the code flow, with PKCE, a state and a nonce."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import httpx2
import structlog
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from joserfc.errors import JoseError

from domain.identities import Identity, Refusal, Refused
from store.settings import Settings

log = structlog.get_logger()


async def begin(settings: Settings, redirect_uri: str) -> dict[str, str]:
    """The provider's `url`, with the `state`, `nonce` and `code_verifier` that are in it or behind it."""
    with _as_refusal():
        return dict(await _client_for(settings).create_authorization_url(redirect_uri))


async def finish(settings: Settings, redirect_uri: str, code: str, nonce: str, code_verifier: str) -> Identity:
    client = _client_for(settings)
    with _as_refusal():
        token = await client.fetch_access_token(redirect_uri, code=code, code_verifier=code_verifier)
        claims = token["userinfo"] = await client.parse_id_token(token, nonce)
        if claims is None:
            raise ValueError("The provider gave no ID token.")
        # The standard lets a provider keep the profile out of the ID token.
        if "email" not in claims and "userinfo_endpoint" in client.server_metadata:
            profile = await client.userinfo(token=token)
            if profile.get("sub") != claims["sub"]:
                raise ValueError("The provider's profile is not of the person in its ID token.")
            claims = {**profile, "iss": claims["iss"]}
        return Identity.of(claims, settings.oidc_trust_email)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except (httpx2.HTTPError, AuthlibBaseError, JoseError, ValueError, RuntimeError) as error:
        log.warning("single sign-on failed", cause=f"{type(error).__name__}: {error}")
        raise Refused(Refusal.PROVIDER) from None


def _client_for(settings: Settings) -> Any:
    secret = settings.oidc_client_secret
    return _client(settings.oidc_issuer, settings.oidc_client_id, secret and secret.get_secret_value())


@cache
def _client(issuer: str, client_id: str, client_secret: str | None) -> Any:
    """It keeps the provider's description and keys, and fetches the keys again when it meets a new one."""
    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=client_secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256", "timeout": 15},
    )
