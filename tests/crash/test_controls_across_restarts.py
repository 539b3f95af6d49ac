"""Stop, pause and the time limit hold whether or not the service is up."""

import psutil
import pytest

from tests.support.stage import (
    LAUNCHED,
    home_file,
    is_empty,
    is_frozen,
    journals,
    launches,
    release,
    run_command,
    seconds_counted,
    until,
)
from tests.support.waiting import eventually

# One child in a session of its own, one that has lost its parent too, and one that has dropped its variables.
SCATTER = "setsid sleep 601 & (setsid sleep 602 &); setsid env -i sleep 603 & echo $! > $HOME/bare"


def test_a_pause_outlasts_a_crash_and_a_stop_ends_what_is_frozen(each_service):
    service = each_service
    resumed, stopped = keys = [
        run_command(service, f"{LAUNCHED}; {SCATTER}; echo first; {until('go')}; echo second") for _ in range(2)
    ]
    for key in keys:
        service.wait_for_output(key, "first")
        service.post(f"/tasks/{key}/pause")
        service.wait_for(key, state="paused")
    release(service, resumed, "go")

    service.restart(temporal=True)
    service.post(f"/tasks/{stopped}/stop")

    service.wait_for(stopped, state="interrupted", hold="stopped")
    assert is_empty(service, stopped)
    assert (service.output(stopped), journals(service, stopped)) == (["first"], [])
    assert service.get(resumed)["state"] == "paused"
    assert is_frozen(service, resumed) and service.output(resumed) == ["first"]
    service.post(f"/tasks/{resumed}/resume")
    service.wait_for(resumed, state="completed")
    assert (service.output(resumed), launches(service, resumed)) == (["first", "second"], 1)


def test_a_stop_that_was_only_acknowledged_takes_effect_after_the_crash(start_service):
    service = start_service("api", "worker")
    key = run_command(service, f"{LAUNCHED}; {SCATTER}; echo work > kept.txt; echo first; sleep 600")
    service.wait_for_output(key, "first")
    service.post(f"/tasks/{key}/follow-ups", text="Not after a stop")
    service.kill("worker")
    service.post(f"/tasks/{key}/stop")
    service.kill(temporal=True)

    service.start()

    task = service.wait_for(key, state="interrupted", hold="stopped")
    assert is_empty(service, key)
    assert (task["turns"], task["changed_files"], launches(service, key)) == (1, 1, 1)


def test_the_time_limit_ends_every_process_while_the_service_is_down(each_service):
    service = each_service
    key = run_command(service, f"{SCATTER}; echo first; sleep 600", time_limit_seconds=5)
    service.wait_for_output(key, "first")
    service.kill(temporal=True)
    bare = psutil.Process(int(home_file(service, key, "bare").read_text())) if service.sandbox == "host" else None

    eventually(lambda: is_empty(service, key))
    eventually(lambda: not bare or not bare.is_running() or bare.status() == psutil.STATUS_ZOMBIE)

    service.start()
    assert "time limit of 5 s" in service.wait_for(key, state="interrupted", hold="time_limit")["reason"]


def test_what_an_agent_leaves_running_ends_while_the_service_is_down(each_service):
    service = each_service
    key = run_command(service, f"(setsid sleep 600 &); echo first; {until('go')}")
    service.wait_for_output(key, "first")
    service.kill()

    release(service, key, "go")

    eventually(lambda: is_empty(service, key))
    service.start().wait_for(key, state="completed")


def test_paused_time_does_not_count_toward_the_limit(each_shared_service):
    service = each_shared_service
    paused = run_command(service, f"echo first; {until('go')}", time_limit_seconds=8)
    service.wait_for_output(paused, "first")
    service.post(f"/tasks/{paused}/pause")
    service.wait_for(paused, state="paused")
    # A task that starts later with the same limit is the clock.
    service.wait_for(run_command(service, "sleep 600", time_limit_seconds=8), hold="time_limit", state="interrupted")

    service.post(f"/tasks/{paused}/resume")
    eventually(lambda: seconds_counted(service, paused) >= 2)
    release(service, paused, "go")

    service.wait_for(paused, state="completed")


@pytest.mark.parametrize("tampering", ['mkfifo "$out/agent-0-0.pulse"', 'echo 0 999 > "$out/../in/agent-0-0.limit"'])
def test_the_worker_enforces_the_time_limit_whatever_becomes_of_the_wrapper(shared_service, tampering):
    key = run_command(shared_service, f'out="$HOME/../out"; {tampering}; sleep 600', time_limit_seconds=2)

    shared_service.wait_for(key, state="interrupted", hold="time_limit")

    assert is_empty(shared_service, key)
