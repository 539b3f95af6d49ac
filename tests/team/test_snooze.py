"""Pins, and snoozes until a time or until done."""

import shutil
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from api.schemas.personal import MarkView
from domain.keys import task_number
from domain.snooze import SnoozePreset, preset_time
from store import marks
from store.tables import Mark, Task
from tests.support.stage import release, run_command, until
from tests.support.users import new_user
from tests.support.waiting import eventually
from tests.team.personal import in_store

GATED = f"cat; {until('go')}"


def ahead(**span):
    return (datetime.now(UTC) + timedelta(**span)).isoformat()


def mark(service, key):
    found = service.call("GET", f"/tasks/{key}/mark")
    return {name: found[name] for name in MarkView.model_fields}


def returned(service, key):
    eventually(
        lambda: mark(service, key) == {"pinned": True, "unread": True, "snoozed_until": None, "until_done": False}
    )
    return next(item["reason"] for item in service.items("/inbox", kind="returned") if item["task"] == key)


def stays(service, key):
    """Takes the look that the workflow takes when it is woken, so as to wait for nothing."""

    def look(tx):
        snooze_id = tx.get_one(Mark, (task_number(key), tx.get_one(Task, task_number(key)).owner_id)).snooze_id
        return snooze_id and marks.return_if_due(tx, snooze_id)

    return bool(in_store(service, look))


def running(service, project, **fields):
    key = service.task(project, service.agent(project, GATED), **fields)["key"]
    service.wait_for_output(key, "Do the work")
    return key


def finish(service, key):
    release(service, key, "go")
    return service.wait_for(key, state="completed")


def test_a_snooze_hides_a_task_from_its_user_alone_and_returns_it_unread(shared_service):
    service, other = shared_service, new_user(shared_service, administrator=True)
    project = service.project()
    pinned, snoozed, plain = (service.task(project)["key"] for _ in range(3))

    def listed(client, **query):
        return [card["key"] for card in client.items("/tasks", project_id=project["id"], **query)]

    service.post(f"/tasks/{pinned}/pin")
    service.post(f"/tasks/{snoozed}/snooze", until=ahead(days=400))
    assert [listed(service), listed(service, view="pinned")] == [[pinned, plain], [pinned]]
    assert listed(service, view="snoozed") == [snoozed]
    assert listed(other) == listed(service, view="all") == [pinned, snoozed, plain]
    assert listed(other, view="pinned") == []

    service.call_for_soon("POST", f"/tasks/{snoozed}/snooze", "until")
    assert returned(service, snoozed) == "Your snooze has ended."
    assert [card["mark"]["unread"] for card in service.items("/tasks", project_id=project["id"], view="pinned")] == [
        False,
        True,
    ]
    assert not mark(other, snoozed)["unread"]
    service.post(f"/tasks/{snoozed}/read")
    assert service.items("/inbox", project_id=project["id"]) == []

    for verb, still_pinned in (("unsnooze", True), ("unpin", False)):
        service.post(f"/tasks/{snoozed}/snooze", preset="next_week", time_zone="Asia/Tokyo")
        after = service.post(f"/tasks/{snoozed}/{verb}")
        assert (after["pinned"], after["unread"], snoozed in listed(service)) == (still_pinned, False, True)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"until_done": True}, 409, "Nothing is under way"),
        ({"until": "2001-01-01T00:00:00Z"}, 422, "in the past"),
        ({"until": "9999-12-31T23:59:59-23:00"}, 422, "years ahead"),
        ({"preset": "tomorrow"}, 422, "time_zone"),
        ({}, 422, "Say how long"),
    ],
)
def test_a_snooze_that_makes_no_sense_is_refused(shared_service, body, status, cause):
    key = shared_service.task(shared_service.project())["key"]

    answer = shared_service.http.post(f"/tasks/{key}/snooze", json=body)

    assert (answer.status_code, cause in answer.text, mark(shared_service, key)["pinned"]) == (status, True, False)


def test_presets_go_by_the_users_clock():
    zone, saturday_night = ZoneInfo("Europe/Paris"), datetime.fromisoformat("2030-03-30T22:00+01:00")

    times = [preset_time(each, zone, saturday_night).astimezone(zone).isoformat() for each in SnoozePreset]

    assert times == ["2030-03-31T00:00:00+01:00", "2030-03-31T09:00:00+02:00", "2030-04-01T09:00:00+02:00"]


