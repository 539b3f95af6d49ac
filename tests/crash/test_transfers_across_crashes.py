"""The service is killed while an export, an import and a clean-up are all under way."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.support.packages import changes, export, finished, offer
from tests.support.repositories import make_repository
from tests.support.stage import folder
from tests.support.waiting import eventually

# While the gate is shut, git stops at one step of each operation, and leaves word that it got there.
GIT = """#!/bin/sh
case "$3 $GIT_DIR" in
"cat-file "*/TA-1 | "commit-tree "*/TA-2 | "commit-tree "*/TA-3)
    if [ -e "{gate}/shut" ]; then
        touch "{gate}/${{GIT_DIR##*/}}"
        while [ -e "{gate}/shut" ]; do sleep 0.05; done
        exit 1
    fi
esac
exec {git} "$@"
"""


def test_each_is_done_or_not_begun(make_service, tmp_path):
    service, gate = make_service(), tmp_path / "gate"
    gate.mkdir()
    (gate / "git").write_text(GIT.format(gate=gate, git=shutil.which("git")))
    (gate / "git").chmod(0o755)
    service.environment["PATH"] = f"{gate}{os.pathsep}{service.environment['PATH']}"
    project = service.start().project(make_repository(tmp_path / "app"))
    exported, cleaned = (finished(service, "echo work > work", project) for _ in range(2))
    package = export(service, exported)
    (folder(service, cleaned) / "workspace/app/by-hand").write_text("in no checkpoint yet\n")
    once = {"Idempotency-Key": "import"}

    (gate / "shut").touch()
    with ThreadPoolExecutor() as pool:
        requests = pool.submit(export, service, exported), pool.submit(offer, service, package, project, once)
        service.call("DELETE", f"/tasks/{cleaned}/sandbox")
        eventually(lambda: all((gate / key).exists() for key in ("TA-1", "TA-2", "TA-3")))
        service.kill()
    (gate / "shut").unlink()
    service.start()

    for request in requests:
        with pytest.raises(httpx2.TransportError):
            request.result()
    assert [task["key"] for task in service.items("/tasks")] == [exported, cleaned]
    eventually(lambda: service.get(cleaned)["sandbox_life"]["state"] == "removed")
    assert changes(service, cleaned) == {"by-hand": "added", "work": "added"}
    eventually(lambda: not any((service.home / "transfers").iterdir()))
    assert [each.name for each in (service.home / "sandboxes").iterdir()] == [exported]
    imported = offer(service, export(service, exported), project, once).json()
    assert changes(service, imported["key"]) == changes(service, exported) == {"work": "added"}
