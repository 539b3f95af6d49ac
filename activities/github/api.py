"""One repository in GitHub's REST API, with its paging, conditional requests, rate limits and errors."""

import re
import time
from collections import deque
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2
from cachetools import LRUCache

from domain.errors import Conflict
from domain.limits import MIB, cut
from domain.workspace import is_local

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28", "User-Agent": "Stoker"}
_SECONDARY_LIMIT_SECONDS = 60
_PAGE_SIZE, _MAX_PAGES = 100, 30


class Passing(Exception):
    """Trouble that a later attempt may not meet."""

    def __init__(self, what: str, seconds: float | None = None) -> None:
        super().__init__(what)
        self.seconds = seconds


class Refused(Exception):
    def __init__(self, answer: httpx2.Response) -> None:
        super().__init__(_complaint(answer))
        self.status = answer.status_code


class _Page(NamedTuple):
    etag: str | None
    content: Any
    next: str | None
    size: int


# An answer of 304 does not count against the rate limit. GitHub checks the token before it gives one.
_PAGES = LRUCache[str, _Page](32 * MIB, getsizeof=lambda page: page.size)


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


class GitHub(httpx2.AsyncClient):
    """Raises Passing or Refused. A redirect to another host, as for a log, does not take the token along."""

    def __init__(self, url: str, token: str) -> None:
        headers = _HEADERS | {"Authorization": f"Bearer {token.strip()}"}
        super().__init__(base_url=api_address(url), headers=headers, timeout=30, follow_redirects=True)

    async def create(self, path: str, body: dict[str, str]) -> Any:
        return (await self._ask(self.build_request("POST", path, json=body))).json()

    async def read(self, path: str) -> Any:
        return (await self._page(self.build_request("GET", path))).content

    async def every(self, path: str, field: str | None = None, **query: str) -> list[Any]:
        """A whole list, which some routes give under `field`."""
        request, items = self.build_request("GET", path, params={"per_page": _PAGE_SIZE, **query}), []
        for _ in range(_MAX_PAGES):
            page = await self._page(request)
            items += page.content[field] if field else page.content
            if not page.next or httpx2.URL(page.next).netloc != self.base_url.netloc:
                break
            request = self.build_request("GET", page.next)
        return items

    async def last_lines(self, path: str, count: int) -> list[str]:
        answer, lines = await self._ask(self.build_request("GET", path), stream=True), deque[str](maxlen=count)
        try:
            async for line in answer.aiter_lines():
                lines.append(line)
        except httpx2.RequestError as error:
            raise _unreachable(error) from None
        finally:
            await answer.aclose()
        return list(lines)

    async def _page(self, request: httpx2.Request) -> _Page:
        if (known := _PAGES.get(str(request.url))) and known.etag:
            request.headers["If-None-Match"] = known.etag
        answer = await self._ask(request)
        if known and answer.status_code == httpx2.codes.NOT_MODIFIED:
            return known
        following = answer.links.get("next", {}).get("url")
        page = _Page(answer.headers.get("etag"), answer.json(), following, len(answer.content))
        # A last page that is full can gain a successor without changing.
        full = not following and isinstance(page.content, list) and len(page.content) == _PAGE_SIZE
        if page.size < _PAGES.maxsize and not full:
            _PAGES[str(request.url)] = page
        return page

    async def _ask(self, request: httpx2.Request, *, stream: bool = False) -> httpx2.Response:
        try:
            answer = await self.send(request, stream=stream)
            if not answer.is_error:
                return answer
            await answer.aread()
        except httpx2.RequestError as error:
            raise _unreachable(error) from None
        if answer.status_code in (403, 429) and (seconds := _rate_limit(answer)) is not None:
            raise Passing("the token has met GitHub's rate limit", seconds)
        raise Passing(_complaint(answer)) if answer.is_server_error else Refused(answer)


def _unreachable(error: httpx2.RequestError) -> Passing:
    return Passing(f"GitHub cannot be reached: {type(error).__name__}")


def _rate_limit(answer: httpx2.Response) -> float | None:
    """The seconds to wait, by GitHub's rules in their order."""
    headers = answer.headers
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(1, int(reset) - time.time())
    # Only its message tells a secondary limit from a missing permission.
    return _SECONDARY_LIMIT_SECONDS if answer.status_code == 429 or "rate limit" in answer.text else None


def _complaint(answer: httpx2.Response) -> str:
    try:
        problem = answer.json()
        details = [each.get("message") or f"{each['field']} is {each['code']}" for each in problem.get("errors", ())]
        words = "; ".join([problem["message"], *details])
    except (ValueError, LookupError, AttributeError, TypeError):
        words = answer.reason_phrase
    return f"GitHub answered {answer.status_code}: {cut(words, 500)}"
