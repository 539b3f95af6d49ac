"""Faults that runs under fire have found, each brought about directly."""

import re
import socket
from datetime import datetime

from temporalio.client import ScheduleUpdate

from store.tables import Recurring
from tests.support.stage import is_empty, run_command
from tests.support.waiting import eventually
from tests.team.personal import in_store
from tests.team.test_recurring import Rota


def test_a_container_that_the_engine_cannot_start_again_is_replaced(shared_docker_service, docker_engine):
    service = shared_docker_service
    key = run_command(service, "echo once >> kept.txt; cat kept.txt")
    service.wait_for(key, state="completed")
    eventually(lambda: is_empty(service, key))
    network = docker_engine.client.networks.create(f"gone-{service.installation}")
    network.connect(*service.containers(key))
    network.remove()

    service.post(f"/tasks/{key}/follow-ups", text="Again")

    assert service.wait_for(key, turns=2, state=("completed", "failed"))["state"] == "completed"
    assert service.output(key) == ["once"] * 3


def test_a_client_that_leaves_in_mid_request_is_no_fault_of_the_service(shared_service):
    service, earlier = shared_service, len(shared_service.log())
    headers = f"Host: localhost\r\nAuthorization: Bearer {service.token}\r\nIdempotency-Key: left\r\nContent-Length: 9"

    with socket.create_connection(("127.0.0.1", service.port)) as connection:
        connection.sendall(f"POST /api/v1/tasks/TA-1/resume HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    service.project()

    assert "ClientDisconnect" not in service.log()[earlier:]


def test_a_refused_request_stays_refused_when_a_delayed_copy_of_it_arrives(shared_service):
    service, project = shared_service, shared_service.project()
    key = service.task(project, service.agent(project, "true", require_approval=True), start=False)["key"]

    def stop(idempotency_key):
        return service.http.post(f"/tasks/{key}/stop", headers={"Idempotency-Key": f"{key} {idempotency_key}"})

    refusal = stop("delayed")
    service.post(f"/tasks/{key}/start")
    late = stop("delayed")

    assert (refusal.status_code, late.status_code, late.json()) == (409, 409, refusal.json())
    assert service.get(key)["column"] == "in_progress"
    assert stop("new").status_code == 200


def test_a_time_that_a_new_schedule_never_fired_is_caught_up(service):
    rota = Rota(service)
    schedule, since = eventually(rota.schedule).schedule, rota.ago(1.5)
    # As if the Schedule had been made for all that time, and its backfill had fallen short.
    schedule.state.note = re.sub(r"since \S+", f"since {since.isoformat()}.", schedule.state.note)
    update = ScheduleUpdate(schedule)
    rota.temporal(lambda client: client.get_schedule_handle(f"recurring/{rota.id}").update(lambda _: update))
    in_store(service, lambda tx: setattr(tx.get_one(Recurring, rota.id), "timed_since", since))

    service.restart()

    (firing,) = eventually(rota.firings)
    assert (datetime.fromisoformat(firing["due_at"]), rota.keys()) == (rota.ago(1), [firing["task"]])


def test_a_running_container_in_which_the_engine_launches_nothing_is_ended(shared_docker_service):
    service = shared_docker_service
    key = run_command(service, "echo ran")
    service.wait_for(key, state="completed")
    eventually(lambda: is_empty(service, key))
    (container,) = service.containers(key)
    container.start()
    # The engine reads this file at each launch, and fails on so long a line.
    container.exec_run(["sh", "-c", "head -c 100000 /dev/zero > /etc/passwd"], user="root")

    service.post(f"/tasks/{key}/follow-ups", text="Again")

    service.wait_for(key, turns=2, state="completed")
    assert service.output(key) == ["ran"] * 2
    assert any("Docker answered" in (event["text"] or "") for event in service.events(key, "status"))
