"""A project's checks, between a turn and its review."""

import shutil

import pytest

from tests.support.model_server import Text
from tests.support.processes import command_line
from tests.support.stage import (
    LAUNCHED,
    folder,
    is_empty,
    launches,
    reached,
    release,
    run_command,
    seconds_counted,
    until,
)
from tests.support.waiting import eventually

HELD = f'{LAUNCHED}; touch "$HOME/checking"; {until("go")}; echo fine'


def checked(service, settings=None, **checks):
    listed = [{"name": name, "command": command} for name, command in checks.items()]
    return service.project(checks=listed, settings=settings or {})


def results(task):
    return [(each["name"], each["passed"]) for each in task["checks"]]


def test_a_failure_goes_back_to_the_agent_redacted_and_is_mended(shared_service):
    service = shared_service
    project = checked(service, lint="true", unit='test -e mended || { seq 50000; echo "no $TOKEN"; exit 3; }')
    service.call("PUT", f"/projects/{project['id']}/secrets/TOKEN", json={"value": "made-up-s3cr3t-value"})
    key = run_command(service, "if grep -q 'check \"unit\" failed'; then touch mended; fi", project)

    task = service.wait_for(key, state="completed")

    assert (task["turns"], results(task)) == (2, [("lint", True), ("unit", True)])
    told = service.events(key, "check")
    assert [each["data"]["passed"] for each in told] == [True, False, True, True]
    failure = told[1]["text"]
    assert "\n50000\nno " in failure and failure.endswith("Exit status 3.") and len(failure) < 8100
    assert "s3cr3t" not in str(service.events(key)) and not service.events(key, "warning")


def test_a_check_that_keeps_failing_reaches_review_as_failed(shared_service):
    key = run_command(shared_service, "true", checked(shared_service, {"check_retries": 1}, unit="false"))
    task = shared_service.wait_for(key, state="completed")
    assert (task["turns"], results(task)) == (2, [("unit", False)])


@pytest.mark.parametrize(("control", "column"), [("stop", "todo"), ("interrupt", "in_progress")])
def test_a_check_that_is_cut_short_has_no_result_and_reaches_no_review(shared_service, control, column):
    service = shared_service
    key = run_command(service, "true", checked(service, unit=HELD))
    reached(service, key, "checking")
    service.post(f"/tasks/{key}/pause")
    service.wait_for(key, state="paused")
    frozen = [each.cmdline() for each in service.agent_processes(key) if each.status() == "stopped"]
    # The agent's wrapper would soon empty the sandbox, so it must be gone.
    assert (["sh", "-c", HELD] in frozen, "agent-0-0" in str(frozen)) == (True, False)
    service.post(f"/tasks/{key}/resume")

    service.post(f"/tasks/{key}/{control}")

    task = service.wait_for(key, state="interrupted")
    assert (task["column"], task["checks"], is_empty(service, key)) == (column, [], True)


def test_a_lost_check_is_run_again_unless_the_work_is_lost_too(shared_service):
    service = shared_service
    again, gone = (run_command(service, "true", checked(service, unit=HELD)) for _ in range(2))
    for key in (again, gone):
        reached(service, key, "checking")
    for process in service.agent_processes(again):
        if "wrapper.sh" in " ".join(command_line(process)[:2]):
            process.kill()
    shutil.rmtree(folder(service, gone), ignore_errors=True)

    eventually(lambda: launches(service, again) == 2)
    release(service, again, "go")

    task = service.wait_for(again, state="completed")
    assert (task["turns"], results(task), len(service.events(again, "check"))) == (1, [("unit", True)], 1)
    assert service.wait_for(gone, hold="lost")["checks"] == []


def test_a_check_runs_once_through_a_crash_and_has_a_time_limit_of_its_own(start_service):
    service = start_service()
    key = run_command(service, "true", checked(service, {"check_retries": 0}, once=HELD, endless="sleep 600"))
    reached(service, key, "checking")
    service.configure(setup_time_limit_seconds=1)
    service.restart()
    release(service, key, "go")

    task = service.wait_for(key, state="completed")

    assert (results(task), launches(service, key)) == ([("once", True), ("endless", False)], 1)
    assert [each["output"][:19] for each in task["checks"]] == ["fine", "It was killed after"]


def test_a_warm_agents_time_limit_does_not_end_a_check(fake_cli_service):
    service, limit = fake_cli_service, 6
    project = checked(service, unit=HELD)
    agent = service.agent(project, provider="claude-code", time_limit_seconds=limit)
    key = service.task(project, agent, description="<script>finish()</script>")["key"]
    eventually(lambda: seconds_counted(service, key) > limit)
    release(service, key, "go")

    task = service.wait_for(key, state="completed")

    assert (results(task), launches(service, key)) == ([("unit", True)], 1)


def run_without_shell(service, model, check):
    account = service.post("/accounts", name="checks", kind="anthropic_api_key", secret="sk-ant-x", base_url=model.url)
    project, model.default = checked(service, unit=check), Text("Done.")
    permissions = {"shell": False, "network": False}
    agent = service.agent(project, provider="anthropic", account_id=account["id"], permissions=permissions)
    return service.wait_for(service.task(project, agent)["key"], state="completed")


def test_on_the_host_no_check_runs_for_an_agent_without_a_shell(shared_service, model):
    task = run_without_shell(shared_service, model, "false")
    assert task["checks"] == []
    assert "checks were not run" in shared_service.events(task["key"], "warning")[0]["text"]


def test_in_a_container_a_check_has_the_network_only_if_its_agent_does(docker_service, model):
    interfaces = "ls /sys/class/net"
    key = run_command(docker_service, "true", checked(docker_service, unit=interfaces))
    assert "eth" not in run_without_shell(docker_service, model, interfaces)["checks"][0]["output"]
    assert "eth" in docker_service.wait_for(key, state="completed")["checks"][0]["output"]
