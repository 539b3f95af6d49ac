"""A sandbox between turns: started, stopped when idle, removed, and rebuilt."""

import json
import os
from datetime import UTC, datetime, timedelta

from tests.support.repositories import git, make_repository
from tests.support.stage import folder, is_empty, reached, release, run_command, until
from tests.support.waiting import eventually


def life(service, key, state):
    def found():
        now = service.get(key)["sandbox_life"]
        return now if now["state"] == state else None

    return eventually(found, describe=lambda: f"The sandbox is {service.get(key)['sandbox_life']}, and not {state}")


def test_a_running_task_keeps_its_sandbox_and_a_dirty_finished_one_comes_back_with_its_changes(
    shared_service, tmp_path
):
    service = shared_service
    project = service.project(make_repository(tmp_path / "app", {"a.txt": "old\n", ".gitignore": "cache/\n"}))
    first = f'echo new > a.txt; mkdir cache; touch cache/big "$HOME/here"; mkfifo pipe; {until("go")}'
    key = run_command(service, f"if [ -e by-hand ]; then cat a.txt by-hand; ls; else {first}; fi", project)
    reached(service, key, "here")

    refused = service.cli("gc", key)
    assert (refused.returncode, f"{key} is running" in refused.stderr) == (4, True)
    release(service, key, "go")
    service.wait_for(key, state="completed")
    (folder(service, key) / "workspace/app/by-hand").write_text("after the last turn\n")
    assert service.cli("gc", key).stdout == f"Removed the sandbox of {key}.\n"

    assert not folder(service, key).exists()
    assert [change["path"] for change in service.items(f"/tasks/{key}/changes")] == ["a.txt", "by-hand"]
    warned = service.events(key, "warning")
    service.post(f"/tasks/{key}/follow-ups", text="Again")
    service.wait_for(key, state="completed", turns=2)
    assert service.output(key) == ["new", "after the last turn", "a.txt", "by-hand"]
    assert service.events(key, "warning") == warned


def test_work_that_no_checkpoint_holds_keeps_its_folder_until_forced(shared_service, tmp_path):
    service = shared_service
    aside = (
        "echo x > s; git add s; git stash -q; git switch -qc idea; git commit -q --allow-empty -m i; git switch -q -"
    )
    key = run_command(service, f"{aside}; truncate -s 600M huge", service.project(make_repository(tmp_path / "app")))
    service.wait_for(key, state="completed")

    service.call("DELETE", f"/tasks/{key}/sandbox")

    note = life(service, key, "kept")["note"]
    assert all(part in note for part in ("workspace/app/huge", "stash", "idea", f"stoker gc {key} --force"))
    assert git(folder(service, key) / "workspace/app", "stash", "list")
    service.call("DELETE", f"/tasks/{key}/sandbox", params={"force": True})
    life(service, key, "removed")
    assert not folder(service, key).exists()


def test_damaged_checkpoints_keep_the_folder_until_forced_and_a_landing_says_that_it_waits(shared_service, tmp_path):
    service = shared_service
    project = service.project(make_repository(tmp_path / "app"))
    key = run_command(service, "echo work > file", project)
    service.wait_for(key, state="completed")
    objects = service.home / "git/checkpoints" / key / "objects"
    hidden = objects.rename(objects.with_name("hidden"))

    service.call("DELETE", f"/tasks/{key}/sandbox")
    assert "No checkpoint could be saved" in life(service, key, "kept")["note"]
    service.call("DELETE", f"/tasks/{key}/sandbox", params={"force": True})
    life(service, key, "removed")

    service.post(f"/tasks/{key}/land")
    assert "checkpoints cannot be read or written" in eventually(lambda: service.get(key)["landing"]["reason"])
    hidden.rename(objects)
    eventually(lambda: service.get(key)["landing"]["state"] != "pending")


