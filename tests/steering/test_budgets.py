"""Budgets of money, tokens and time, and the reports of what was used."""

from datetime import UTC, date, datetime

import pytest

from domain.budgets import Per, period
from tests.steering.steering import Puppet, refusal
from tests.support.model_server import Gate, Shell, Text, Usage
from tests.support.waiting import eventually

MODEL = "claude-opus-5-6"
TEN_CENTS = Usage(input=24_900, output=20)
STEP = Shell("sleep 0.3", usage=TEN_CENTS)


def paying_agent(service, model, project, /, provider="anthropic", **fields):
    account = service.post(
        "/accounts", name="test", kind="anthropic_api_key", secret="sk-ant-made-up", base_url=model.url
    )
    return service.agent(project, **{"provider": provider, "model": MODEL, "account_id": account["id"], **fields})


def test_periods_end_at_midnight_utc():
    now = datetime(2028, 12, 31, 23, 59, tzinfo=UTC)

    assert period(Per.DAY, now) == (date(2028, 12, 31), datetime(2029, 1, 1, tzinfo=UTC))
    assert period(Per.MONTH, now) == (date(2028, 12, 1), datetime(2029, 1, 1, tzinfo=UTC))
    assert period(Per.TOTAL, now) is None


@pytest.mark.parametrize("provider", ["anthropic", "claude-code"])
def test_a_money_budget_stops_the_turn_within_a_step_and_a_crash_resets_nothing(service, model, provider):
    project = service.project()
    service.post("/budgets", project_id=project["id"], per="run", max_cost_usd=0.5)
    model.script(STEP, STEP, STEP, gate := Gate(STEP))
    model.default = STEP
    key = service.task(project, paying_agent(service, model, project, provider))["key"]
    gate.wait_reached()
    eventually(lambda: service.get(key)["usage"]["cost_usd"] == 0.3)

    service.kill(temporal=True)
    gate.release()
    service.start()

    task = service.wait_for(key, state="interrupted", hold="budget")
    assert task["usage"]["cost_usd"] in (0.5, 0.6)
    assert service.agent_processes(key) == []


def test_with_no_known_price_tokens_are_capped_and_the_cost_shows_as_unknown(shared_service, model):
    service, project = shared_service, shared_service.project()
    agent = paying_agent(service, model, project, model="a-model-with-no-price")
    budget = service.post("/budgets", agent_id=agent["id"], per="total", max_tokens=60_000, max_cost_usd=0.01)
    model.script(STEP, STEP, STEP, Text("Finished.", TEN_CENTS))
    key = service.task(project, agent)["key"]

    task = service.wait_for(key, state="interrupted", hold="budget")
    assert (task["usage"]["tokens"], task["usage"]["cost_usd"], len(model.requests)) == (74_760, None, 3)
    assert f"The agent's budget of 60,000 tokens in all is used up. Raise the budget {budget['id']}." in task["reason"]
    assert sum("no known price" in event["text"] for event in service.events(key, "warning")) == 1
    assert service.items("/usage", by="agent", agent_id=agent["id"])[0]["usage"]["cost_usd"] is None

    service.post(f"/tasks/{key}/start")
    service.wait_for(key, state="waiting")
    service.call("PATCH", f"/budgets/{budget['id']}", json={"max_tokens": 80_000})
    assert service.wait_for(key, state="completed")["usage"]["tokens"] == 99_680


def test_with_no_usage_at_all_time_is_capped_even_by_a_budget_set_in_mid_turn(shared_service, tmp_path):
    puppet = Puppet(shared_service, tmp_path)
    key = puppet.running()

    budget = shared_service.post("/budgets", task=key, per="task", max_seconds=2)

    assert (
        "budget of 2 s a task" in shared_service.wait_for(key, state="interrupted", hold="budget", timeout=20)["reason"]
    )
    assert shared_service.call("GET", f"/budgets/{budget['id']}")["spent"]["seconds"] >= 2
    assert shared_service.agent_processes(key) == []


