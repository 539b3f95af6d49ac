"""Approval before each run, permissions, and pause all."""

import pytest

from tests.steering.steering import Puppet, in_seconds, refusal
from tests.support.stage import is_frozen
from tests.support.waiting import eventually


@pytest.fixture
def puppet(shared_service, tmp_path):
    puppet = Puppet(shared_service, tmp_path, require_approval=True)
    puppet.release()
    return puppet


def test_every_run_waits_and_takes_what_was_sent_meanwhile_into_its_first_prompt(puppet, shared_service):
    service, key = shared_service, puppet.start()
    task = service.wait_for(key, state="awaiting_approval")
    assert task["permissions"] == {"read": True, "write": True, "shell": True, "network": True}
    puppet.send(key, "and this")
    assert (puppet.prompts(), task["sandbox"]) == ([], None)
    assert [run["seconds"] for run in service.items(f"/tasks/{key}/runs")] == [0]

    service.post(f"/tasks/{key}/approve")
    service.wait_for(key, state="completed")
    assert "No run is waiting" in refusal(service.http.post(f"/tasks/{key}/approve"), 409)

    puppet.send_soon(key, "second")
    service.wait_for(key, state="awaiting_approval")
    puppet.send(key, "and more")
    service.post(f"/tasks/{key}/approve")
    service.wait_for(key, state="completed", turns=2)
    assert puppet.prompts() == ["first and this", "second and more"]


@pytest.mark.parametrize("control", ["reject", "stop"])
def test_reject_and_stop_both_hold_and_keep_what_was_written(puppet, shared_service, control):
    key = puppet.start()
    shared_service.wait_for(key, state="awaiting_approval")
    puppet.send(key, "and this")

    task = shared_service.post(f"/tasks/{key}/{control}")

    assert (task["column"], task["hold"], task["queue_held"], task["turns"]) == ("todo", "rejected", True, 0)
    assert (puppet.queue(key), puppet.controls(key)[-1]) == (["and this"], (control, "admin"))


def test_a_follow_up_or_all_later_runs_can_be_approved_ahead(puppet, shared_service):
    service, key = shared_service, puppet.start(start=False)
    puppet.send_soon(key, "approved", approve=True)
    eventually(lambda: puppet.prompts() == ["first approved"])
    service.wait_for(key, state="completed")

    puppet.send(key, "asked")
    service.wait_for(key, state="awaiting_approval")
    service.post(f"/tasks/{key}/approve", later_runs=True)
    service.wait_for(key, state="completed", turns=2)
    puppet.send(key, "covered")
    service.wait_for(key, state="completed", turns=3)

    service.call("DELETE", f"/tasks/{key}/approval")
    puppet.send(key, "asked again")
    assert service.wait_for(key, state="awaiting_approval")["turns"] == 3


def test_an_approval_does_not_pass_to_another_agent(puppet, shared_service):
    key = puppet.start(start=False)
    shared_service.post(f"/tasks/{key}/approve", later_runs=True)
    other = shared_service.agent(puppet.project, "true", require_approval=True)

    shared_service.call("PATCH", f"/tasks/{key}", json={"agent_id": other["id"], "column": "in_progress"})

    assert not shared_service.wait_for(key, state="awaiting_approval")["approve_later_runs"]


def test_wider_permissions_void_every_approval_given_before(shared_service):
    service, project = shared_service, shared_service.project()
    agent = service.agent(project, template="reviewer")
    key = service.task(project, agent, start=False)["key"]
    shown = service.post(f"/tasks/{key}/approve", later_runs=True)["permissions"]
    later = service.post(f"/tasks/{key}/follow-ups", text="Later", approve=True, send_at=in_seconds(600))

    service.call("PATCH", f"/agents/{agent['id']}", json={"permissions": {"write": True}})
    service.post(f"/tasks/{key}/follow-ups/{later['id']}/send")

    service.wait_for(key, state="awaiting_approval")
    assert "have changed" in refusal(service.http.post(f"/tasks/{key}/approve", json={"permissions": shown}), 409)


def test_templates_start_with_approval_on(shared_service):
    project = shared_service.project()
    names = [template["name"] for template in shared_service.items("/agent-templates")]

    agents = {name: shared_service.agent(project, template=name) for name in names}
    trusted = shared_service.agent(project, template="reviewer", require_approval=False, permissions={"network": True})

    assert {agent["require_approval"] for agent in agents.values()} == {True}
    assert (trusted["role"], trusted["require_approval"]) == ("Reviewer", False)
    assert trusted["permissions"] == {"read": True, "write": False, "shell": False, "network": True}


@pytest.mark.parametrize(
    ("agent", "permissions", "words"),
    [
        ({"provider": "command", "command": "true"}, {"shell": False}, "cannot take single tools from command"),
        ({"provider": "codex"}, {"shell": False, "write": False}, "cannot take single tools from codex"),
        ({"provider": "anthropic"}, {"write": False}, "A shell can read and write any file"),
        ({"provider": "claude-code"}, {"network": False}, "reaches its model from the sandbox"),
        ({"provider": "openai"}, {"network": False}, "The host sandbox cannot"),
    ],
)
def test_permissions_that_cannot_be_enforced_are_refused(shared_service, agent, permissions, words):
    saved = shared_service.post("/agents", name="Careful", **agent)

    created = shared_service.http.post("/agents", json={"name": "Careful", "permissions": permissions, **agent})
    edited = shared_service.http.patch(f"/agents/{saved['id']}", json={"permissions": permissions})

    assert words in refusal(created, 422)
    assert words in refusal(edited, 422)


def test_pause_all_survives_a_restart_and_the_limit_holds_after_it(start_service, tmp_path):
    service = start_service(max_turns=1)
    puppet = Puppet(service, tmp_path, service.project(settings={"autopilot": True}), max_parallel=10)
    running = puppet.running()
    queued = [puppet.start(f"queued{number}") for number in range(10)]
    service.post(f"/tasks/{queued[0]}/pause")

    assert service.post("/pause")["by"] == "admin"
    assert "already paused" in refusal(service.http.post("/pause"), 409)
    late, waiting = puppet.start("late"), service.task(puppet.project, title="autopilot")["key"]
    service.restart(temporal=True)
    service.wait_for(running, state="paused")
    puppet.release()

    for key in (running, *queued, late):
        assert "stoker resume --all" in service.wait_for(key, state="paused")["reason"]
    eventually(lambda: is_frozen(service, running))
    assert "does not lift this pause" in refusal(service.http.post(f"/tasks/{late}/resume"), 409)
    assert (puppet.prompts(), service.get(waiting)["state"], service.call("GET", "/pause")["paused"]) == (
        ["first"],
        "idle",
        True,
    )

    service.post("/resume")

    for key in (running, *queued[1:], late, waiting):
        service.wait_for(key, state="completed")
    assert service.get(queued[0])["state"] == "paused"
    open_turns = set()
    for event in service.items(f"/projects/{puppet.project['id']}/events", type="status"):
        (open_turns.add if event["data"]["state"] == "running" else open_turns.discard)(event["task"])
        assert len(open_turns) <= 1