def test_stop_ends_a_set_up_that_hangs_and_a_failed_one_says_why(shared_service):
    service = shared_service
    project = service.project()
    key = run_command(service, "echo work > file", project)
    service.wait_for(key, state="completed")
    service.call("DELETE", f"/tasks/{key}/sandbox")
    life(service, key, "removed")
    hangs = 'if [ -e "$HOME/here" ]; then echo no registry; exit 3; fi; touch "$HOME/here"; sleep 600'
    service.call("PATCH", f"/projects/{project['id']}", json={"setup_command": hangs})

    service.post(f"/tasks/{key}/sandbox/start")
    reached(service, key, "here")
    service.post(f"/tasks/{key}/sandbox/stop")
    life(service, key, "stopped")
    assert is_empty(service, key)

    failed = service.cli("sandbox", "start", key)
    assert failed.returncode == 1 and "exit status 3" in failed.stderr and "no registry" in failed.stderr
    assert (service.get(key)["state"], service.get(key)["turns"]) == ("completed", 1)


def test_a_container_stops_when_idle_later_if_pinned_and_is_removed_unless_a_follow_up_is_scheduled(
    docker_engine, start_service
):
    service = start_service(engine=docker_engine, sandbox_idle_seconds=0.5, sandbox_retention_seconds=0.5)
    project = service.project(setup_command="echo set up")
    key = run_command(service, f"echo work > file; touch $HOME/here; {until('go')}", project)
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    scheduled = service.post(f"/tasks/{key}/follow-ups", text="Later", send_at=tomorrow.isoformat())
    service.post(f"/tasks/{key}/pin")
    reached(service, key, "here")
    release(service, key, "go")
    service.wait_for(key, state="completed")

    service.post(f"/tasks/{key}/sandbox/start")
    stops_at = datetime.fromisoformat(life(service, key, "running")["stops_at"])
    assert timedelta(hours=47) < stops_at - datetime.now(UTC) <= timedelta(hours=48)
    assert not is_empty(service, key)
    service.post(f"/tasks/{key}/unpin")
    assert "scheduled" in life(service, key, "stopped")["note"]
    assert [container.status for container in service.containers(key)] == ["exited"]
    assert service.http.delete(f"/tasks/{key}/sandbox").status_code == 409
    assert service.post("/storage/gc")["removing"] == []

    service.call("DELETE", f"/tasks/{key}/follow-ups/{scheduled['id']}")
    life(service, key, "removed")
    assert (service.containers(key), folder(service, key).exists()) == ([], False)
    service.post(f"/tasks/{key}/pin")
    service.post(f"/tasks/{key}/sandbox/start")
    life(service, key, "running")
    (container,) = service.containers(key)
    assert container.exec_run(["cat", "/workspace/file"]).output == b"work\n"


def test_gc_shows_the_disk_use_and_frees_only_what_is_idle_or_belongs_to_nothing(service):
    project = service.project()
    idle = run_command(service, "echo '*.bin' > .gitignore; head -c 3000000 /dev/zero > big.bin", project)
    busy = run_command(service, f'touch "$HOME/here"; {until("go")}', project)
    service.wait_for(idle, state="completed")
    reached(service, busy, "here")
    orphan, in_flight = (service.home / "git/checkpoints" / key for key in ("TA-900", "TA-901"))
    for each in (orphan, in_flight):
        each.mkdir()
    os.utime(orphan, (0, 0))

    shown = service.cli("gc", "--dry-run").stdout
    assert f"{busy} is running" in shown and "would free up to 3." in shown
    assert service.post("/storage/gc", idle_seconds=3600)["removing"] == []
    done = json.loads(service.cli("gc", "--json").stdout)

    assert (done["removed"], done["kept"]) == ([idle], {}) and done["freed_bytes"] > 3_000_000
    assert [each["task"] for each in service.call("GET", "/storage")["sandboxes"]] == [busy]
    assert (orphan.exists(), in_flight.exists()) == (False, True)
    assert [change["path"] for change in service.items(f"/tasks/{idle}/changes")] == [".gitignore"]
