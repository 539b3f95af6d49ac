"""Recurring tasks, on real Schedules. A backfill has a Schedule fire for a time that has just passed."""

import asyncio
import json
import shutil
from datetime import UTC, datetime, timedelta
from itertools import takewhile

import pytest
from temporalio.api.workflowservice.v1 import ListScheduleMatchingTimesRequest
from temporalio.client import Client, ScheduleBackfill
from temporalio.service import RPCError

from domain.cron import Cron
from store.tables import Recurring
from tests.support.stage import release, until
from tests.support.users import new_user
from tests.support.waiting import eventually
from tests.team.personal import in_store


class Rota:
    """Due at each of the few minutes before its making, and then not for most of an hour."""

    def __init__(self, service, command="echo done", **fields):
        self.service, self.project = service, service.project()
        self.agent = service.agent(self.project, command)
        self.start = datetime.now(UTC).replace(second=0, microsecond=0)
        cron = f"{','.join(str(self.ago(each).minute) for each in (1, 2, 3, 4, 15))} * * * *"
        body = {"project_id": self.project["id"], "title": "Tidy up", "cron": cron, "time_zone": "UTC"}
        self.id = service.post("/recurring-tasks", **body | fields)["id"]
        self.path = f"/recurring-tasks/{self.id}"

    def ago(self, minutes):
        return self.start - timedelta(minutes=minutes)

    def temporal(self, call):
        async def connected():
            return await call(await Client.connect(self.service.temporal_address))

        return asyncio.run(connected())

    def schedule(self):
        try:
            return self.temporal(lambda client: client.get_schedule_handle(f"recurring/{self.id}").describe())
        except RPCError:
            return None

    def fire(self, minutes_ago):
        """Returns the firing's result."""
        due, before = self.ago(minutes_ago), eventually(self.schedule).info.num_actions
        span = ScheduleBackfill(due - timedelta(seconds=1), due + timedelta(seconds=1))
        self.temporal(lambda client: client.get_schedule_handle(f"recurring/{self.id}").backfill(span))
        eventually(lambda: self.schedule().info.num_actions > before)
        workflow = f"firing/{self.id}-{due:%Y-%m-%dT%H:%M:%SZ}"
        return self.temporal(lambda client: client.get_workflow_handle(workflow).result())

    def firings(self):
        return self.service.items(f"{self.path}/firings")

    def keys(self):
        return [card["key"] for card in self.service.items("/tasks", project_id=self.project["id"])]


def test_a_time_makes_one_task_and_is_skipped_while_an_earlier_one_goes_on(shared_service):
    service = shared_service
    rota = Rota(service, f"cat; {until('go')}", description="Sweep the floor.", priority="high")
    first = rota.fire(4)
    service.wait_for_output(first, "Sweep the floor.")

    assert rota.fire(3) == "Skipped."
    assert f"{first}, which it made earlier, is still in progress" in rota.firings()[0]["skipped"]
    assert service.http.post(f"{rota.path}/run").status_code == 409

    release(service, first, "go")
    task = service.wait_for(first, state="completed")
    assert (task["priority"], task["metadata"]) == ("high", {"recurring_id": rota.id})
    assert (rota.fire(4), rota.fire(3), rota.fire(15)) == (first, "Skipped.", "Skipped.")
    assert "within 10 minutes" in rota.firings()[-1]["skipped"]

    service.call("PATCH", rota.path, json={"title": "Tidy more"})
    second = rota.fire(2)
    assert rota.keys() == [first, second]
    assert service.post(f"/tasks/{second}/stop")["title"] == "Tidy more"


def test_the_schedule_follows_edits_and_has_the_times_of_a_crontab(shared_service):
    service = shared_service
    rota = Rota(service, cron="0 9 13 * fri", time_zone="Asia/Kolkata")
    promised = [*map(datetime.fromisoformat, service.call("GET", rota.path)["next_times"])]
    assert eventually(rota.schedule).info.next_action_times[:5] == promised

    edited = service.call("PATCH", rota.path, json={"cron": "@yearly", "time_zone": "UTC"})
    eventually(lambda: datetime.fromisoformat(edited["next_times"][0]) == rota.schedule().info.next_action_times[0])

    other = new_user(service, administrator=True)
    assert other.http.patch(rota.path, json={"description": "Print your keys."}).status_code == 403
    assert other.call("PATCH", rota.path, json={"paused": True})["next_times"] == []
    eventually(lambda: rota.schedule().schedule.state.paused)
    by_hand = other.post(f"{rota.path}/run")
    assert by_hand["owner_id"] == edited["owner_id"]

    service.call("DELETE", rota.path)
    eventually(lambda: rota.schedule() is None)
    assert service.http.get(rota.path).status_code == 404
    assert rota.keys() == [by_hand["key"]]