def test_until_done_waits_for_descendants_that_come_later_and_for_their_follow_ups(shared_service):
    service, project = shared_service, shared_service.project()
    root = running(service, project)
    latest = datetime.fromisoformat(service.post(f"/tasks/{root}/snooze", until_done=True)["snoozed_until"])
    assert timedelta(days=6, hours=23) < latest - datetime.now(UTC) <= timedelta(days=7)
    grandchild = running(service, project, parent=service.task(project, parent=root)["key"])

    finish(service, root)
    assert stays(service, root)
    later = service.post(f"/tasks/{grandchild}/follow-ups", text="Look again", send_at=ahead(days=1))
    finish(service, grandchild)
    assert stays(service, root)

    service.call_for_soon("PATCH", f"/tasks/{grandchild}/follow-ups/{later['id']}", "send_at")
    assert "nothing is under way" in returned(service, root)
    assert [service.get(grandchild)[name] for name in ("state", "turns")] == ["completed", 2]


@pytest.mark.parametrize("way", ["remove", "hold", "delete"])
def test_it_returns_when_the_turn_to_come_will_not_come(shared_service, way):
    service, project = shared_service, shared_service.project()
    root = service.task(project)["key"]
    child = service.task(project, parent=root)["key"]
    later = service.post(f"/tasks/{child}/follow-ups", text="Look again", send_at=ahead(days=1))
    service.post(f"/tasks/{root}/snooze", until_done=True)
    assert stays(service, root)

    method, path = {
        "remove": ("DELETE", f"/follow-ups/{later['id']}"),
        "hold": ("POST", "/queue/hold"),
        "delete": ("DELETE", ""),
    }[way]
    service.call(method, f"/tasks/{child}{path}")

    assert "nothing is under way" in returned(service, root)


def test_a_stop_holds_the_queue_and_so_brings_it_back(shared_service):
    key = running(shared_service, shared_service.project())
    shared_service.post(f"/tasks/{key}/follow-ups", text="And then this")
    shared_service.post(f"/tasks/{key}/snooze", until_done=True)

    shared_service.post(f"/tasks/{key}/stop")

    assert "nothing is under way" in returned(shared_service, key)


def test_until_done_runs_out(shared_service):
    key = running(shared_service, shared_service.project())

    shared_service.call_for_soon("POST", f"/tasks/{key}/snooze", "until", until_done=True)

    assert "the work is not done" in returned(shared_service, key)
    finish(shared_service, key)


def test_two_children_finish_during_the_parents_turn_through_crashes(start_service):
    service = start_service(sweep_seconds=3600)
    project = service.project()
    each_turn = f'cat; touch "$HOME/in"; {until("go")}; rm "$HOME/in" "$HOME/go"'
    parent = run_command(service, each_turn, project)
    children = [running(service, project, parent=parent) for _ in range(2)]
    for child in children:
        in_store(service, lambda tx, key=child: setattr(tx.get_one(Task, task_number(key)), "wakes_parent", True))
    service.post(f"/tasks/{parent}/snooze", until_done=True)
    for child in children:
        finish(service, child)
    service.restart(temporal=True)

    for child in children:
        release(service, parent, "go")
        eventually(lambda key=child: any(f"child task {key}" in line for line in service.output(parent)))
        assert stays(service, parent)
    timed = service.task(project)["key"]
    service.post(f"/tasks/{timed}/snooze", until=ahead(seconds=3))
    service.kill(temporal=True)
    shutil.rmtree(service.home / "temporal" / "data")
    service.start()
    assert stays(service, parent)
    release(service, parent, "go")

    assert "nothing is under way" in returned(service, parent)
    assert [service.get(parent)[name] for name in ("state", "turns")] == ["completed", 3]
    assert [sum(f"child task {key}" in line for line in service.output(parent)) for key in children] == [1, 1]
    assert returned(service, timed) == "Your snooze has ended."


def test_the_commands(shared_service):
    key = shared_service.task(shared_service.project())["key"]

    def stoker(*arguments):
        done = shared_service.cli(*arguments, TZ="Asia/Tokyo")
        return done.stdout + done.stderr

    assert "09:00 JST" in stoker("snooze", key, "tomorrow")
    assert "snoozed until Thu 2070-01-02 08:00 JST" in stoker("snooze", key, "2070-01-02T08:00")
    assert f"{key} " in stoker("pins", "--snoozed")
    assert "Cannot snooze until soon" in stoker("snooze", key, "soon")
    assert stoker("unsnooze", key) == f"{key} is pinned, read.\n"
