"""Opens pull requests through GitHub's REST API."""

import asyncio
import re
import time
from typing import Any
from urllib.parse import urlsplit

import httpx2

from domain.errors import Conflict
from domain.limits import cut
from domain.workspace import is_local

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28", "User-Agent": "Stoker"}
_ATTEMPTS, _LONGEST_WAIT_SECONDS, _SECONDARY_LIMIT_SECONDS = 4, 60, 60
_TITLE_CHARS, _BODY_CHARS = 250, 65_000
_FIXES = {
    401: "Store a valid token for the repository",
    403: "Give the repository's token write access to pull requests",
    404: "Check that the repository is on GitHub, and that its token can see it",
}


class _Passing(Exception):
    """Trouble that a later attempt may not meet."""

    def __init__(self, what: str, seconds: float | None = None) -> None:
        super().__init__(what)
        self.seconds = seconds


def api_address(url: str) -> str:
    """The address of the repository that git reaches at `url`."""
    parts = urlsplit(url if "://" in url else "ssh://" + url.replace(":", "/", 1))
    path = parts.path.strip("/").removesuffix(".git")
    if is_local(url) or not re.fullmatch(r"[\w.-]+/[\w.-]+", path):
        raise Conflict(
            f"{url} is not a GitHub repository, so it cannot get a pull request. "
            "Give its address on GitHub, or set the project's landing to auto or branch."
        )
    host = parts.hostname or ""
    if host in ("github.com", "www.github.com", "ssh.github.com"):
        root = "https://api.github.com"
    elif host.endswith(".ghe.com"):
        root = f"https://api.{host}"
    elif parts.scheme in ("http", "https"):
        root = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/api/v3"
    else:
        root = f"https://{host}/api/v3"
    return f"{root}/repos/{path}"


class PullRequests:
    def __init__(self, url: str, token: str | None, base: str) -> None:
        self._address, self._base = api_address(url), base
        if not token:
            raise Conflict(f"A pull request needs a token. Store one for the repository {url}, and land again.")
        self._headers = _HEADERS | {"Authorization": f"Bearer {token.strip()}"}

    async def ensure(self, branch: str, commit: str, message: str) -> str:
        """Returns the link. Every attempt looks first, since the one before may have worked unheard."""
        title, _, body = message.strip().partition("\n")
        new = {
            "head": branch,
            "base": self._base,
            "title": cut(title, _TITLE_CHARS),
            "body": cut(body.strip(), _BODY_CHARS),
        }
        attempt = 0
        async with httpx2.AsyncClient(headers=self._headers, timeout=30, follow_redirects=True) as client:
            while True:
                attempt += 1
                try:
                    return await self._find(client, branch, commit) or await self._open(client, new, commit)
                except _Passing as trouble:
                    seconds = 2 ** (attempt - 1) if trouble.seconds is None else trouble.seconds
                    if attempt == _ATTEMPTS or seconds > _LONGEST_WAIT_SECONDS:
                        when = f"in {seconds // 60 + 1:.0f} min" if trouble.seconds else "later"
                        raise _refusal(branch, str(trouble), f"Land again {when}") from None
                    await asyncio.sleep(seconds)

    async def _find(self, client: httpx2.AsyncClient, branch: str, commit: str) -> str | None:
        """A closed one counts only if it had this very commit."""
        owner = self._address.split("/")[-2]
        query = {"head": f"{owner}:{branch}", "state": "all", "per_page": 100}
        pulls = _content(await self._send(client, "GET", params=query), branch)
        found = [pull for pull in pulls if pull["state"] == "open"]
        found += [pull for pull in pulls if pull["head"]["sha"] == commit]
        return str(found[0]["html_url"]) if found else None

    async def _open(self, client: httpx2.AsyncClient, new: dict[str, str], commit: str) -> str:
        answer = await self._send(client, "POST", json=new)
        if answer.status_code == 422 and (link := await self._find(client, new["head"], commit)):
            return link
        return str(_content(answer, new["head"])["html_url"])

    async def _send(self, client: httpx2.AsyncClient, method: str, **options: Any) -> httpx2.Response:
        try:
            answer = await client.request(method, f"{self._address}/pulls", **options)
        except httpx2.RequestError as error:
            raise _Passing(f"GitHub cannot be reached: {type(error).__name__}") from None
        if answer.status_code in (403, 429) and (seconds := _rate_limit(answer)) is not None:
            raise _Passing("the token has met GitHub's rate limit", seconds)
        if answer.is_server_error:
            raise _Passing(_complaint(answer))
        return answer


def _rate_limit(answer: httpx2.Response) -> float | None:
    """The seconds to wait, by GitHub's rules in their order."""
    headers = answer.headers
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(1, int(reset) - time.time())
    # Only its message tells a secondary limit from a missing permission.
    return _SECONDARY_LIMIT_SECONDS if answer.status_code == 429 or "rate limit" in answer.text else None


def _content(answer: httpx2.Response, branch: str) -> Any:
    if not answer.is_success:
        raise _refusal(
            branch, _complaint(answer), f"{_FIXES.get(answer.status_code, 'Put that right')}, and land again"
        )
    return answer.json()


def _complaint(answer: httpx2.Response) -> str:
    try:
        problem = answer.json()
        details = [each.get("message") or f"{each['field']} is {each['code']}" for each in problem.get("errors", ())]
        words = "; ".join([problem["message"], *details])
    except (ValueError, LookupError, AttributeError, TypeError):
        words = answer.reason_phrase
    return f"GitHub answered {answer.status_code}: {cut(words, 500)}"


def _refusal(branch: str, cause: str, fix: str) -> Conflict:
    return Conflict(f"The branch {branch} is pushed, but has no pull request yet ({cause}). {fix}.")
