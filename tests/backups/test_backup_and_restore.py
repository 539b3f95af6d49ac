"""A backup of a busy service, restored in its place: on another engine, and with the Temporal that it used."""

import asyncio
import random
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Event

from temporalio.client import Client

from store.tables import FollowUp
from tests.backups.offline import PASSPHRASE, write
from tests.support.repositories import git, repository_with_identity
from tests.support.waiting import eventually


def run(service, *arguments, code=0):
    done = service.cli(*arguments, STOKER_BACKUP_PASSPHRASE=PASSPHRASE)
    assert done.returncode == code, done.stderr
    return done.stdout + done.stderr


def churn(service, project, agent, enough):
    """Makes, checkpoints and deletes tasks."""
    earlier = None
    while not enough.is_set():
        key = service.task(project, agent)["key"]
        service.wait_for(key, state="completed")
        if earlier:
            service.call("DELETE", f"/tasks/{earlier}?force=true")
        earlier = key


def schedule_queue(service, recurring):
    async def look():
        client = await Client.connect(service.temporal_address)
        if not [each async for each in await client.list_schedules()]:
            return None
        found = await client.get_schedule_handle(f"recurring/{recurring['id']}").describe()
        return found.schedule.action.task_queue

    return asyncio.run(look())


def test_a_busy_service_is_restored_whole_and_does_nothing_twice(start_service, make_service, postgres, tmp_path):
    original, backup, ledger = start_service(), tmp_path / "stoker.backup", tmp_path / "ledger"
    repository, plan = repository_with_identity(tmp_path / "shop"), random.Random(1).randbytes(3 << 20)
    project = original.project(repository)
    original.call("PUT", f"/projects/{project['id']}/secrets/WORD", json={"value": "made-up-secret"})
    writer = original.agent(project, "echo ${#WORD}; echo line >> notes.txt", max_parallel=2)
    sleeper = original.agent(project, f"[ -e {tmp_path}/quick ] || {{ echo run >> {ledger}; echo begun; sleep 600; }}")
    upload = original.call("POST", "/attachments", params={"name": "plan.bin"}, content=plan)
    landed = original.task(project, writer, attachment_ids=[upload["id"]])["key"]
    (quick := tmp_path / "quick").touch()
    running = original.task(project, sleeper)["key"]
    original.wait_for(running, state="completed")
    quick.unlink()
    original.post(f"/tasks/{running}/follow-ups", text="The second thing")
    original.wait_for(landed, state="completed")
    original.post(f"/tasks/{landed}/land")
    original.wait_for(landed, column="done")
    original.wait_for_output(running, "begun")
    original.post(f"/tasks/{running}/follow-ups", text="Queued behind it")
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    later = original.post(f"/tasks/{landed}/follow-ups", text="Tomorrow", send_at=tomorrow)
    fields = {"project_id": project["id"], "title": "Yearly", "agent_id": writer["id"], "time_zone": "UTC"}
    recurring = original.post("/recurring-tasks", cron="0 0 1 1 *", **fields)
    before = {path: original.items(f"/tasks/{landed}/{path}") for path in ("events", "changes", "follow-ups")}

    with ThreadPoolExecutor(1) as pool:
        churning = pool.submit(churn, original, project, writer, enough := Event())
        try:
            run(original, "backup", backup)
        finally:
            enough.set()
        churning.result()
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert (original.home / "secret.key").read_bytes() not in backup.read_bytes()
    keys_given = [task["key"] for task in original.items("/tasks")]
    eventually(lambda: schedule_queue(original, recurring))
    # Its agent and its Temporal, with every workflow, live on.
    original.kill()

    restored = make_service(database_url=postgres.new_database(), temporal_address=original.temporal_address)
    assert "serves another installation" in run(restored, "restore", backup, code=4)
    assert original.agent_processes(running)
    assert f"held until you start them again: {running}" in run(restored, "restore", backup, "--retire-original")
    assert not original.agent_processes(running)
    restored.configure(sweep_seconds=1)
    restored.start()

    assert restored.token == original.token
    assert {path: restored.items(f"/tasks/{landed}/{path}") for path in before} == before
    assert restored.http.get(f"/attachments/{upload['id']}").content == plan
    for task in restored.items("/tasks", state="completed"):
        assert "+line" in restored.http.get(f"/tasks/{task['key']}/diff").text
    held = restored.get(running)
    assert (held["state"], held["hold"], held["turns"]) == ("interrupted", "restored", 2)
    assert "may have gone on with it" in held["reason"]
    assert eventually(lambda: schedule_queue(restored, recurring)) == f"stoker-{restored.installation}"
    assert restored.task(project)["key"] not in keys_given

    restored.post("/resume")
    # Its time comes, and nothing tells Temporal but the sweep.
    write(restored.settings, lambda tx: setattr(tx.get(FollowUp, later["id"]), "due_at", tx.now))
    restored.wait_for(landed, state="completed", turns=2)
    assert restored.output(landed) == ["14", "14"]
    # The ledger knows what has landed already.
    restored.post(f"/tasks/{landed}/land")
    restored.wait_for(landed, column="done")
    assert git(repository, "show", "main:notes.txt").split() == ["line", "line"]
    assert ledger.read_text() == "run\n"
    quick.touch()
    restored.post(f"/tasks/{running}/start")
    restored.wait_for(running, state="completed", turns=3)
    assert "That turn had been asked:\n\nThe second thing" in restored.events(running, "prompt")[-1]["text"]
    assert [each["text"] for each in restored.items(f"/tasks/{running}/follow-ups")] == ["Queued behind it"]
