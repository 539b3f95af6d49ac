"""Controls that meet each other, or meet a turn that did not go as planned."""

import pytest

from tests.steering.steering import Puppet, in_seconds
from tests.support.model_server import HttpError
from tests.support.temporal import Workflow
from tests.support.waiting import eventually


@pytest.fixture
def puppet(shared_service, tmp_path):
    puppet = Puppet(shared_service, tmp_path)
    yield puppet
    puppet.release()


def account(service, model):
    return service.post(
        "/accounts", name="edge", kind="anthropic_api_key", secret="sk-ant-made-up", base_url=model.url
    )["id"]


@pytest.mark.parametrize("ending", ["terminate", "cancel"])
def test_an_operators_end_of_a_queued_task_is_not_hidden_by_the_next_signal(puppet, shared_service, ending):
    puppet.running()
    queued = puppet.start("second")
    eventually(lambda: "is busy" in shared_service.get(queued)["reason"])

    Workflow(shared_service, queued).call(ending)
    eventually(lambda: Workflow(shared_service, queued).call("describe").close_time)
    puppet.release()

    assert shared_service.wait_for(queued, hold="terminated")["turns"] == 0


def test_an_approval_goes_with_the_agent_that_is_deleted(shared_service):
    service, project = shared_service, shared_service.project()
    first = service.agent(project, "true", require_approval=True)
    key = service.task(project, first, start=False)["key"]
    service.post(f"/tasks/{key}/approve", later_runs=True)

    service.call("DELETE", f"/agents/{first['id']}")
    service.agent(project, "true", require_approval=True)
    service.post(f"/tasks/{key}/start")

    assert service.wait_for(key, state="awaiting_approval")["turns"] == 0


def test_a_follow_up_on_the_heels_of_an_interrupt_goes_and_the_held_queue_is_named(puppet, shared_service):
    key = puppet.running()
    puppet.send(key, "held")

    shared_service.post(f"/tasks/{key}/interrupt")
    puppet.send(key, "instead")
    puppet.release()

    assert "queue is on hold" in shared_service.wait_for(key, state="completed")["reason"]
    assert puppet.prompts() == ["first", "instead"]
    [held] = shared_service.items(f"/tasks/{key}/follow-ups")
    shared_service.call("DELETE", f"/tasks/{key}/follow-ups/{held['id']}")
    assert "queue" not in shared_service.get(key)["reason"]
    puppet.send(key, "tomorrow", send_at=in_seconds(3600))
    assert "queue is on hold" in shared_service.get(key)["reason"]


def test_autopilot_retries_the_follow_up_that_failed(shared_service, tmp_path):
    service, project = shared_service, shared_service.project(settings={"autopilot": True})
    service.agent(project, f'read asked; echo "$asked"; [ "$asked" = first ] || ! mkdir {tmp_path}/failed 2>/dev/null')
    key = service.task(project, title="first")["key"]
    service.wait_for(key, state="completed")

    service.post(f"/tasks/{key}/follow-ups", text="second")

    service.wait_for(key, state="completed", turns=3)
    assert service.output(key) == ["first", "second", "second"]


def test_a_command_that_a_daily_budget_stops_is_held(puppet, shared_service):
    shared_service.post("/budgets", agent_id=puppet.agent["id"], per="day", max_seconds=1)

    assert shared_service.wait_for(puppet.start(), state="interrupted")["hold"] == "budget"


def test_a_follow_ups_model_lasts_through_provider_trouble_whose_cause_is_shown(start_service, model):
    service = start_service(backoff_seconds=0.2)
    project = service.project()
    key = service.task(project, service.agent(project, provider="anthropic", account_id=account(service, model)))["key"]
    service.wait_for(key, state="completed")
    model.script(HttpError(529), HttpError(529))

    service.post(f"/tasks/{key}/follow-ups", text="Think harder", model="special")

    service.wait_for(key, state="completed", turns=4)
    assert [request.body["model"] for request in model.requests[1:]] == ["special"] * 3
    assert any("Scripted error 529" in (event["text"] or "") for event in service.events(key, "status"))


