"""The agent, its wrapper, its container or its folder is lost."""

import asyncio
import os
import shutil

import pytest

from activities.sandbox.host import HostSandbox
from activities.sandbox.journal import Journal
from store.settings import Settings
from tests.support.model_server import Shell, Text
from tests.support.repositories import make_repository
from tests.support.stage import (
    LAUNCHED,
    folder,
    home_file,
    is_empty,
    launches,
    reached,
    release,
    run_claude,
    run_command,
    run_fake_claude,
    seconds_counted,
    until,
    wrapper,
)
from tests.support.waiting import eventually

DIE = f"import os; os.system({LAUNCHED!r}); os.kill(os.getpid(), 9)"


def test_a_command_whose_wrapper_is_killed_is_ended_and_held_at_once(shared_service):
    service = shared_service
    key = run_command(service, f"{LAUNCHED}; setsid sleep 600 & echo work > kept.txt; echo first; sleep 600")
    service.wait_for_output(key, "first")

    wrapper(service, key).kill()

    task = service.wait_for(key, state="interrupted", hold="lost")
    assert is_empty(service, key)
    assert (launches(service, key), task["changed_files"]) == (1, 1)


def test_a_lost_agent_is_resumed_twice_and_then_held(fake_cli_service):
    key = run_fake_claude(fake_cli_service, DIE)

    task = fake_cli_service.wait_for(key, state="interrupted", hold="lost")

    assert "resumed 2 times" in task["reason"]
    assert launches(fake_cli_service, key) == 3


def test_a_project_may_hold_a_lost_agent_at_once(fake_cli_service):
    key = run_fake_claude(fake_cli_service, DIE, fake_cli_service.project(settings={"hold_when_lost": True}))

    fake_cli_service.wait_for(key, state="interrupted", hold="lost")

    assert launches(fake_cli_service, key) == 1


@pytest.mark.parametrize("claimed_by", [1, 2**31, os.getpid()], ids=["init", "nobody", "another"])
def test_a_false_claim_does_not_keep_a_lost_agent_alive(tmp_path, claimed_by):
    sandbox = HostSandbox("stoker-false-claim", tmp_path, Settings(home=tmp_path))
    sandbox.make_folders()
    (sandbox.outbox / "agent.claim").write_text(f"{claimed_by}\n")

    assert not asyncio.run(Journal(sandbox, "agent").is_alive())


def test_a_container_stopped_in_mid_turn_is_the_one_that_goes_on(docker_service, model):
    service = docker_service
    model.script(Shell('echo kept > kept.txt; touch "$HOME/working"; sleep 600'), Text("Recovered."))
    key = run_claude(service, model)
    reached(service, key, "working")
    service.kill(temporal=True)
    (container,) = service.containers(key)
    container.stop(timeout=1)

    service.start()

    task = service.wait_for(key, state="completed")
    assert (task["latest_update"], task["turns"], task["changed_files"]) == ("Recovered.", 1, 1)
    assert [each.id for each in service.containers(key)] == [container.id]
    assert model.requests[-1].mentions("kept.txt") >= 1


def test_a_lost_folder_is_rebuilt_from_the_checkpoint_and_set_up_again(each_shared_service, tmp_path):
    service = each_shared_service
    project = service.project(make_repository(tmp_path / "shop"), setup_command='echo ready > "$HOME/ready"')
    key = run_command(service, 'echo turn >> turns.txt; cat "$HOME/ready" README.md', project)
    service.wait_for(key, state="completed")

    shutil.rmtree(folder(service, key))
    service.post(f"/tasks/{key}/follow-ups", text="Again")

    service.wait_for(key, state="completed", turns=2)
    assert service.output(key) == ["ready", "# Example"] * 2
    assert service.http.get(f"/tasks/{key}/diff").text.endswith("+turn\n+turn\n")
    service.wait_for_output(key, "rebuilt from the last checkpoint")


def test_a_crash_during_the_rebuild_does_not_pass_an_empty_workspace_for_the_work(service, tmp_path):
    key = run_command(service, "echo turn >> turns.txt", service.project(make_repository(tmp_path / "shop")))
    service.wait_for(key, state="completed")
    shutil.rmtree(folder(service, key))

    service.post(f"/tasks/{key}/follow-ups", text="Again")
    while not (folder(service, key) / "workspace").exists():
        pass
    service.restart()

    service.wait_for(key, state="completed", turns=2)
    assert [change["path"] for change in service.items(f"/tasks/{key}/changes")] == ["turns.txt"]
    assert service.http.get(f"/tasks/{key}/diff").text.endswith("+turn\n+turn\n")


def test_work_whose_record_is_lost_with_the_folder_is_not_repeated(service, tmp_path):
    ran = tmp_path / "ran"
    silent = run_command(service, f"echo command >> {ran}; sleep 600")
    files = {"total.sh": "", "test.sh": f'echo tool >> {ran}; [ "$(grep -c tool {ran})" = 2 ] || sleep 600'}
    project = service.project(make_repository(tmp_path / "till", files))
    demo = service.task(project, service.agent(project))["key"]
    eventually(lambda: seconds_counted(service, silent) >= 4 and "tool" in ran.read_text())
    service.kill()
    shutil.rmtree(service.home / "sandboxes")

    service.start()

    service.wait_for(silent, state="interrupted", hold="lost")
    assert ran.read_text().count("command") == 1
    assert is_empty(service, silent)
    # Demo is told that the outcome is unknown, and chooses to run its tests again.
    service.wait_for(demo, state="completed")
    assert "may or may not have finished" in service.events(demo, "tool_result")[1]["text"]


def test_set_up_runs_once_through_a_crash_and_later_turns(each_service):
    service = each_service
    project = service.project(setup_command=f"echo set-up >> $HOME/steps; echo one; {until('go')}; echo two")
    key = run_command(service, "echo agent >> $HOME/steps", project)
    service.wait_for_output(key, "one")

    service.restart(temporal=True)
    release(service, key, "go")
    service.wait_for(key, state="completed")
    service.post(f"/tasks/{key}/follow-ups", text="Again")

    service.wait_for(key, state="completed", turns=2)
    assert home_file(service, key, "steps").read_text().split() == ["set-up", "agent", "agent"]
    assert [event["text"] for event in service.events(key, "log")] == ["one", "two"]


def test_a_failed_set_up_holds_the_task_with_its_log_until_it_is_mended(shared_service):
    service = shared_service
    project = service.project(setup_command="printf '%09999d\\n' 0; echo no such package >&2; exit 7")
    key = run_command(service, "head -n 1", project)

    task = service.wait_for(key, state="failed", hold="setup_failed")

    assert "exit status 7" in task["reason"] and "no such package" in task["reason"]
    assert service.output(key) == []
    service.call("PATCH", f"/projects/{project['id']}", json={"setup_command": "true"})
    service.post(f"/tasks/{key}/start")
    service.wait_for(key, state="completed")
    assert service.output(key) == ["Do the work"]
