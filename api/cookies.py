"""The cookie that holds a browser's session."""

from starlette.requests import HTTPConnection
from starlette.responses import Response

from domain.errors import Forbidden, Unauthenticated
from domain.users import SESSION_LIFE


def session_in(request: HTTPConnection) -> str:
    secret = request.cookies.get(cookie_name(request))
    if not secret:
        raise Unauthenticated(
            "Sign in, or send `Authorization: Bearer TOKEN`. The first token is in the home's `token` file."
        )
    # SameSite lets a page on another port or subdomain through. The guard has refused an Origin that is not ours.
    # Browsers send Sec-Fetch-Site only over https and to loopback, but Origin with everything that is not a read.
    site = request.headers.get("sec-fetch-site")
    reads = request.scope.get("method") in ("GET", "HEAD")
    if not (site in ("same-origin", "none") if site else reads or "origin" in request.headers):
        raise Forbidden("The session cookie works only on the board's own pages. From elsewhere, send a token.")
    return secret


def keep_session(request: HTTPConnection, response: Response, secret: str) -> None:
    seconds = int(SESSION_LIFE.total_seconds())
    response.set_cookie(cookie_name(request), secret, seconds, secure=secure(request), httponly=True, samesite="strict")


def forget_session(request: HTTPConnection, response: Response) -> None:
    response.delete_cookie(cookie_name(request), secure=secure(request), httponly=True, samesite="strict")


def cookie_name(request: HTTPConnection) -> str:
    """Cookies ignore the port, so the name tells two homes apart. The prefix keeps subdomains from setting it."""
    installation = request.app.state.backend.database.home.installation
    return f"{'__Host-' if secure(request) else ''}stoker_{installation}"


def secure(request: HTTPConnection) -> bool:
    return link_to(request, "/").startswith("https:")


def link_to(request: HTTPConnection, path: str) -> str:
    """A whole address on the board. The guard has checked the Host."""
    public_url: str | None = request.app.state.backend.database.settings.public_url
    scheme = "https" if request.scope["scheme"] in ("https", "wss") else "http"
    return (public_url or f"{scheme}://{request.headers['host']}") + path


def address_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""