def test_turns_shorter_than_a_second_add_up(shared_service):
    service, project = shared_service, shared_service.project()
    key = service.task(project, service.agent(project, "sleep 0.3"))["key"]
    for _ in range(3):
        service.post(f"/tasks/{key}/follow-ups", text="Again")

    service.wait_for(key, state="completed", turns=4)

    assert service.items("/usage", by="task", task=key)[0]["seconds"] >= 1.2


def test_time_worked_while_the_service_was_down_counts(service, tmp_path):
    puppet = Puppet(service, tmp_path)
    service.post("/budgets", project_id=puppet.project["id"], per="run", max_seconds=600)
    key = puppet.running()
    pulse = service.home / "sandboxes" / key / "out" / "agent-0-0.pulse"
    service.kill()
    eventually(lambda: pulse.exists() and int(pulse.read_text() or 0) >= 5)
    puppet.release()

    service.start().wait_for(key, state="completed")

    assert service.items("/usage", by="task")[0]["seconds"] >= 5


@pytest.mark.parametrize("owner", ["task", "project_id"])
def test_descendants_draw_on_their_roots_budget_even_once_deleted(shared_service, model, owner):
    service, project = shared_service, shared_service.project()
    agent = paying_agent(service, model, project)
    model.default = Text("Done.", TEN_CENTS)
    root = service.task(project, agent, start=False)["key"]
    service.post("/budgets", **{owner: root if owner == "task" else project["id"]}, per="task", max_cost_usd=0.2)
    child = service.task(project, agent, parent=root)["key"]
    service.wait_for(child, state="completed", parent=root)
    service.wait_for(service.task(project, agent, parent=child)["key"], state="completed")
    service.call("DELETE", f"/tasks/{child}")

    service.post(f"/tasks/{root}/start")

    assert "budget of $0.20 a task is used up" in service.wait_for(root, state="waiting")["reason"]
    service.wait_for(service.task(project, agent)["key"], state="completed")


def test_a_daily_budget_makes_tasks_wait_for_the_next_day_or_for_more(shared_service, model):
    service, project = shared_service, shared_service.project()
    agent = paying_agent(service, model, project)
    budget = service.post("/budgets", project_id=project["id"], per="day", max_cost_usd=0.2)
    model.script(STEP, STEP)
    first = service.task(project, agent)["key"]
    second = service.task(project, agent)["key"]

    for key in (first, second):
        task = service.wait_for(key, state="waiting")
        assert (task["column"], task["hold"], task["waiting_until"][10:]) == ("in_progress", None, "T00:00:00Z")
    assert len(model.requests) == 2

    service.call("DELETE", f"/budgets/{budget['id']}")
    for key in (first, second):
        service.wait_for(key, state="completed")
    assert sum(request.mentions("cut short through no fault of yours") for request in model.requests) == 1


def test_usage_is_reported_by_task_agent_project_and_day(shared_service, model):
    service, project = shared_service, shared_service.project()
    agents = [paying_agent(service, model, project) for _ in range(2)]
    model.default = Text("Done.", TEN_CENTS)
    keys = [service.task(project, agent)["key"] for agent in (agents[0], agents[0], agents[1])]
    for key in keys:
        service.wait_for(key, state="completed")

    def costs(by, **query):
        lines = service.items("/usage", by=by, project_id=project["id"], limit=2, **query)
        return {line["group"]: line["usage"]["cost_usd"] for line in lines}

    assert costs("task") == dict.fromkeys(keys, 0.1)
    assert costs("agent") == {agents[0]["id"]: 0.2, agents[1]["id"]: 0.1}
    assert costs("project") == {project["id"]: 0.3}
    assert sum(costs("day").values()) == pytest.approx(0.3)
    assert costs("day", until="2020-01-01") == costs("day", since="2999-01-01") == {}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"max_tokens": 5}, "belongs to one thing"),
        ({"project_id": "prj_none", "max_tokens": 5}, "no such project"),
        ({"task": "TA-999999", "max_tokens": 5}, "task: There is no task"),
        ({"project_id": "prj_none", "max_cost_usd": 0}, "greater than 0"),
    ],
)
def test_a_wrong_budget_is_refused(shared_service, fields, words):
    assert words in refusal(shared_service.http.post("/budgets", json={"per": "day", **fields}), 422)
