"""Opens a branch's pull request, unless it has one."""

import asyncio

from activities.github.api import GitHub, Passing, Refused, api_address
from domain.errors import Conflict
from domain.limits import cut

_ATTEMPTS, _LONGEST_WAIT_SECONDS = 4, 60
_TITLE_CHARS, _BODY_CHARS = 250, 65_000
_FIXES = {
    401: "Store a valid token for the repository",
    403: "Give the repository's token write access to pull requests",
    404: "Check that the repository is on GitHub, and that its token can see it",
}


class PullRequests:
    def __init__(self, url: str, token: str | None, base: str) -> None:
        self._owner = api_address(url).split("/")[-2]
        if not token:
            raise Conflict(f"A pull request needs a token. Store one for the repository {url}, and land again.")
        self._url, self._token, self._base = url, token, base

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
        async with GitHub(self._url, self._token) as github:
            while True:
                attempt += 1
                try:
                    return await self._find(github, branch, commit) or await self._open(github, new, commit)
                except Refused as refusal:
                    fix = _FIXES.get(refusal.status, "Put that right")
                    raise _refusal(branch, str(refusal), f"{fix}, and land again") from None
                except Passing as trouble:
                    seconds = 2 ** (attempt - 1) if trouble.seconds is None else trouble.seconds
                    if attempt == _ATTEMPTS or seconds > _LONGEST_WAIT_SECONDS:
                        when = f"in {seconds // 60 + 1:.0f} min" if trouble.seconds else "later"
                        raise _refusal(branch, str(trouble), f"Land again {when}") from None
                    await asyncio.sleep(seconds)

    async def _find(self, github: GitHub, branch: str, commit: str) -> str | None:
        """A closed one counts only if it had this very commit."""
        pulls = await github.every("pulls", head=f"{self._owner}:{branch}", state="all")
        found = [pull for pull in pulls if pull["state"] == "open"]
        found += [pull for pull in pulls if pull["head"]["sha"] == commit]
        return str(found[0]["html_url"]) if found else None

    async def _open(self, github: GitHub, new: dict[str, str], commit: str) -> str:
        try:
            return str((await github.create("pulls", new))["html_url"])
        except Refused as refusal:
            if refusal.status == 422 and (link := await self._find(github, new["head"], commit)):
                return link
            raise


def _refusal(branch: str, cause: str, fix: str) -> Conflict:
    return Conflict(f"The branch {branch} is pushed, but has no pull request yet ({cause}). {fix}.")
