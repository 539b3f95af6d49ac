"""How long an agent, its sandbox and its workflow last."""

import os

from tests.support.model_server import Shell, Text
from tests.support.stage import folder, home_file, is_empty, journals, run_claude, run_command
from tests.support.temporal import Workflow
from tests.support.waiting import eventually

RECORD = Shell('echo "$PPID $TOKEN" >> "$HOME/seen"')


def test_delete_ends_the_agent_and_leaves_nothing(each_shared_service):
    service = each_shared_service
    key = run_command(service, "setsid sleep 600 & echo work > file; echo first; sleep 600")
    service.wait_for_output(key, "first")

    service.call("DELETE", f"/tasks/{key}", params={"force": True})

    eventually(lambda: Workflow(service, key).status() == "COMPLETED")
    assert is_empty(service, key)
    assert not service.engine or service.containers(key) == []
    # Unlike rglob, it passes over a folder that another test's task has just removed.
    assert [name for _, folders, files in os.walk(service.home) for name in folders + files if key in name] == []


def test_a_warm_agent_is_replaced_when_a_secret_changes(start_service, model):
    service = start_service(warm_seconds=600)
    project = service.project()
    model.script(*[RECORD, Text("Done.")] * 3)
    secret = f"/projects/{project['id']}/secrets/TOKEN"
    service.call("PUT", secret, json={"value": "made-up-one"})
    key = run_claude(service, model, project)
    for turns in (1, 2):
        service.wait_for(key, state="completed", turns=turns)
        if turns == 2:
            service.call("PUT", secret, json={"value": "made-up-two"})
        service.post(f"/tasks/{key}/follow-ups", text="Again")

    service.wait_for(key, state="completed", turns=3)

    first, second, third = map(str.split, home_file(service, key, "seen").read_text().splitlines())
    assert first == second and first[1] == "made-up-one"
    assert third[0] != first[0] and third[1] == "made-up-two"
    assert [process.pid for process in service.agent_processes(key) if process.name() == "claude"] == [int(third[0])]


def test_the_agent_then_the_container_then_the_workflow_end_and_a_follow_up_brings_them_back(
    docker_engine, start_service, model
):
    model.serve_containers(docker_engine)
    service = start_service(engine=docker_engine, warm_seconds=0.5, sandbox_retention_seconds=2)
    model.script(Shell("echo kept > kept.txt; nohup sleep 600 >/dev/null 2>&1 &"), Text("One."), Shell("cat kept.txt"))
    key = run_claude(service, model)
    service.wait_for(key, state="completed")

    eventually(lambda: Workflow(service, key).status() == "COMPLETED")

    assert (service.containers(key), folder(service, key).exists(), service.get(key)["sandbox"]) == ([], False, None)
    assert service.http.get(f"/tasks/{key}/diff").text.endswith("+kept\n")
    service.post(f"/tasks/{key}/follow-ups", text="Again")
    service.wait_for(key, state="completed", turns=2)
    assert service.events(key, "tool_result")[-1]["text"] == "kept"
    assert model.requests[-1].mentions("One.") == 1


def test_a_warm_agent_is_ended_even_if_its_workflow_was_terminated(start_service, model):
    service = start_service(warm_seconds=3, sweep_seconds=0.5)
    key = run_claude(service, model)
    service.wait_for(key, state="completed")

    Workflow(service, key).call("terminate")

    eventually(lambda: is_empty(service, key) and not journals(service, key))
    assert service.get(key)["state"] == "completed"
