"""What an operator sees in Temporal, and can do from there."""

import json

import pytest

from tests.support.stage import LAUNCHED, is_empty, launches, release, run_command, until
from tests.support.temporal import Workflow
from tests.support.waiting import eventually
from workflows import conventions


def start_working(service, **agent):
    key = run_command(service, f"{LAUNCHED}; setsid sleep 600 & echo work > file; echo first; {until('go')}", **agent)
    service.wait_for_output(key, "first")
    return key, Workflow(service, key)


@pytest.mark.parametrize(("ending", "word"), [("terminate", "terminated"), ("cancel", "cancelled")])
def test_an_ended_workflow_leaves_its_task_held_with_no_agent_and_its_work_kept(shared_service, ending, word):
    service = shared_service
    key, workflow = start_working(service)

    workflow.call(ending)

    task = service.wait_for(key, state="interrupted", hold="terminated")
    assert word in task["reason"] and task["changed_files"] == 1
    assert is_empty(service, key)
    release(service, key, "go")
    service.post(f"/tasks/{key}/start")
    service.wait_for(key, state="completed")
    assert launches(service, key) == 2


def test_an_operator_pauses_resumes_and_stops_but_cannot_lift_a_persons_pause(shared_service):
    service = shared_service
    key, workflow = start_working(service)
    workflow.call("signal", "pause")
    service.wait_for(key, state="paused")
    workflow.call("signal", "resume")
    service.wait_for(key, state="running")
    service.post(f"/tasks/{key}/pause")
    service.wait_for(key, state="paused")

    workflow.call("signal", "resume")
    workflow.call("signal", "stop")

    service.wait_for(key, state="interrupted", hold="stopped")
    assert is_empty(service, key)
    controls = [
        (event["data"]["control"], "operator" in event["data"]["by"]) for event in service.events(key, "control")
    ]
    assert controls == [("start", False), ("pause", True), ("resume", True), ("pause", False), ("stop", True)]


def test_a_signal_cannot_approve(shared_service):
    key = run_command(shared_service, "true", require_approval=True)
    shared_service.wait_for(key, state="awaiting_approval")

    for signal in ("approve", "stop"):
        Workflow(shared_service, key).call("signal", signal)

    assert shared_service.wait_for(key, state="interrupted")["turns"] == 0


def test_attributes_summaries_and_the_query_tell_the_tasks_story(shared_service):
    service = shared_service
    key, workflow = start_working(service, name="Storyteller")
    assert workflow.call("query", "status").items() >= {"action": "run_turn", "state": "running", "turn": 0}.items()

    release(service, key, "go")

    eventually(lambda: workflow.call("query", "status")["state"] == "completed")
    attributes = workflow.call("describe").typed_search_attributes
    shown = [attributes[name] for name in (conventions.PROJECT, conventions.TASK, conventions.AGENT, conventions.STATE)]
    assert shown == [service.get(key)["project_id"], key, "Storyteller", "completed"]
    summaries = [event.user_metadata.summary.data for event in workflow.call("fetch_history").events]
    assert {json.loads(summary) for summary in summaries if summary} >= {
        f"Task {key}",
        "Turn 0: prepare the sandbox, run the agent, checkpoint",
        "Keep the sandbox",
    }
