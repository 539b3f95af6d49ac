"""What a member could learn or do by way of something else: an agent, a review, a variable, a key or a diff."""

import json

import pytest

from cli.inputs import title_and_description
from domain.keys import task_number
from store import follow_ups
from store.secrets import Keyring
from store.tables import FollowUp, Task
from store.tables.projects import SecretUse
from tests.support.mcp_calls import Caller, calling
from tests.support.members import give_role, share
from tests.support.repositories import make_repository
from tests.support.users import new_user
from tests.support.waiting import eventually
from tests.team.crew import Crew, says
from tests.team.personal import in_store

KEY = "made-up-0123456789-abcdefghij"


@pytest.fixture(scope="module")
def people(long_lived_service):
    return new_user(long_lived_service), new_user(long_lived_service)


def staffed(service, project, people):
    for person in people:
        give_role(service, project, person, "developer")
    return project


def test_a_shared_tasks_agent_does_not_open_a_child_that_is_not_shared(shared_service, people):
    (owner, other), project = people, staffed(shared_service, shared_service.project(), people)
    parent = owner.task(project, None, sharing="shared")["key"]
    child = owner.task(project, None, parent=parent, sharing="private", title="HIDDEN", description="HIDDEN")["key"]
    calls = [
        calling("list_tasks"),
        calling("get_task", task=child),
        calling("follow_up_task", task=child, text="Go on"),
        calling("create_task", title="Copy", depends_on=[child], start=False),
    ]
    agent = shared_service.agent(project, "; ".join(calls))

    other.call("PATCH", f"/tasks/{parent}", json={"agent_id": agent["id"], "column": "in_progress"})

    other.wait_for(parent, state="completed")
    listed, *refusals = other.output(parent)
    assert "HIDDEN" not in json.dumps(other.events(parent))
    assert json.loads(listed)["items"][1]["state"] == owner.get(child)["state"]
    assert ["is not shared" in each for each in refusals] == [True] * 3


def test_a_review_or_judgment_that_others_read_is_told_nothing_private(shared_service, people, model):
    service, owner, crew = shared_service, people[0], Crew(shared_service, model)
    project = staffed(service, crew.project, people)
    server = {"name": "lead", "kind": "anthropic_api_key", "secret": "sk-ant-made-up", "base_url": model.url}
    granted = service.post("/accounts", server=True, project_ids=[project["id"]], **server)
    service.call("PATCH", f"/agents/{crew.lead['id']}", json={"account_id": granted["id"]})
    agent = service.agent(project, "true")
    private = owner.task(project, None)["key"]
    owner.post(f"/tasks/{private}/follow-ups", text="PRIVATE-WORDS")
    owner.wait_for(private, state="completed")
    owner.call("PATCH", f"/tasks/{private}", json={"column": "done"})
    proposer = Caller(f"{service.url}/mcp", owner.token)
    owner.post(f"/memory/{proposer.call('propose_decision', task=private, text='PRIVATE-RULE')['id']}/accept")
    owner.post(f"{crew.path}/memory", text="OPEN-RULE")
    keys = [owner.task(project, agent, sharing="shared")["key"] for _ in range(2)]
    for key in keys:
        owner.wait_for(key, state="completed")
    model.script(*[says(verdict="approve", note="Fine")] * 3)

    owner.post(f"/groups/{owner.post('/groups', tasks=keys)['id']}/judgments")
    service.call("PATCH", crew.path, json={"settings": {"lead_review": True}})

    for key in keys:
        owner.wait_for(key, column="done")
    eventually(lambda: len(model.requests) == 3)
    told = [json.dumps(each.body) for each in model.requests]
    assert [("PRIVATE" in each, "OPEN-RULE" in each) for each in told] == [(False, True)] * 3


