"""The board, and what goes into a task and comes out of it."""

import os
from datetime import datetime
from itertools import islice

from tests.support.repositories import commit, git, make_repository
from tests.support.waiting import eventually


def titles(service, project, **query):
    return [card["title"] for card in service.items("/tasks", project_id=project["id"], limit=2, **query)]


def move(service, key, column):
    return service.call("PATCH", f"/tasks/{key}", json={"column": column})


def test_keys_count_across_projects_and_are_never_used_again(service):
    first, second = service.project(), service.project()
    keys = [service.task(project)["key"] for project in (first, second, first)]
    service.call("DELETE", "/tasks/TA-3")
    eventually(lambda: service.items(f"/projects/{first['id']}/events", type="created")[-1]["task"] == "TA-1")

    assert [*keys, service.task(second)["key"]] == ["TA-1", "TA-2", "TA-3", "TA-4"]
    assert service.get("ta-2")["key"] == "TA-2"
    assert service.http.get("/tasks/TA-3").status_code == 404


def test_search_filters_and_order(shared_service):
    service, project = shared_service, shared_service.project()
    agent = service.agent(project)
    tasks = [
        service.task(project, title="Straße fix", priority="high"),
        service.task(project, agent, title="100% done", start=False),
        service.task(project, title="1000 done"),
    ]
    move(service, tasks[2]["key"], "done")

    assert titles(service, project) == ["Straße fix", "100% done", "1000 done"]
    assert titles(service, project, order="newest") == ["1000 done", "100% done", "Straße fix"]
    assert titles(service, project, q="STRASSE") == titles(service, project, priority="high") == ["Straße fix"]
    assert titles(service, project, q="0%") == titles(service, project, agent_id=agent["id"]) == ["100% done"]
    assert (
        titles(service, project, q=tasks[2]["key"].lower()) == titles(service, project, column="done") == ["1000 done"]
    )
    assert titles(service, project, q="' OR 1=1 --") == titles(service, project, state="running") == []


def test_cards_can_be_put_in_the_same_gap_without_end(shared_service):
    service, project = shared_service, shared_service.project()
    keys = {title: service.task(project, title=title)["key"] for title in "abcd"}

    for moved in "cd" * 40:
        service.call("PATCH", f"/tasks/{keys[moved]}", json={"before": keys["b"]})
    assert titles(service, project) == list("acdb")

    service.call("PATCH", f"/tasks/{keys['a']}", json={"before": None})
    assert titles(service, project) == list("cdba")


def test_moving_into_progress_starts_and_out_of_it_stops(shared_service):
    service, project = shared_service, shared_service.project()
    key = service.task(project, service.agent(project, "echo up; sleep 600"), start=False)["key"]

    assert move(service, key, "in_progress")["state"] == "queued"
    service.wait_for_output(key, "up")
    assert move(service, key, "todo")["column"] == "todo"
    task = service.wait_for(key, state="interrupted", hold="stopped")
    assert (task["reason"], service.agent_processes(key)) == (
        "Stopped by admin. Start it again or send it a follow-up.",
        [],
    )

    move(service, key, "done")
    task = move(service, key, "todo")
    assert (task["state"], task["hold"]) == ("idle", None)
    [run], [turn] = service.items(f"/tasks/{key}/runs"), service.items(f"/tasks/{key}/turns")
    lasted = datetime.fromisoformat(turn["ended_at"]) - datetime.fromisoformat(turn["started_at"])
    assert (run["result"], run["seconds"]) == ("stopped", round(lasted.total_seconds(), 1))
    assert "no run to stop" in service.http.post(f"/tasks/{key}/stop").json()["detail"]


def test_a_note_starts_nothing_and_goes_into_the_next_run_once(shared_service):
    service, project = shared_service, shared_service.project()
    key = service.task(project, service.agent(project, "cat"), start=False)["key"]

    assert service.post(f"/tasks/{key}/notes", text="Mind the `$PATH`")["type"] == "note"
    assert service.get(key)["state"] == "idle"
    for turns in (1, 2):
        service.post(f"/tasks/{key}/start")
        service.wait_for(key, state="completed", turns=turns)

    assert service.output(key).count("Mind the `$PATH`") == 1
    assert [event["type"] for event in service.items(f"/tasks/{key}/thread")] == ["note", *["control", "report"] * 2]
    assert {event["type"] for event in service.items(f"/tasks/{key}/logs")} == {"output"}


