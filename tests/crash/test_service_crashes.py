"""The service's processes die, and the agent's work goes on."""

import shutil
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.support.model_server import Shell, Text
from tests.support.repositories import make_repository
from tests.support.stage import (
    LAUNCHED,
    folder,
    home_file,
    is_empty,
    journals,
    launches,
    reached,
    release,
    run_claude,
    run_command,
    until,
)
from tests.support.temporal import Workflow
from tests.support.waiting import eventually

TWO_HALVES = f"{LAUNCHED}; echo first; {until('go')}; echo second"


def assert_ran_once(service, key):
    service.wait_for(key, state="completed")
    assert (service.output(key), launches(service, key)) == (["first", "second"], 1)
    assert [run["result"] for run in service.items(f"/tasks/{key}/runs")] == ["completed"]
    assert len(service.events(key, "report")) == 1


def test_every_line_and_file_is_there_once_after_everything_is_killed(each_service, tmp_path):
    service = each_service
    count = f"for n in $(seq 200); do echo $n $$; sleep 0.01; [ $n != 120 ] || {until('go')}; done"
    project = service.project(make_repository(tmp_path / "shop"))
    key = run_command(service, f"{LAUNCHED}; echo kept > uncommitted.txt; {count}", project)
    service.wait_for_output(key, "50 ")

    service.kill(temporal=True)
    shutil.rmtree(service.root / "tmp")
    (service.root / "tmp").mkdir()
    service.start()
    release(service, key, "go")

    service.wait_for(key, state="completed")
    numbers, processes = zip(*map(str.split, service.output(key)), strict=True)
    assert list(map(int, numbers)) == list(range(1, 201))
    assert (len(set(processes)), launches(service, key)) == (1, 1)
    assert service.http.get(f"/tasks/{key}/diff").text.endswith("+kept\n")
    assert [event["seq"] for event in service.events(key)] == list(range(1, service.get(key)["last_seq"] + 1))


def test_a_worker_killed_between_spawning_and_recording_launches_once(start_service):
    service = start_service("api", "worker")
    # The agent itself kills the worker, as its first act.
    kill_worker = f"kill -KILL $(cat {service.root}/worker.pid)"
    for _ in range(3):
        worker = service.processes["worker"]
        (service.root / "worker.pid").write_text(str(worker.pid))
        key = run_command(service, f"{kill_worker}; {TWO_HALVES}")
        assert worker.wait(60) == -signal.SIGKILL
        del service.processes["worker"]
        service.start("worker")
        service.wait_for_output(key, "first")
        release(service, key, "go")
        assert_ran_once(service, key)


