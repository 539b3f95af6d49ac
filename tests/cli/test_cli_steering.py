"""The commands for the queue, schedules, approval, pause and switching."""

import re
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from zoneinfo import ZoneInfo

import pytest

from tests.cli.commanding import GATED, answer, in_terminal, ok, refusal


@pytest.fixture
def service(shared_service):
    return shared_service


def gated_task(service, tmp_path):
    project = service.project(variables={"GATE": str(tmp_path / "gate")})
    key = service.task(project, service.agent(project, GATED))["key"]
    service.wait_for_output(key, "before")
    return key


def unsent(service, key):
    return list(service.items(f"/tasks/{key}/follow-ups"))


def kept(stderr):
    return Path(re.search(r"kept in (\S+)\. ", stderr)[1])


def test_the_queue_is_edited_reordered_held_and_sent_on(service, tmp_path):
    key = gated_task(service, tmp_path)
    for name in ("old.txt", "new.txt"):
        (tmp_path / name).write_text(name)
    first = answer(service, "send", key, "First", "--attach", tmp_path / "old.txt", "--model", "small", "--run", "1")
    for text in ("Second", "Third"):
        service.post(f"/tasks/{key}/follow-ups", text=text)

    files = ("--detach", "old.txt", "--attach", tmp_path / "new.txt")
    ok(service, "queue", "edit", key, first["id"], "-", "--model", "", *files, input="Revised")
    ok(service, "queue", "move", key, "3", "--before", "1")
    assert '"Second"' in ok(service, "queue", "remove", key, "3").stdout
    ok(service, "queue", "hold", key)
    rows = [line.split()[2:] for line in ok(service, "queue", "list", key).stdout.splitlines()[1:]]
    assert rows == [["held", "-", "-", "Third"], ["held", "-", "new.txt", "Revised"]]
    shown = ok(service, "show", key).stdout
    assert all(text in shown for text in (f"stoker queue send {key}", "- held: Third", "runs it again"))
    offered = ok(service, _STOKER_COMPLETE="complete_bash", COMP_WORDS=f"stoker queue edit {key} ", COMP_CWORD="4")
    assert first["id"] in offered.stdout.split()

    ok(service, "queue", "send", key)
    (tmp_path / "gate").touch()
    service.wait_for(key, state="completed")
    assert unsent(service, key) == []
    thread = ok(service, "thread", key).stdout
    assert all(
        text in thread for text in ("edited or moved by admin: Revised", "removed by", "on hold by", "sent on by")
    )
    assert kept(refusal(service, 4, "queue", "edit", key, first["id"], "Too late")).read_text() == "Too late"


def test_a_follow_up_is_scheduled_in_the_users_zone_then_edited_and_sent_now(service, monkeypatch):
    project = service.project()
    key = service.task(project, agent_id=service.agent(project, "cat", require_approval=True)["id"])["key"]

    done = ok(service, "send", key, "Later", "--at", "tomorrow-morning", "--approve", TZ="Asia/Kolkata")
    [later] = unsent(service, key)
    assert f"{datetime.fromisoformat(later['send_at']).astimezone(ZoneInfo('Asia/Kolkata')):%H:%M}" == "09:00"
    assert "may use: read, write, shell, network" in done.stderr
    assert "scheduled for" in done.stdout
    assert "Set TZ" in refusal(service, 2, "send", key, "Later", "--at", "17:30", TZ="Nowhere/Land")
    assert answer(service, "queue", "edit", key, "1", "--at", "3d")["send_at"] > later["send_at"]
    monkeypatch.setitem(service.environment, "EDITOR", "echo and more >>")
    with in_terminal(service, "queue", "edit", key, "1") as terminal:
        assert terminal.exit_code() == 0, terminal.screen

    ok(service, "queue", "send-now", key, "1")
    service.wait_for(key, state="completed")
    assert "Laterand more" in "".join(service.output(key))


def test_text_that_is_refused_is_kept_byte_for_byte(service):
    key = service.task(service.project())["key"]
    for code, arguments, text in [
        (4, ("redirect", key), "Other way, café\n"),
        (2, ("redirect", key), "long " * 2000),
        (2, ("send", key), "x" * 1_000_001),
        (3, ("give", "nobody"), "A task"),
        (3, ("note", "999999"), "A note"),
    ]:
        draft = kept(refusal(service, code, *arguments, "-", input=text))
        assert (draft.read_text(), draft.stat().st_mode & 0o077) == (text, 0)


def test_a_given_task_is_approved_with_its_permissions_shown_and_then_switched(service):
    project, name = service.project(), f"writer-{token_hex(3)}"
    limits = ("--time-limit", "90m", "--stall-limit", "600")
    made = ("--template", "writer", "--provider", "demo", "-p", project["id"], "--no-read", *limits)
    agent = answer(service, "agent", "create", name, *made)
    assert (agent["time_limit_seconds"], agent["stall_limit_seconds"], agent["permissions"]["read"]) == (
        5400,
        600,
        False,
    )
    ok(service, "agent", "edit", name, "--read")
    key = ok(service, "give", name, "Write it up").stdout.strip()
    service.wait_for(key, state="awaiting_approval")

    with in_terminal(service, "approve", key) as terminal:
        terminal.wait_for("Approve it?")
        assert "read, write (not shell, network)" in terminal.screen
        terminal.type("n\n")
        assert terminal.exit_code() != 0
    assert service.get(key)["state"] == "awaiting_approval"
    assert answer(service, "approve", key, "--later-runs")["approve_later_runs"]
    service.wait_for(key, state="completed")
    assert not answer(service, "approve", key, "--withdraw")["approve_later_runs"]

    other = service.agent(project, "true")
    assert answer(service, "switch", key, "--agent", other["name"])["agent_id"] == other["id"]
    assert all(
        text in ok(service, "thread", key).stdout for text in ("later runs approved", "withdrawn", "switched by")
    )
    assert answer(service, "create", "Child", "--parent", key.removeprefix("TA-"))["parent"] == key
    assert "cannot take single tools" in refusal(service, 2, "agent", "edit", other["name"], "--no-shell")
    assert "reviewer" in ok(service, "agent", "templates").stdout
    assert "chatgpt_subscription" in ok(service, "agent", "providers").stdout


def test_the_pause_on_everything_shows_in_the_list(start_service, tmp_path):
    service = start_service()
    key = gated_task(service, tmp_path)
    assert "either" in refusal(service, 2, "pause", key, "--all")
    ok(service, "pause", "--all")
    service.wait_for(key, state="paused")
    assert "Everything is paused, by admin" in ok(service, "list").stderr
    assert answer(service, "resume", "--all")["paused"] is False
    service.wait_for(key, state="running")