def test_attachments_reach_the_agent_and_come_back_as_downloads(shared_service):
    service, project = shared_service, shared_service.project()
    content = os.urandom(5_000_000)
    uploaded = service.call("POST", "/attachments", params={"name": "画面 1.html"}, content=content)
    agent = service.agent(project, "sed -n 's/^- //p' | while read -r file; do wc -c < \"$file\"; done")
    key = service.task(project, agent, attachment_ids=[uploaded["id"]])["key"]
    service.wait_for(key, state="completed")

    service.call("POST", f"/tasks/{key}/attachments", params={"name": "later.txt"}, content=b"abc")
    service.post(f"/tasks/{key}/follow-ups", text="One more")
    service.wait_for(key, state="completed", turns=2)

    download = service.http.get(f"/attachments/{uploaded['id']}")
    assert [line.strip() for line in service.output(key)] == ["5000000", "3"]
    assert (download.content, download.headers["content-type"]) == (content, "application/octet-stream")
    assert [each["name"] for each in service.items(f"/tasks/{key}/attachments")] == ["画面 1.html", "later.txt"]
    assert service.http.post("/attachments", params={"name": "../up"}, content=b"x").status_code == 422


def test_several_repositories_fresh_bases_and_a_tasks_own_variables(shared_service, tmp_path):
    service = shared_service
    front, back = make_repository(tmp_path / "front"), make_repository(tmp_path / "back")
    project = service.project(front, back, variables={"STAGE": "project", "REGION": "north"})
    git(back, "checkout", "-b", "next")
    commit(back, {"next.txt": "on next\n"})
    git(back, "checkout", "main")
    newest = commit(front, {"late.txt": "after the project was made\n"})
    agent = service.agent(
        project, "cat front/late.txt back/next.txt; echo $STAGE $REGION; rm front/late.txt; date > back/new"
    )

    key = service.task(project, agent, base_branches={"back": "next"}, variables={"STAGE": "task"})["key"]

    task = service.wait_for(key, state="completed")
    assert service.output(key) == ["after the project was made", "on next", "task north"]
    assert (task["bases"][0]["commit"], task["latest_update"], task["changed_files"]) == (newest, "task north", 2)
    changes = [(each["repository"], each["path"], each["status"]) for each in service.items(f"/tasks/{key}/changes")]
    assert changes == [("front", "late.txt", "deleted"), ("back", "new", "added")]
    assert "late.txt" not in service.http.get(f"/tasks/{key}/diff", params={"repository": "back"}).text
    assert service.http.get(f"/tasks/{key}/diff", params={"path": "README.md"}).status_code == 404


def test_delete_warns_of_work_that_is_not_landed(shared_service):
    service, project = shared_service, shared_service.project()
    key = service.task(project, service.agent(project, "echo work > work.txt"))["key"]
    service.wait_for(key, state="completed")

    refused = service.http.delete(f"/tasks/{key}")
    assert (refused.status_code, "not landed" in refused.json()["detail"]) == (409, True)
    assert service.http.delete(f"/projects/{project['id']}").status_code == 409

    service.call("DELETE", f"/tasks/{key}", params={"force": True})
    assert titles(service, project) == []
    eventually(lambda: service.http.delete(f"/projects/{project['id']}").status_code == 204)
    assert not (service.home / "sandboxes" / key).exists()


def test_delete_also_warns_of_what_a_running_turn_has_written(shared_service):
    service, project = shared_service, shared_service.project()
    idle, busy = (
        service.task(project, service.agent(project, f"{work}; echo up; sleep 600"))["key"]
        for work in ("true", "date > new")
    )
    for key in (idle, busy):
        service.wait_for_output(key, "up")

    assert [service.http.delete(f"/tasks/{key}").status_code for key in (idle, busy)] == [204, 409]
    assert service.get(busy)["state"] == "running"
    service.call("DELETE", f"/tasks/{busy}", params={"force": True})
    eventually(lambda: not service.agent_processes(idle) and not service.agent_processes(busy))


def test_streams_give_what_pages_give_and_resume_where_they_stopped(shared_service):
    service, project = shared_service, shared_service.project()
    agent = service.agent(project, r"printf 'id: 7\r\ndata: x\n\n'; seq 2500")
    key = service.task(project, agent, start=False)["key"]

    for path in (f"/tasks/{key}/events", f"/projects/{project['id']}/events"):
        with service.stream(path) as stream:
            service.post(f"/tasks/{key}/start")
            head = list(islice(stream, 1200))
        count = service.wait_for(key, state="completed")["last_seq"]
        with service.stream(path, head[-1].id) as stream:
            streamed = [event.json() for event in (*head, *islice(stream, count - len(head)))]

        assert streamed == service.items(path, limit=1000)
        assert [event["seq"] for event in streamed] == list(range(1, count + 1))


def test_an_agent_with_no_key_waits_and_says_how_to_get_one(service, model):
    project, other = service.project(), service.project()
    key = service.task(project, service.agent(project, provider="claude-code"))["key"]
    assert "Run `stoker login`" in service.wait_for(key, state="waiting")["reason"]
    account = {"name": "team", "kind": "anthropic_api_key", "secret": "sk-ant-made-up", "base_url": model.url}

    granted_elsewhere = service.post("/accounts", **account, server=True, project_ids=[other["id"]])
    assert model.requests == []
    service.call("PATCH", f"/accounts/{granted_elsewhere['id']}", json={"project_ids": [project["id"]]})

    service.wait_for(key, state="completed")
    assert model.requests[0].headers["x-api-key"] == "sk-ant-made-up"
