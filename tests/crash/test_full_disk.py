import itertools
import mmap
import os
import subprocess
import sys
from contextlib import suppress

import pytest

from domain.errors import Unavailable, is_shortage
from tests.support.repositories import commit, repository_with_identity
from tests.support.stage import LAUNCHED, folder, launches, run_command
from tests.support.waiting import eventually
from tests.workspace.rig import Task, contents


@pytest.fixture
def mount_small_disk():
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("mounting a small disk needs root on Linux")
    mounted = []

    def mount(path, size="64m"):
        path.mkdir(parents=True, exist_ok=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", path], check=True)
        mounted.append(path)

    yield mount
    for path in mounted:
        subprocess.run(["umount", "--lazy", path], check=True)


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(1 << 16))
    return path


def start_waiting_agent(service, go):
    key = run_command(service, f"{LAUNCHED}; echo kept > kept.txt; echo first; until [ -e {go} ]; do sleep 0.05; done")
    service.wait_for_output(key, "first")
    return key


def assert_nothing_lost(service, key):
    service.wait_for(key, state="completed")
    assert (service.output(key), launches(service, key)) == (["first"], 1)
    assert service.http.get(f"/tasks/{key}/diff").text.endswith("+kept\n")


def test_a_full_home_refuses_with_the_cause_and_loses_nothing(mount_small_disk, make_service, tmp_path):
    service = make_service(database_url="")
    mount_small_disk(service.home)
    service.start()
    key = start_waiting_agent(service, tmp_path / "go")
    project = service.project()
    ballast = fill(service.home / "ballast")

    refusal = service.http.post("/tasks", json={"project_id": project["id"], "title": "x", "description": "x" * 10**6})
    (tmp_path / "go").touch()
    eventually((folder(service, key) / "out" / "agent-0-0.exit").exists)

    assert (refusal.status_code, "is full" in refusal.json()["detail"]) == (503, True)
    assert service.items("/tasks", project_id=project["id"]) == []
    ballast.unlink()
    assert_nothing_lost(service, key)


def test_a_checkpoint_with_no_room_waits_and_says_why(mount_small_disk, make_service, tmp_path):
    service = make_service()
    mount_small_disk(service.home / "git")
    service.start()
    key = start_waiting_agent(service, tmp_path / "go")
    ballast = fill(service.home / "git" / "ballast")

    (tmp_path / "go").touch()

    assert "No space left" in service.wait_for(key, state="waiting")["reason"]
    ballast.unlink()
    assert_nothing_lost(service, key)


def test_a_fetch_with_no_room_holds_up_a_landing_and_a_start_until_there_is(mount_small_disk, make_service, tmp_path):
    service, repository = make_service(), repository_with_identity(tmp_path / "shop", {"a.txt": "old\n"})
    mount_small_disk(service.home / "git")
    project = service.start().project(repository)
    finished = run_command(service, "echo new > a.txt", project)
    service.wait_for(finished, state="completed")
    commit(repository, {"large": os.urandom(2_000_000).hex()})
    ballast = fill(service.home / "git" / "ballast")
    # Room for everything but the fetch.
    os.truncate(ballast, ballast.stat().st_size - 500_000)

    service.post(f"/tasks/{finished}/land")
    new = run_command(service, "true", project)

    assert "free space" in eventually(lambda: service.get(finished)["landing"]["reason"])
    assert "No space left" in service.wait_for(new, state="waiting")["reason"]
    ballast.unlink()
    service.wait_for(new, state="completed")
    eventually(lambda: service.get(finished)["landing"]["state"] == "landed")
    assert (repository / "a.txt").read_text() == "new\n"


def test_a_new_workspace_waits_for_room_wherever_the_disk_runs_out(mount_small_disk, tmp_path):
    repository = repository_with_identity(tmp_path / "shop", {"a.txt": "one\n", "b.txt": "two\n"})
    for pages in itertools.count(1):
        mount_small_disk(disk := tmp_path / str(pages), size=pages * mmap.PAGESIZE)
        try:
            task = Task(disk, repository).create()
            break
        except Unavailable as error:
            assert is_shortage(error.__cause__)

    assert pages > 10
    assert contents(task.clone) == contents(repository)
