"""Neither many turns, nor large ones, nor many tasks come near a limit of Temporal's."""

import os
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.stage import LAUNCHED, launches, release, run_command, until
from tests.support.temporal import Workflow
from tests.support.waiting import eventually


@pytest.mark.timeout(480)
def test_1000_turns_keep_history_short_and_every_queued_message(start_service):
    service = start_service(history_limit=100)
    key = run_command(service, f"{until('go')}; tail -n 1; printf '%050000d\\n' 0")
    service.wait_for(key, turns=1)
    messages = [f"message {number}" for number in range(1, 1000)]
    for message in messages:
        service.post(f"/tasks/{key}/follow-ups", text=message)

    release(service, key, "go")

    service.wait_for(key, state="completed", timeout=420)
    assert service.output(key)[::2] == ["Do the work", *messages]
    histories = Workflow(service, key).histories()
    assert len(histories) > 10
    assert max(len(history.events) for history in histories) < 500
    assert max(event.ByteSize() for history in histories for event in history.events) < 4000


def test_a_turn_is_handed_from_run_to_run_however_low_the_limit(start_service):
    service = start_service(history_limit=1)
    key = run_command(service, f"{LAUNCHED}; echo first; {until('go')}; echo second")
    service.wait_for_output(key, "first")
    for control, state in (("pause", "paused"), ("resume", "running")):
        service.post(f"/tasks/{key}/{control}")
        service.wait_for(key, state=state)

    release(service, key, "go")

    service.wait_for(key, state="completed")
    assert (service.output(key), launches(service, key)) == (["first", "second"], 1)
    assert 1 < len(Workflow(service, key).histories()) < 20


def test_5_mb_of_output_diff_and_attachment_stay_out_of_history(shared_service):
    service = shared_service
    content = os.urandom(2_500_000).hex("\n", 50).encode() + b"\n"
    attachment = service.call("POST", "/attachments", params={"name": "big.txt"}, content=content)
    project = service.project()
    agent = service.agent(project, 'cp "$(tail -n 1 | cut -c 3-)" big.txt; tr -d "\\n" < big.txt')
    key = service.task(project, agent, attachment_ids=[attachment["id"]])["key"]

    service.wait_for(key, state="completed")

    assert service.http.get(f"/tasks/{key}/diff").content.endswith(b"+" + content.replace(b"\n", b"\n+")[:-1])
    assert sum(event.ByteSize() for event in Workflow(service, key).call("fetch_history").events) < 20_000


def test_100_tasks_at_once_all_finish_while_the_health_check_answers(service):
    project = service.project()
    agent = service.agent(project, 'echo "$STOKER_TASK"', max_parallel=100)
    answers = deque([200], maxlen=3)

    def all_finished():
        answers.append(service.http.get(f"{service.url}/healthz").status_code)
        # One stall of the machine can outlast the check's 2 seconds. Kubernetes acts on three failures in a row.
        assert 200 in answers
        return len(service.items("/tasks", state="completed")) == 100

    with ThreadPoolExecutor(100) as threads:
        made = [threads.submit(service.task, project, agent) for _ in range(100)]
        eventually(all_finished, 120)

    for key in (task.result()["key"] for task in made):
        assert service.output(key) == [key]
    assert "Traceback" not in service.log()
