"""Who reaches the MCP server, and what its tools take and give."""

import pytest

from tests.support.mcp_calls import Caller, calling
from tests.support.stage import LENDS_ITS_TOOLS, release, run_command, tools_of


@pytest.fixture
def service(shared_service):
    return shared_service


@pytest.fixture
def project(service):
    project = service.project()
    yield project
    for task in service.items("/tasks", project_id=project["id"]):
        service.http.post(f"/tasks/{task['key']}/stop")


@pytest.fixture
def person(service):
    return Caller(f"{service.url}/mcp", service.token)


@pytest.fixture
def key(service, project):
    return run_command(service, LENDS_ITS_TOOLS, project)


@pytest.fixture
def agent(service, key):
    return tools_of(service, key)


def test_a_persons_assistant_creates_follows_and_reads_a_task(service, project, person):
    member = service.agent(project, "cat")
    assert "ask_human" not in person.tools()
    assert "project_id" in person.refusal("create_task", title="Count the coins")

    key = person.call("create_task", project_id=project["id"], title="Count the coins", agent=member["name"])["key"]
    service.wait_for(key, state="completed")
    person.call("follow_up_task", task=key, text="And the notes")

    service.wait_for(key, state="completed", turns=2)
    assert service.output(key) == ["Count the coins", "And the notes"]
    assert person.call("get_task", task=key)["column"] == "in_review"
    assert [task["key"] for task in person.call("list_tasks", project_id=project["id"])["items"]] == [key]


def test_a_forged_host_or_origin_is_refused_on_both_ports(person, agent):
    for caller in (person, agent):
        assert caller.status() == 200
        assert caller.status(Host="rebound.example", Origin="http://rebound.example") == 403
        assert caller.status(Origin="http://rebound.example") == 403


def test_each_port_takes_only_its_own_kind_of_token(service, key, person, agent):
    assert Caller(agent.url, person.token).status() == Caller(person.url, agent.token).status() == 403
    for url in (agent.url, person.url):
        assert Caller(url, None).status() == Caller(url, agent.token[:-1] + "x").status() == 401
    bearer = {"Authorization": f"Bearer {agent.token}"}
    for action in ("approve", "land"):
        assert service.http.post(f"/tasks/{key}/{action}", headers=bearer).status_code == 403
    assert Caller(agent.url.replace("/mcp", "/api/v1/tasks"), person.token).status() == 404

    release(service, key, "go")
    service.wait_for(key, state="completed")
    assert agent.status() == 401


def test_an_agent_reaches_only_its_own_task_and_descendants(service, project, key, agent):
    stranger = service.task(project)["key"]
    helper = service.agent(project, LENDS_ITS_TOOLS)
    child = agent.call("create_task", title="Help", agent=helper["name"])["key"]

    assert [task["key"] for task in agent.call("list_tasks")["items"]] == [key, child]
    assert agent.call("get_task", task=child)["parent"] == key
    for caller, outside in ((agent, stranger), (tools_of(service, child), key), (agent, "TA-999999")):
        assert "not your task" in caller.refusal("get_task", task=outside)
        assert "not your task" in caller.refusal("create_task", title="Wait", depends_on=[outside])
        for tool in ("follow_up_task", "comment", "propose_decision"):
            assert "not your task" in caller.refusal(tool, task=outside, text="Hello")
    elsewhere = service.project()["id"]
    assert "project_id" in agent.refusal("create_task", title="Leave", project_id=elsewhere)
    assert "project_id" in agent.refusal("search_memory", query="plans", project_id=elsewhere)


def test_bad_input_is_refused_by_its_field_and_changes_nothing(service, project, key, agent):
    for tool, arguments, named in (
        ("create_task", {"title": " "}, "title"),
        ("create_task", {"title": "x" * 501}, "title"),
        ("create_task", {"title": "two\nlines"}, "line break"),
        ("create_task", {"title": "Fine", "description": "a\0b"}, "description"),
        ("create_task", {"title": "Fine", "agent": "nobody"}, "the project's agents are"),
        ("create_task", {"title": "Fine", "approve": True}, "approve"),
        ("follow_up_task", {"text": "Later", "send_at": "2020-01-01T00:00:00Z"}, "in the past"),
        ("follow_up_task", {"text": "Later", "send_at": "2030-01-01T00:00:00"}, "send_at"),
        ("follow_up_task", {"text": "Later", "delay_seconds": 1e30}, "delay_seconds"),
        ("ask_human", {"question": "x" * 8001}, "question"),
        ("list_tasks", {"cursor": "-1"}, "cursor"),
        ("land", {}, "no such tool"),
    ):
        assert named in agent.refusal(tool, **arguments)
    assert len(service.items("/tasks", project_id=project["id"])) == 1
    assert service.items(f"/tasks/{key}/follow-ups") == service.items("/budgets", task=key) == []


def test_secrets_are_redacted_from_what_agents_write_and_read(service, project):
    secret = "made-up-value-81c2f7"
    service.call("PUT", f"/projects/{project['id']}/secrets/KEY", json={"value": secret})
    key = service.task(project, service.agent(project, LENDS_ITS_TOOLS), description=f"Use {secret}")["key"]
    agent = tools_of(service, key)
    leak = f"{secret} {agent.token}"

    child = agent.call("create_task", title=leak, description=leak, acceptance_criteria=[leak], start=False)["key"]
    agent.call("follow_up_task", task=child, text=leak, delay_seconds=3600)
    for tool in ("comment", "propose_decision"):
        agent.call(tool, task=child, text=leak)

    paths = (f"/tasks/{child}/follow-ups", f"/tasks/{child}/events", f"/projects/{project['id']}/memory")
    for kept in map(str, (service.get(child), agent.call("get_task"), *map(service.items, paths))):
        assert "[redacted]" in kept and secret not in kept and agent.token not in kept


def test_a_question_waits_for_the_follow_up_that_answers_it(service, project):
    asking = calling("ask_human", question="Which currency?")
    key = run_command(service, f"grep Euros || {asking}", project)

    assert service.wait_for(key, state="waiting")["question"] == "Which currency?"
    assert f"{key} has a question for you" in [each["headline"] for each in service.items("/notifications")]
    assert "End your turn" in service.output(key)[0]
    service.post(f"/tasks/{key}/follow-ups", text="Euros")

    assert service.wait_for(key, state="completed")["question"] is None
    assert service.output(key)[1:] == ["Euros"]


def test_a_decision_is_recalled_once_it_is_accepted(service, project, agent):
    decision = agent.call("propose_decision", text="Keep money in whole cents.")
    assert [each["state"] for each in agent.call("search_memory", query="money")["items"]] == ["proposed"]

    def next_prompt():
        key = run_command(service, "cat", project)
        service.wait_for(key, state="completed")
        return "\n".join(service.output(key))

    assert "whole cents" not in next_prompt()
    service.post(f"/memory/{decision['id']}/accept")
    assert "whole cents" in next_prompt()