@pytest.mark.parametrize("zone", ["Europe/Paris", "America/New_York", "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize(
    "expression", ["30 2 * * *", "0,45 0-2,23 * * *", "*/30 * * * sun", "* 2 * 10 sun", "0 9 L * 1#2"]
)
def test_temporal_has_every_time_of_a_year_with_its_changes_of_the_clocks(shared_service, expression, zone):
    rota = Rota(shared_service, cron=expression, time_zone=zone)
    eventually(rota.schedule)
    start, end = rota.start + timedelta(hours=1), rota.start + timedelta(days=366)
    due = set(takewhile(end.__gt__, Cron(expression, zone).after(start)))

    async def matching(client):
        found = [start]
        while found[-1] < max(due):
            request = ListScheduleMatchingTimesRequest(
                namespace=client.namespace, schedule_id=f"recurring/{rota.id}", start_time=found[-1], end_time=end
            )
            page = (await client.workflow_service.list_schedule_matching_times(request)).start_time
            assert page, f"Temporal has no time after {found[-1]}"
            found += [each.ToDatetime(UTC) for each in page]
        return set(found)

    assert due - rota.temporal(matching) == set()
    shared_service.call("DELETE", rota.path)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"cron": "61 * * * *"}, "bad minute"),
        ({"cron": "* * * * * *"}, "6 fields"),
        ({"cron": "0 0 30 2 *"}, "bad day-of-month"),
        ({"time_zone": "Mars/Olympus"}, "no such time zone"),
        ({"time_zone": "localtime"}, "no such time zone"),
        ({"agent_id": "agt_none"}, "only a member"),
    ],
)
def test_bad_input_is_refused_with_its_cause(shared_service, fields, cause):
    project = shared_service.project()
    good = {"project_id": project["id"], "title": "Tidy up", "cron": "@yearly", "time_zone": "UTC"}
    made = shared_service.post("/recurring-tasks", **good)

    created = shared_service.http.post("/recurring-tasks", json=good | fields)
    edited = shared_service.http.patch(f"/recurring-tasks/{made['id']}", json=fields)

    assert [(each.status_code, cause in each.text) for each in (created, edited)] == [(422, True)] * 2
    assert shared_service.items("/recurring-tasks", project_id=project["id"]) == [made]
    assert shared_service.items("/tasks", project_id=project["id"]) == []


def test_schedules_are_rebuilt_and_catch_up_and_nothing_runs_when_it_must_not(service):
    rota = Rota(service)
    service.post("/pause")
    assert rota.fire(4) == "Skipped."
    service.post("/resume")
    service.call("PATCH", f"/projects/{rota.project['id']}", json={"archived": True})
    assert rota.fire(3) == "Skipped."
    service.call("PATCH", f"/projects/{rota.project['id']}", json={"archived": False})
    archived, paused = (each["skipped"] for each in rota.firings())
    assert ("archived" in archived, "Everything is paused" in paused, rota.keys()) == (True, True, [])
    first = rota.fire(2)
    service.wait_for(first, state="completed")

    server = service.temporal_process
    server.suspend()
    later = Rota(service)
    service.kill(temporal=True)
    shutil.rmtree(service.home / "temporal" / "data")
    in_store(service, lambda tx: setattr(tx.get_one(Recurring, rota.id), "timed_since", rota.ago(60)))
    service.start()

    eventually(later.schedule)
    eventually(lambda: rota.schedule() and rota.schedule().info.num_actions == 4)
    second = eventually(lambda: len(rota.firings()) == 4 and rota.firings()[0]["task"])
    assert rota.keys() == [first, second]


def test_the_commands(shared_service):
    project = shared_service.project()
    shared_service.agent(project, "echo done")

    def stoker(*arguments):
        done = shared_service.cli("recurring", *arguments, TZ="Asia/Tokyo")
        assert done.returncode == 0, done.stderr
        return done.stdout

    made = json.loads(stoker("add", project["name"], "0 9 1 1 *", "Review the year", "--json"))
    assert (made["time_zone"], made["next_times"][0][4:]) == ("Asia/Tokyo", "-01-01T00:00:00Z")
    assert "-02-01 09:00" in stoker("edit", made["id"], "--cron", "0 9 1 2 *")
    key = json.loads(stoker("run", made["id"], "--json"))["key"]
    stoker("pause", made["id"])
    assert f"paused {key}" in " ".join(stoker("list", "-p", project["name"]).split())
    assert key in stoker("show", made["id"])
    stoker("delete", made["id"])
    assert shared_service.items("/recurring-tasks", project_id=project["id"]) == []