def freeze_outside_a_write(service, process):
    """SQLite would keep every other process waiting for one that is frozen inside a write."""
    with closing(sqlite3.connect(service.home / "stoker.db", timeout=30, isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        process.suspend()
        eventually(lambda: process.status() == psutil.STATUS_STOPPED)


def test_a_frozen_worker_that_thaws_after_a_takeover_spoils_nothing(start_service):
    service = start_service("api", "worker:a")
    key = run_command(service, f'{TWO_HALVES}; rm "$HOME/go"')
    service.wait_for_output(key, "first")
    first = psutil.Process(service.processes["worker:a"].pid)
    freeze_outside_a_write(service, first)
    service.start("worker:b")
    release(service, key, "go")
    assert_ran_once(service, key)
    service.post(f"/tasks/{key}/follow-ups", text="Again")
    eventually(lambda: len(service.output(key)) == 3)

    first.resume()
    eventually(lambda: "another worker has moved the turn on" in service.log())
    release(service, key, "go")

    service.wait_for(key, state="completed", turns=2)
    assert (service.output(key), launches(service, key)) == (["first", "second"] * 2, 2)
    assert "Traceback" not in service.log()


def test_an_agent_that_finishes_while_the_worker_is_down_is_read_to_its_end(start_service):
    service = start_service("api", "worker")
    key = run_command(service, f'{TWO_HALVES}; echo Summary. > "$STOKER_OUTPUT/summary.md"')
    service.wait_for_output(key, "first")
    service.kill("worker")
    release(service, key, "go")
    eventually(lambda: is_empty(service, key))
    eventually(lambda: Workflow(service, key).call("describe").raw_description.pending_activities[0].attempt > 1)

    service.start("worker")

    assert_ran_once(service, key)
    assert (service.get(key)["summary"], journals(service, key)) == ("Summary.", [])


def test_a_damaged_run_shows_a_reason_and_the_others_go_on(service):
    damaged = {suffix: run_command(service, TWO_HALVES) for suffix in ("journal", "exit")}
    sound = run_command(service, TWO_HALVES)
    for key in (*damaged.values(), sound):
        service.wait_for_output(key, "first")
    service.kill(temporal=True)
    for suffix, key in damaged.items():
        release(service, key, "go")
        eventually(lambda key=key: is_empty(service, key))
        (folder(service, key) / "out" / f"agent-0-0.{suffix}").write_bytes(b"")

    service.start()
    release(service, sound, "go")

    assert_ran_once(service, sound)
    for key in damaged.values():
        assert "was lost" in service.wait_for(key, state="interrupted", hold="lost")["reason"]
        assert launches(service, key) == 1


def test_half_a_line_after_a_tool_call_spoils_neither_the_turn_nor_the_next(service, model):
    model.script(Shell(f'{LAUNCHED}; touch "$HOME/working"; sleep 600'), Text("Recovered."), Text("Followed up."))
    key = run_claude(service, model)
    reached(service, key, "working")
    eventually(lambda: service.events(key, "tool_call"))
    service.kill(temporal=True)
    for process in service.agent_processes(key):
        if process.name() == "claude":
            process.kill()
    eventually(lambda: is_empty(service, key))
    for record in (
        folder(service, key) / "out" / "agent-0-0.journal",
        *folder(service, key).rglob("projects/*/*.jsonl"),
    ):
        with record.open("ab") as file:
            file.write(b'{"type":"user","message":{"content":[{"type":"tool_res')

    service.start()
    assert service.wait_for(key, state="completed")["latest_update"] == "Recovered."
    assert model.requests[-1].mentions("may or may not have finished") == 1
    service.post(f"/tasks/{key}/follow-ups", text="One more thing")

    assert service.wait_for(key, state="completed", turns=2)["latest_update"] == "Followed up."
    assert launches(service, key) == 1


def test_commands_accepted_with_no_worker_and_no_temporal_take_effect_once(start_service):
    service = start_service("api", "worker")
    stopped = run_command(service, TWO_HALVES)
    service.wait_for_output(stopped, "first")
    service.kill("worker")
    server = service.temporal_process
    server.suspend()
    service.post(f"/tasks/{stopped}/stop")
    started = run_command(service, f"{LAUNCHED}; tail -n 1")
    service.post(f"/tasks/{started}/follow-ups", text="Follow up")
    assert service.get(stopped)["state"] == "stopping"

    service.kill(temporal=True)
    service.start("api", "worker")

    service.wait_for(stopped, state="interrupted", hold="stopped")
    assert is_empty(service, stopped)
    task = service.wait_for(started, state="completed")
    assert [event["text"] for event in service.events(started, "prompt")][-1].endswith("Follow up")
    assert service.output(started).count("Follow up") == 1
    assert launches(service, started) == task["turns"]


def test_temporal_killed_alone_is_started_again(service):
    key = run_command(service, TWO_HALVES)
    service.wait_for_output(key, "first")

    service.kill_temporal()
    meanwhile = run_command(service, "echo new")
    release(service, key, "go")

    assert_ran_once(service, key)
    service.wait_for(meanwhile, state="completed")
    assert service.output(meanwhile) == ["new"]


@pytest.mark.parametrize("service_lives", [True, False])
def test_workflows_are_rebuilt_when_temporal_loses_its_data(start_service, service_lives):
    service = start_service(sweep_seconds=2)
    key = run_command(service, TWO_HALVES)
    service.wait_for_output(key, "first")
    first_run = Workflow(service, key).call("describe").run_id

    if not service_lives:
        service.kill()
    shutil.rmtree(service.home / "temporal" / "data")
    service.kill_temporal()
    if not service_lives:
        service.start()
    release(service, key, "go")

    assert_ran_once(service, key)
    assert Workflow(service, key).call("describe").run_id != first_run


def test_ctrl_c_leaves_the_agent_working_and_says_so(each_service):
    service = each_service
    key = run_command(service, f'{TWO_HALVES}; touch "$HOME/finished"')
    service.wait_for_output(key, "first")

    assert service.stop() == [0]

    assert f"stoker stop {key}" in service.log() and "Traceback" not in service.log()
    assert not home_file(service, key, "finished").exists()
    release(service, key, "go")
    reached(service, key, "finished")
    service.start()
    assert_ran_once(service, key)


def test_demo_finishes_its_running_command_and_goes_on_without_repeating_it(service, tmp_path):
    test = f'{LAUNCHED}; touch "$HOME/testing"; {until("go")}'
    project = service.project(make_repository(tmp_path / "till", {"total.sh": "", "test.sh": test}))
    key = service.task(project, service.agent(project))["key"]
    reached(service, key, "testing")

    service.restart(temporal=True)
    release(service, key, "go")

    assert "already pass" in service.wait_for(key, state="completed")["latest_update"]
    assert launches(service, key) == 1
    assert len(service.events(key, "tool_call")) == len(service.events(key, "tool_result")) == 2
