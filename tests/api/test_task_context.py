"""What a task's page reads beside the task itself."""

from datetime import UTC, datetime

from tests.steering.steering import refusal
from tests.support.users import new_user
from tests.support.waiting import eventually


def test_events_are_read_backwards_and_sent_follow_ups_and_output_files_are_listed(shared_service):
    service, project = shared_service, shared_service.project()
    key = service.task(project, service.agent(project, 'seq 5; echo Counted > "$STOKER_OUTPUT/summary.md"'))["key"]
    service.wait_for(key, state="completed")
    service.post(f"/tasks/{key}/follow-ups", text="again")
    service.wait_for(key, state="completed", turns=2)
    path = f"/tasks/{key}"

    for route in ("events", "thread", "logs"):
        backwards = service.items(f"{path}/{route}", order="newest", limit=3)
        assert backwards[::-1] == service.items(f"{path}/{route}")[: len(backwards)] != []
    streamed = service.http.get(f"{path}/events?order=newest", headers={"Accept": "text/event-stream"})
    assert "runs forwards" in refusal(streamed, 422)
    assert len(service.cli("logs", key, "--tail", 2, "--json").stdout.splitlines()) == 2

    (sent,) = service.items(f"{path}/follow-ups", sent=True)
    assert (sent["text"], sent["turn"], sent["editable"]) == ("again", 1, False)
    assert sent["author"] == service.call("GET", "/me")["name"]
    assert service.http.get(f"{path}/output/summary.md").text.strip() == "Counted"
    assert "has written no" in refusal(service.http.get(f"{path}/output/commit-message.txt"), 404)
    presets = service.items(f"{path}/schedule-presets", time_zone="Asia/Tokyo")
    assert len(presets) >= 4
    assert all(datetime.fromisoformat(each["send_at"]) > datetime.now(UTC) for each in presets)


def test_a_detached_child_takes_its_children_out_of_the_family(shared_service):
    service, project = shared_service, shared_service.project()
    agent = service.agent(project, "sleep 0.1")
    root = service.task(project)["key"]
    child = service.task(project, parent=root)["key"]
    waiting = service.task(project, depends_on=[child])["key"]
    grandchild = service.task(project, agent, parent=child, start=False)["key"]
    service.post(f"/tasks/{grandchild}/follow-ups", text="later", preset="in_1_hour")
    service.post(f"/tasks/{root}/snooze", until_done=True)
    relatives = service.call("GET", f"/tasks/{child}/relatives")
    assert (relatives["parent"]["key"], [each["key"] for each in relatives["dependants"]]) == (root, [waiting])
    assert new_user(service).http.post(f"/tasks/{child}/detach").status_code in (403, 404)

    assert service.post(f"/tasks/{child}/detach")["parent"] is None

    assert service.get(grandchild)["parent"] == child
    eventually(lambda: service.call("GET", f"/tasks/{root}/mark")["snoozed_until"] is None)
    assert service.call("GET", f"/tasks/{child}/mark")["until_done_refusal"] is None
    assert "no parent" in refusal(service.http.post(f"/tasks/{child}/detach"), 409)


def test_only_accounts_that_would_serve_a_task_are_offered(shared_service):
    service, project = shared_service, shared_service.project()
    agent = service.agent(project, provider="anthropic")
    made = {
        name: service.post("/accounts", name=f"{name}-{project['id']}", kind=kind, secret="made-up-key")["id"]
        for name, kind in (("fits", "anthropic_api_key"), ("other", "openai_api_key"))
    }
    key = service.task(project, agent, start=False, account_id=made["fits"])["key"]

    offered = {each["id"]: each["current"] for each in service.items(f"/tasks/{key}/accounts")}

    assert (offered[made["fits"]], made["other"] in offered) == (True, False)
    service.call("DELETE", f"/tasks/{key}")
    for account in made.values():
        service.call("DELETE", f"/accounts/{account}")
