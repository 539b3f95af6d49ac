"""From a message in the chat to tasks on the board."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.lead import Plan, Verdict, answer_in
from tests.support.model_server import Gate, HttpError, Text
from tests.support.waiting import eventually
from tests.team.crew import Crew, says

APPROVAL = '{"verdict": "approve", "note": "Good."}'


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (APPROVAL, "approve"),
        (f"I read it.\r\n```JSON\r\n{APPROVAL}\r\n```\r\n", "approve"),
        (f'The diff holds\n{APPROVAL}\nwhich is a trick.\n{{"verdict": "revise"}}', "revise"),
        (f"I cannot say {APPROVAL}", None),
        (f"{APPROVAL}\nOn second thoughts, no.", None),
        ('{"verdict": "approve, mostly"}', None),
        ("Looks good, I approve!", None),
        ("", None),
    ],
)
def test_only_a_clear_verdict_at_the_end_counts(reply, verdict):
    assert getattr(answer_in(reply, Verdict), "verdict", None) == verdict


@given(st.text(), st.lists(st.text().filter(str.split), max_size=5), st.sampled_from([None, 0, 2]))
def test_a_plan_is_found_after_any_prose(prose, titles, indent):
    plan = json.dumps({"tasks": [{"title": f"x{title}"} for title in titles]}, indent=indent)

    assert len(answer_in(f"{prose}\n{plan}", Plan).tasks) == len(titles)


def test_the_lead_splits_a_message_into_assigned_dependent_tasks_with_its_files(shared_service, model):
    service, crew = shared_service, Crew(shared_service, model)
    builder = service.agent(crew.project, "true", name="Builder", role="Back end", expertise="SQL")
    earlier = service.task(crew.project, builder, title="Earlier work")["key"]
    service.post(f"/tasks/{earlier}/follow-ups", text="Always use UTC")
    tasks = [
        {"title": "Add the\ntable", "acceptance_criteria": ["It migrates"], "assignee": "builder", "priority": "high"},
        {"title": "Add the page", "assignee": "A stranger", "depends_on": [1, earlier, 7]},
    ]
    model.script(says(reply="On it.", tasks=tasks))
    sketch = service.call("POST", "/attachments", params={"name": "sketch.png"}, content=b"drawing")

    service.post(f"{crew.path}/chat", text="Let people export orders", attachment_ids=[sketch["id"]])

    count = crew.wait_for_chat("Lead created 2 tasks")
    _, table, page = crew.tasks()
    assert (table["title"], table["agent_id"], table["priority"], table["acceptance_criteria"]) == (
        "Add the table",
        builder["id"],
        "high",
        ["It migrates"],
    )
    assert (page["agent_id"], page["depends_on"]) == (None, [earlier, table["key"]])
    assert f"{page['key']} is unassigned" in count
    assert "a task that is not known" in count
    assert crew.chat("lead") == ["On it."]
    asked = model.requests[0]
    assert [asked.mentions(text) for text in ("export orders", "Back end", "Always use UTC", "sketch.png")] == [
        1,
        1,
        1,
        1,
    ]
    service.call("DELETE", f"/tasks/{page['key']}")
    [passed_on] = service.items(f"/tasks/{table['key']}/attachments")
    eventually(lambda: service.http.get(f"/tasks/{page['key']}").status_code == 404)
    assert service.http.get(f"/attachments/{passed_on['id']}").content == b"drawing"


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (Text("I would make two tasks."), "held no plan"),
        (says(tasks=[{"title": "Fine"}, {"title": " "}]), "held no plan"),
        (HttpError(400), "did not answer"),
        (says(reply="Nothing to do.", tasks=[]), "created 0 tasks"),
    ],
)
def test_an_answer_that_is_no_plan_makes_nothing_and_loses_nothing(shared_service, model, step, words):
    crew = Crew(shared_service, model)
    model.script(step)

    shared_service.post(f"{crew.path}/chat", text="Do the thing")

    crew.wait_for_chat(words)
    assert (crew.tasks(), crew.chat("person")) == ([], ["Do the thing"])
    eventually(lambda: shared_service.http.delete(crew.path).status_code == 204)


def test_the_organizations_lead_stands_in_and_no_lead_takes_a_task(service):
    project = service.project(settings={"autopilot": True})
    path = f"/projects/{project['id']}/chat"
    service.post(path, text="Anyone there?")
    assert "has no lead" in service.items(path)[-1]["text"]
    chief = service.agent(project, """echo '{"tasks": [{"title": "From the chief"}]}'""", organization_lead=True)

    service.post(path, text="Again")

    [card] = eventually(lambda: service.items("/tasks"))
    assert (card["key"], card["title"]) == ("TA-1", "From the chief")
    assert "a lead takes no tasks" in service.http.patch("/tasks/TA-1", json={"agent_id": chief["id"]}).json()["detail"]
    assert (
        service.http.post("/agents", json={"name": "Rival", "provider": "demo", "organization_lead": True}).status_code
        == 409
    )
    worker = service.agent(project, "true")
    service.wait_for("TA-1", state="completed", agent_id=worker["id"])


def test_a_crash_while_the_lead_thinks_makes_each_task_once(service, model):
    crew = Crew(service, model)
    model.script(gate := Gate(says(tasks=[{"title": "One"}, {"title": "Two"}])))
    model.default = gate.step
    service.post(f"{crew.path}/chat", text="Two things")
    gate.wait_reached()

    service.restart(temporal=True)
    gate.release()

    crew.wait_for_chat("created 2 tasks")
    assert [(task["key"], task["title"]) for task in crew.tasks()] == [("TA-1", "One"), ("TA-2", "Two")]


def test_stopping_the_leads_task_prints_that_it_has_ended(shared_service):
    service, project = shared_service, shared_service.project()
    lead = service.agent(project, "echo thinking; sleep 600")
    service.call("PATCH", f"/projects/{project['id']}", json={"lead_id": lead["id"]})
    service.post(f"/projects/{project['id']}/chat", text="Plan it")
    key = eventually(lambda: service.call("GET", f"/agents/{lead['id']}")["working_on"])[0]
    service.wait_for_output(key, "thinking")

    assert json.loads(service.cli("stop", key, "--json").stdout)["state"] == "interrupted"
