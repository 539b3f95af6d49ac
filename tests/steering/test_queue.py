"""The follow-up queue, and the instructions that pass it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.steering.steering import Puppet, refusal
from tests.support.waiting import eventually


@pytest.fixture
def puppet(shared_service, tmp_path):
    puppet = Puppet(shared_service, tmp_path)
    yield puppet
    puppet.release()


def test_follow_ups_can_be_edited_moved_and_removed_until_they_are_sent(puppet, shared_service):
    service, key = shared_service, puppet.running()
    one, two, three, four = (puppet.send(key, text)["id"] for text in ("one", "two", "three", "four"))
    path = f"/tasks/{key}/follow-ups"
    old, new = (
        service.call("POST", "/attachments", params={"name": name}, content=b"x")["id"] for name in ("old", "new")
    )

    service.call("PATCH", f"{path}/{one}", json={"attachment_ids": [old]})
    edited = service.call("PATCH", f"{path}/{one}", json={"text": "ONE", "model": "other", "attachment_ids": [new]})
    service.call("PATCH", f"{path}/{three}", json={"before": one})
    service.call("PATCH", f"{path}/{two}", json={"before": None})
    service.call("DELETE", f"{path}/{four}")
    assert (edited["model"], edited["attachment_ids"], edited["state"]) == ("other", [new], "queued")
    assert service.http.patch(f"{path}/{one}", json={"text": "x"}, headers={"If-Match": '"1"'}).status_code == 412
    assert puppet.queue(key) == ["three", "ONE", "two"]
    puppet.release()

    service.wait_for(key, state="completed", turns=4)
    first, third, with_file, second = puppet.prompts()
    assert (first, third, second) == ("first", "three", "two")
    assert with_file.startswith("ONE Attached files:")
    assert with_file.endswith(f"{new}/new")
    assert len(service.items(f"/tasks/{key}/runs")) == 1
    assert "already been sent" in refusal(service.http.delete(f"{path}/{one}"), 409)
    assert "four" in [event["text"] for event in service.items(f"/tasks/{key}/thread")]


def test_an_edit_that_races_with_delivery_wins_whole_or_is_refused(puppet, shared_service):
    service, key = shared_service, puppet.running()
    ids = [puppet.send(key, f"old{number}")["id"] for number in range(12)]

    def edit_until_sent(number):
        won = f"old{number}"
        for attempt in range(10_000):
            answer = service.http.patch(
                f"/tasks/{key}/follow-ups/{ids[number]}", json={"text": f"new{number}.{attempt}"}
            )
            if answer.status_code == 409:
                return won
            won = answer.json()["text"]
        raise AssertionError("It was never sent")

    with ThreadPoolExecutor(2) as pool:
        last_accepted = pool.map(edit_until_sent, range(12))
        puppet.release()
        expected = ["first", *last_accepted]

    service.wait_for(key, state="completed")
    assert puppet.prompts() == expected


def test_a_queue_on_hold_waits_until_it_is_sent_on(puppet, shared_service):
    service, key = shared_service, puppet.running()
    puppet.send(key, "held")
    assert service.post(f"/tasks/{key}/queue/hold")["queue_held"]
    assert "already on hold" in refusal(service.http.post(f"/tasks/{key}/queue/hold"), 409)
    puppet.release()
    service.wait_for(key, state="completed", turns=1)

    puppet.send(key, "by hand")
    service.wait_for(key, state="completed", turns=2)
    assert puppet.queue(key) == ["held"]

    service.post(f"/tasks/{key}/queue/send")
    service.wait_for(key, state="completed", turns=3)
    assert puppet.prompts() == ["first", "by hand", "held"]
    assert "not on hold" in refusal(service.http.post(f"/tasks/{key}/queue/send"), 409)


def test_a_failure_holds_the_queue(shared_service):
    project = shared_service.project()
    key = shared_service.task(project, shared_service.agent(project, "exit 1", require_approval=True))["key"]
    shared_service.wait_for(key, state="awaiting_approval")
    shared_service.post("/pause")
    shared_service.post(f"/tasks/{key}/approve")
    shared_service.post(f"/tasks/{key}/follow-ups", text="next")
    shared_service.post("/resume")

    task = shared_service.wait_for(key, state="failed")

    assert (task["queue_held"], task["turns"], len(shared_service.items(f"/tasks/{key}/follow-ups"))) == (True, 1, 1)


def test_a_redirect_goes_ahead_of_the_queue_in_the_same_run(puppet, shared_service):
    service, key = shared_service, puppet.running()
    run_id = service.get(key)["run_id"]
    puppet.send(key, "queued")

    for _ in range(2):
        service.call(
            "POST",
            f"/tasks/{key}/redirect",
            json={"text": "turn left", "run_id": run_id},
            headers={"Idempotency-Key": key},
        )
    eventually(lambda: "turn left" in puppet.prompts())
    puppet.release()

    task = service.wait_for(key, state="completed")
    assert (puppet.prompts(), task["run_id"]) == (["first", "turn left", "queued"], run_id)
    assert "runs it again" in task["redirect"]
    assert puppet.controls(key) == [("start", "admin"), ("follow_up", "admin"), ("redirect", "admin")]
    for route in ("redirect", "follow-ups"):
        assert "That run has ended" in refusal(
            service.http.post(f"/tasks/{key}/{route}", json={"text": "late", "run_id": run_id}), 409
        )
    assert "8,000 characters at most" in refusal(
        service.http.post(f"/tasks/{key}/redirect", json={"text": "x" * 8001}), 422
    )


@pytest.mark.parametrize("send_queue", [False, True])
def test_an_interrupt_keeps_the_card_in_progress_and_holds_the_queue_unless_asked(puppet, shared_service, send_queue):
    service, key = shared_service, puppet.running()
    puppet.send(key, "queued")

    service.post(f"/tasks/{key}/interrupt", send_queue=send_queue)

    if not send_queue:
        task = service.wait_for(key, state="interrupted")
        assert (task["column"], task["hold"], task["queue_held"], service.agent_processes(key)) == (
            "in_progress",
            None,
            True,
            [],
        )
        assert "no turn to interrupt" in refusal(service.http.post(f"/tasks/{key}/interrupt"), 409)
        service.post(f"/tasks/{key}/queue/send")
    eventually(lambda: puppet.prompts() == ["first", "queued"])


def test_giving_an_agent_a_task_takes_the_title_from_the_first_line(puppet, shared_service):
    puppet.release()

    task = shared_service.post(f"/agents/{puppet.agent['id']}/tasks", text="\n Mend\tthe till \r\nIt drops cents.")

    assert (task["title"], task["project_id"], task["agent_id"]) == (
        "Mend the till",
        puppet.project["id"],
        puppet.agent["id"],
    )
    shared_service.wait_for(task["key"], state="completed")
    assert shared_service.events(task["key"], "prompt")[0]["text"] == "Mend\tthe till \r\nIt drops cents."


def test_stop_with_autopilot_on_and_a_message_queued_holds_across_a_restart(service, tmp_path):
    puppet = Puppet(service, tmp_path, service.project(settings={"autopilot": True}))
    key = puppet.running()
    puppet.send(key, "queued")

    service.post(f"/tasks/{key}/stop")
    service.restart(temporal=True)
    puppet.release()

    # Autopilot has had its say once it has run a newer task.
    service.wait_for(service.task(puppet.project, title="newer")["key"], state="completed")
    task = service.wait_for(key, state="interrupted", hold="stopped")
    assert (puppet.prompts(), puppet.queue(key), task["queue_held"]) == (["first", "newer"], ["queued"], True)
