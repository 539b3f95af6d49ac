import asyncio
import time
from contextlib import closing

import pytest

from activities.github.api import api_address
from activities.github.opening import PullRequests
from domain.errors import Conflict
from tests.support.repositories import git
from tests.workspace.github_stand_in import GitHub
from tests.workspace.http_remote import TOKEN


@pytest.fixture
def github(tmp_path, source):
    git(source, "branch", "work")
    with closing(GitHub(tmp_path / "served", source)) as server:
        yield server


def ensuring(github, token=TOKEN, base="main", commit=None):
    return PullRequests(github.address, token, base).ensure("work", commit or github.branch("work"), "Title\n\nBody")


@pytest.mark.parametrize(
    ("url", "root"),
    [
        ("https://github.com/acme/shop.git", "https://api.github.com"),
        ("git@github.com:acme/shop.git", "https://api.github.com"),
        ("ssh://git@ssh.github.com:443/acme/shop", "https://api.github.com"),
        ("https://acme.ghe.com/acme/shop/", "https://api.acme.ghe.com"),
        ("https://me@git.example.com:8443/acme/shop", "https://git.example.com:8443/api/v3"),
        ("ssh://git@git.example.com:2222/acme/shop.git", "https://git.example.com/api/v3"),
    ],
)
def test_the_api_is_found_from_the_remote(url, root):
    assert api_address(url) == f"{root}/repos/acme/shop"


@pytest.mark.parametrize("url", ["/acme/shop", "file:///acme/shop", "https://git.example.com/a/b/c"])
def test_other_repositories_get_no_pull_request(url):
    with pytest.raises(Conflict, match="not a GitHub repository"):
        api_address(url)


def test_one_is_opened_however_often_it_is_asked_for(github):
    async def race():
        return await asyncio.gather(*(ensuring(github) for _ in range(2)))

    github.troubles = [(429, {"retry-after": "0"}, {"message": "Slow down"}), (502, {}, "")]
    links = {*asyncio.run(race()), asyncio.run(ensuring(github))}
    [pull] = github.pulls
    assert (links, pull["title"], pull["body"]) == ({pull["html_url"]}, "Title", "Body")


def test_a_closed_one_is_followed_by_another_only_for_new_work(github):
    link = asyncio.run(ensuring(github))
    github.pulls[0]["state"] = "closed"
    assert asyncio.run(ensuring(github)) == link
    assert asyncio.run(ensuring(github, commit="1" * 40)) != link


def test_refusals_name_the_cause_and_the_fix(github):
    def refusal(**options):
        with pytest.raises(Conflict) as raised:
            asyncio.run(ensuring(github, **options))
        return str(raised.value)

    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 3000)}
    github.troubles = [(403, spent, {"message": "API rate limit exceeded"}), (403, {}, {"message": "Not accessible"})]
    assert "rate limit). Land again in" in refusal()
    assert "403: Not accessible). Give the repository's token write access" in refusal()
    assert "401: Bad credentials). Store a valid token" in refusal(token="made-up-other")
    assert "422: Validation Failed; base is invalid" in refusal(base="gone")
    assert "needs a token" in refusal(token=None)
    assert github.pulls == []
