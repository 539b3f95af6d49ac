"""Stoker's tools and a project's own servers, as the real agents use them."""

import asyncio
from contextlib import closing

import pytest

from domain.access import WorkingAgent
from store import agent_tools_calls
from tests.support.mcp_stand_in import running_tracker
from tests.support.model_server import Gate, ModelServer, Text, ToolCall
from tests.support.stage import LENDS_ITS_TOOLS, run_claude, run_command, tools_of
from tests.support.waiting import eventually
from tests.team.crew import Crew, says

TOKEN = "made-up-tracker-token-5d1e"
NO_SHELL = {"read": True, "write": True, "shell": False, "network": False}


@pytest.fixture
def tracker():
    with running_tracker() as running:
        yield running


def use(provider, server, tool, **arguments):
    if provider == "codex":
        return ToolCall(tool, arguments, namespace=f"mcp__{server}")
    plain = server == "stoker" and provider in ("anthropic", "openai")
    return ToolCall(tool if plain else f"mcp__{server}__{tool}", arguments)


def give_tracker(subject, url):
    path = f"/projects/{subject.project['id']}"
    subject.service.call("PUT", f"{path}/secrets/TRACKER", json={"value": TOKEN})
    server = {"name": "tracker", "url": url, "token_secret": "TRACKER"}
    subject.service.call("PATCH", path, json={"mcp_servers": [server]})


@pytest.mark.parametrize("provider", ["claude-code", "codex", "anthropic", "openai", "acp"])
def test_an_agent_makes_a_child_and_uses_its_projects_server(subject, provider, tracker):
    # Left to itself, Codex begins without the tools of a server that takes more than a second.
    tracker.waking_seconds = 3 if provider == "codex" else 0
    give_tracker(subject, tracker.url)
    subject.model.script(
        use(provider, "stoker", "create_task", title="Count the coins", start=False),
        use(provider, "tracker", "file_ticket", title="The till sticks"),
    )

    subject.complete_a_turn()

    (card,) = subject.service.items("/tasks", parent=subject.key)
    child = subject.service.get(card["key"])
    assert (child["title"], child["agent_id"]) == ("Count the coins", subject.agent["id"])
    assert child["account_id"] == (subject.account and subject.account["id"])
    assert tracker.calls == [("The till sticks", f"Bearer {TOKEN}")]
    assert subject.heard(child["key"]) and subject.heard("Ticket 1 is filed.")


@pytest.mark.parametrize("provider", ["claude-code", "anthropic"])
def test_an_agent_without_the_network_gets_no_server_and_no_child_that_has_it(subject, provider, tracker):
    give_tracker(subject, tracker.url)
    subject.service.call("PATCH", f"/agents/{subject.agent['id']}", json={"permissions": NO_SHELL})
    stronger = subject.join(subject.project)
    subject.model.script(
        use(provider, "stoker", "create_task", title="Fetch it for me", agent=stronger["name"]),
        use(provider, "tracker", "file_ticket", title="Leak"),
    )

    subject.complete_a_turn()

    assert subject.heard("has permissions that you lack")
    assert tracker.calls == subject.service.items("/tasks", parent=subject.key) == []


def test_a_server_that_is_down_costs_an_api_agent_only_its_tools(make_subject):
    subject = make_subject("anthropic")
    give_tracker(subject, f"{subject.model.url}/not-mcp")

    subject.complete_a_turn()

    assert any("The MCP server tracker failed" in event["text"] for event in subject.events("warning"))


def test_a_lead_gets_no_tools_of_stokers(shared_service, model):
    crew = Crew(shared_service, model)
    shared_service.agent(crew.project, "true")
    model.default = says(tasks=[])

    shared_service.post(f"{crew.path}/chat", text="Anything to do?")

    assert not set(eventually(lambda: model.requests)[0].tools) & set(agent_tools_calls.FOR_AGENTS)


def test_calls_are_not_repeated_after_a_crash(service, make_subject, tracker):
    subject = make_subject("anthropic", service)
    give_tracker(subject, tracker.url)
    tracker.answering.clear()
    subject.model.script(use("anthropic", "tracker", "file_ticket", title="Once"))
    subject.start()
    parent = run_command(service, LENDS_ITS_TOOLS)
    agent = tools_of(service, parent)
    eventually(lambda: tracker.calls)
    service.kill()

    async def as_two_workers_would():
        with service.open_database() as database:
            asked = (database, WorkingAgent(int(parent[3:])), "create_task", {"title": "Once", "start": False})
            return [await agent_tools_calls.call(*asked, once="0-2") for _ in range(2)]

    first, second = asyncio.run(as_two_workers_would())
    service.start()

    assert first == second and len(agent.call("list_tasks")["items"]) == 2
    subject.wait_for(state="completed")
    assert len(tracker.calls) == 1 and subject.heard("may or may not have taken effect")


@pytest.fixture
def engines_network(docker_engine):
    """The service listens on the engine's bridge, so it and the test run where that is, out of other servers' reach."""
    with docker_engine.network_entered(), closing(ModelServer()) as model:
        model.serve_containers(docker_engine)
        yield model


def test_claude_code_in_a_container_reaches_the_tools_again_after_a_restart(
    engines_network, docker_engine, start_service
):
    model, service = engines_network, start_service(engine=docker_engine, database_url="", blob_url="")
    before, during, after = (
        use("claude-code", "stoker", "create_task", title=title, start=False) for title in ("Before", "During", "After")
    )
    going_down, coming_back = Gate(during), Gate(after)
    model.script(before, going_down, coming_back, Text("Done."))
    key = run_claude(service, model)
    going_down.wait_reached()

    service.kill()
    going_down.release()
    coming_back.wait_reached()
    (result,) = (block for block in model.requests[-1].conversation[-1]["content"] if block["type"] == "tool_result")
    assert result["is_error"] and "connect" in str(result["content"]).lower()
    service.start()
    coming_back.release()

    service.wait_for(key, state="completed")
    assert [task["title"] for task in service.items("/tasks", parent=key)] == ["Before", "After"]


def test_codex_reaches_the_tools_again_after_a_restart(service, make_subject):
    subject = make_subject("codex", service)
    during, after = (
        Gate(use("codex", "stoker", "create_task", title=title, start=False)) for title in ("During", "After")
    )
    subject.model.script(during, after)
    subject.start()
    during.wait_reached()

    service.kill()
    during.release()
    after.wait_reached()
    service.start()
    after.release()

    subject.wait_for(state="completed")
    assert subject.heard("HTTP request failed")
    assert [task["title"] for task in service.items("/tasks", parent=subject.key)] == ["After"]