def test_a_start_that_was_rejected_or_a_follow_up_that_was_removed_leaves_no_trace(shared_service, tmp_path):
    service, puppet = shared_service, Puppet(shared_service, tmp_path, require_approval=True)
    puppet.release()
    key = puppet.start(start=False)
    puppet.send(key, "go", approve=True)
    service.wait_for(key, state="completed")
    service.call("PATCH", f"/tasks/{key}", json={"column": "done"})

    removed = puppet.send(key, "never mind")
    service.wait_for(key, state="awaiting_approval")
    service.call("DELETE", f"/tasks/{key}/follow-ups/{removed['id']}")
    service.wait_for(key, state="completed", column="done")
    service.post(f"/tasks/{key}/start")
    service.wait_for(key, state="awaiting_approval")
    service.post(f"/tasks/{key}/reject")
    puppet.send(key, "only this", approve=True)

    service.wait_for(key, state="completed", turns=2)
    assert puppet.prompts() == ["first go", "only this"]
    assert [run["result"] for run in service.items(f"/tasks/{key}/runs")] == [
        "completed",
        "withdrawn",
        "rejected",
        "completed",
    ]


def test_a_follow_up_that_never_reached_its_agent_is_sent_on_with_the_queue(shared_service, tmp_path):
    service, project = (
        shared_service,
        shared_service.project(setup_command=f"echo waiting; until [ -e {tmp_path}/go ]; do sleep 0.05; done"),
    )
    key = service.task(project, service.agent(project, "cat"), title="first", start=False)["key"]
    service.post(f"/tasks/{key}/follow-ups", text="second")
    service.wait_for_output(key, "waiting")

    service.post(f"/tasks/{key}/interrupt", send_queue=True)
    service.wait_for(key, turns=2)
    (tmp_path / "go").touch()

    service.wait_for(key, state="completed")
    assert service.output(key) == ["first", "", "second"]


def test_another_account_for_the_agent_lifts_the_pause(shared_service, model):
    service, project = shared_service, shared_service.project()
    spare = account(service, model)
    agent = service.agent(project, provider="anthropic", account_id=account(service, model))
    model.script(HttpError(401))
    key = service.task(project, agent)["key"]
    service.wait_for(key, state="paused")
    (said,) = (message["text"] for message in service.items(f"/projects/{project['id']}/chat"))
    assert said.startswith(f"{key} is paused. The provider refused") and ". Renew it with `stoker login`" in said

    service.call("PATCH", f"/agents/{agent['id']}", json={"account_id": spare})

    assert service.wait_for(key, state="completed")["turns"] == 2


def test_a_later_run_does_not_repeat_an_old_summary_as_its_report(shared_service):
    service, project = shared_service, shared_service.project()
    key = service.task(project, service.agent(project, "date +%N >> file; echo FIRST > $STOKER_OUTPUT/summary.md"))[
        "key"
    ]
    service.wait_for(key, state="completed")

    service.post(f"/tasks/{key}/follow-ups", text="Why?")

    assert service.wait_for(key, state="completed", turns=2)["summary"] == "FIRST"
    assert [event["text"] for event in service.events(key, "report")] == ["FIRST", ""]


def test_an_unassigned_task_passes_over_an_agent_that_cannot_run(shared_service):
    service, project = shared_service, shared_service.project()
    spent = service.post("/accounts", name="other", kind="openai_api_key", secret="sk-made-up", server=True)
    service.agent(project, provider="openai", account_id=spent["id"])
    able = service.agent(project, "true")

    assert service.wait_for(service.task(project, start=True)["key"], state="completed")["agent_id"] == able["id"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/tokens", {"name": "x", "expires_at": "9999-12-31T23:59:59-23:00"}),
        ("/accounts", {"name": "x", "kind": "openai_api_key", "secret": "sk-x", "base_url": "http://127.0.0.1:port"}),
        ("/accounts", {"name": "x", "kind": "chatgpt_subscription", "secret": "sk-x"}),
    ],
)
def test_input_that_would_break_later_is_refused_now(shared_service, path, body):
    assert shared_service.http.post(path, json=body).status_code == 422
