from contextlib import closing

import pytest

from tests.support.repositories import git, make_repository
from tests.workspace.http_remote import HttpRemote
from tests.workspace.rig import Task


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return folder


@pytest.fixture
def source(tmp_path):
    files = {"a.txt": "one\ntwo\nthree\n", "b.txt": "bee\n", "lib/c.txt": "sea\n", ".gitignore": "*.log\nbuild/\n"}
    return make_repository(tmp_path / "my repo", files)


@pytest.fixture
def task(tmp_path, source):
    return Task(tmp_path, source).create()


@pytest.fixture
def remote(tmp_path, source):
    """A bare copy of `source` at `remote.folder`, served at `remote.address`."""
    git(tmp_path, "clone", "--bare", source, "served/app.git")
    with closing(HttpRemote(tmp_path / "served")) as server:
        server.folder, server.address = tmp_path / "served/app.git", f"{server.url}/app.git"
        yield server