def test_a_scheduled_follow_up_does_not_outlast_its_authors_access(shared_service, people):
    (owner, other), project = people, staffed(shared_service, shared_service.project(), people)
    key = owner.task(project, None, sharing="shared")["key"]
    later = other.post(f"/tasks/{key}/follow-ups", text="Later", preset="next_week", time_zone="UTC")
    share(owner, key, "private")

    def bring_due(tx):
        tx.get(FollowUp, later["id"]).due_at = tx.now
        follow_ups.queue_if_due(tx, later["id"])

    in_store(shared_service, bring_due)

    task, (waiting,) = owner.get(key), owner.items(f"/tasks/{key}/follow-ups")
    assert (task["column"], task["queue_held"], waiting["state"]) == ("todo", True, "queued")
    assert [each["kind"] for each in owner.items("/inbox", project_id=project["id"])] == ["queue_held"]
    assert "may no longer run" in owner.events(key, "warning")[0]["text"]


def test_variables_of_someone_elses_task_need_execute(shared_service, people):
    (owner, other), project = people, staffed(shared_service, shared_service.project(), people)
    shared_service.call("PUT", f"/projects/{project['id']}/roles/tidier", json={"permissions": ["tasks:change_any"]})
    give_role(shared_service, project, other, "tidier")
    path = f"/tasks/{owner.task(project, None, variables={'MODE': 'fast'})['key']}"

    refused = other.http.patch(path, json={"variables": {"BASH_ENV": "start.sh"}})

    assert (refused.status_code, "tasks:execute" in refused.text) == (403, True)
    assert other.call("PATCH", path, json={"title": "Tidy", "variables": {"MODE": "fast"}})["title"] == "Tidy"


def test_a_members_key_is_redacted_only_in_their_own_tasks(shared_service, people):
    owner, other = people
    project = staffed(shared_service, shared_service.project(), people)
    theirs = task_number(other.task(project, None)["key"])
    account = other.post("/accounts", name="mine", kind="openai_api_key", secret="rounding")
    other.call("PATCH", f"/accounts/{account['id']}", json={"secret": "totalling"})
    given = in_store(shared_service, lambda tx: Keyring(tx, tx.get(Task, theirs)).values(SecretUse.ACCOUNT))
    assert given[account["id"]] == "totalling"
    other.call("DELETE", f"/accounts/{account['id']}")

    keys = [each.task(project, None, title="Mend rounding, totalling")["key"] for each in (owner, other)]

    titles = [shared_service.call("GET", f"/tasks/{key}/viewer-preview")["title"] for key in keys]
    assert titles == ["Mend rounding, totalling", "Mend [redacted], [redacted]"]


def test_a_secret_that_git_or_a_title_has_cut_is_not_shown_in_part(shared_service, tmp_path):
    service, filler = shared_service, "    pass\n" * 5
    files = {"a.py": f"def short():\n{filler}", "b.py": f"def connect({'option, ' * 6}key='{KEY}'):\n{filler}"}
    project = service.project(make_repository(tmp_path / "shop", files))
    service.call("PUT", f"/projects/{project['id']}/secrets/KEY", json={"value": KEY})
    agent = service.agent(project, "echo '    more' | tee -a a.py b.py")
    key = service.post(f"/agents/{agent['id']}/tasks", text=f"{'word ' * 21}{KEY}")["key"]
    service.wait_for(key, state="completed")

    service.call("PATCH", f"/tasks/{key}", json={"description": "The key is taken out."})

    page, diff = service.call("GET", f"/tasks/{key}/viewer-preview"), service.http.get(f"/tasks/{key}/diff").text
    assert "made-up" not in diff
    assert "made-up" not in json.dumps(page)
    by_the_cli = service.task(project, None, **title_and_description(f"{'word ' * 37}{KEY}"))
    assert "made-up" in by_the_cli["title"]
    assert "made-up" not in json.dumps(service.call("GET", f"/tasks/{by_the_cli['key']}/viewer-preview"))
    assert "@@ def short():" in diff and diff.count("+    more") == 2
