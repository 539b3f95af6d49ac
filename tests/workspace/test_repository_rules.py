import json
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from domain.errors import Invalid
from domain.workspace import check_branch, check_url, is_local, path_bytes, path_text, repository_names
from tests.support.repositories import GIT_ENVIRONMENT


@pytest.mark.parametrize(
    ("url", "local"),
    [
        ("/srv/my repo", True),
        ("file:///srv/app.git", True),
        ("https://example.com/team/app.git", False),
        ("https://team@example.com/app", False),
        ("ssh://git@example.com:2222/app", False),
        ("ssh://git@[::1]/app", False),
        ("git@example.com:team/app.git", False),
    ],
)
def test_good_urls(url, local):
    check_url(url)
    assert is_local(url) == local


@pytest.mark.parametrize(
    "url",
    [
        "",
        "-u",
        "ext::sh -c x",
        "fd::3",
        "app",
        "./app",
        "~/app",
        "../a:b",
        "ftp://example.com/a",
        "ssh://-o/a",
        "/a\nb",
    ],
)
def test_bad_urls(url):
    with pytest.raises(Invalid):
        check_url(url)


@pytest.mark.parametrize(
    "url",
    [
        "https://me:SECRET@example.com/a",
        "https://ghp_SECRET@example.com/a",
        "https://example.com/a?token=SECRET",
        "me:SECRET@example.com:a",
    ],
)
def test_a_credential_in_a_url_is_refused_and_not_repeated(url):
    with pytest.raises(Invalid, match="repository's token") as refusal:
        check_url(url)
    assert "SECRET" not in str(refusal.value)


@given(st.lists(st.sampled_from([*"ab/.-@{ ~^:?*[\\é\n", ".lock", "HEAD"]), max_size=5).map("".join))
def test_branch_rules_agree_with_git(name):
    command = ["git", "check-ref-format", f"refs/heads/{name}"]
    valid = subprocess.run(command, env=GIT_ENVIRONMENT).returncode == 0
    if valid and not name.startswith("-") and name not in ("@", "HEAD"):
        check_branch(name)
    else:
        with pytest.raises(Invalid):
            check_branch(name)


def test_folder_names_are_safe_and_distinct():
    urls = ["https://example.com/a/app.git", "git@example.com:App", "/srv/app/.git/", "/srv/my repo", "/..", "/-x"]
    assert repository_names(urls) == ["app", "App-2", "app-3", "my-repo", "repository", "x"]


@given(st.binary())
@example(b'"\\351"')
@example(b"\xe9\\351")
def test_any_file_name_survives_json(raw):
    assert path_bytes(json.loads(json.dumps(path_text(raw), ensure_ascii=False).encode())) == raw
