"""What someone has set going or lent ends with their access, and their secrets reach no further than their work."""

import json

import pytest

from domain.keys import task_number
from domain.status import Hold
from store import accounts, controls
from store.tables import Agent, Task
from tests.support.members import give_role, new_member, share
from tests.support.model_server import Gate, Shell, Text
from tests.support.packages import export, members
from tests.support.repositories import make_repository
from tests.support.stage import is_empty, release, until
from tests.support.users import new_user
from tests.support.waiting import eventually
from tests.team.personal import in_store

WORK = f'echo "key:${{#MINE}}"; {until("go")}'


@pytest.fixture(scope="module")
def people(long_lived_service):
    return new_user(long_lived_service), new_user(long_lived_service)


@pytest.fixture
def project(shared_service, people, tmp_path):
    made = shared_service.project(make_repository(tmp_path / "shop", {"a.txt": "a\n"}))
    for person in people:
        give_role(shared_service, made, person, "developer")
    return made


def keep(user, name, value):
    user.call("PUT", f"/me/secrets/{name}", json={"value": value})


def test_a_queued_follow_up_is_held_once_its_author_has_lost_access(shared_service, people, project):
    service, (owner, other) = shared_service, people
    key = owner.task(project, service.agent(project, WORK), sharing="shared")["key"]
    owner.wait_for_output(key, "key:")
    for author, text in ((owner, "Mine"), (other, "Theirs"), (other, "More of theirs")):
        author.post(f"/tasks/{key}/follow-ups", text=text)

    give_role(service, project, other, "viewer")
    release(service, key, "go")

    held = owner.wait_for(key, state="completed")
    assert (held["queue_held"], held["turns"], len(owner.events(key, "report"))) == (True, 2, 1)
    assert [each["text"] for each in owner.items(f"/tasks/{key}/follow-ups")] == ["Theirs", "More of theirs"]
    owner.post(f"/tasks/{key}/queue/send")
    owner.wait_for(key, state="completed", turns=4)
    (warning,) = owner.events(key, "warning")
    assert warning["text"].startswith(f"{other.name} may no longer run this task")


def test_a_note_is_left_out_once_its_author_has_lost_access(shared_service, people, project):
    service, (owner, other) = shared_service, people
    key = owner.task(project, service.agent(project, "cat"), sharing="shared", start=False)["key"]
    for author, text in ((other, "Theirs"), (owner, "Mine")):
        author.post(f"/tasks/{key}/notes", text=text)

    share(owner, key, "view_only")
    owner.post(f"/tasks/{key}/start")
    owner.wait_for(key, state="completed")
    share(owner, key, "shared")
    other.post(f"/tasks/{key}/notes", text="Back again")
    owner.post(f"/tasks/{key}/follow-ups", text="Go on")
    owner.wait_for(key, state="completed", turns=2)

    assert [line for line in owner.output(key) if line in ("Theirs", "Mine", "Back again")] == ["Mine", "Back again"]
    (warning,) = owner.events(key, "warning")
    assert warning["text"].startswith(f"{other.name} may no longer run this task, so the agent is not given")


def test_a_follow_up_that_waits_to_start_a_run_is_held_too(shared_service, people, project):
    service, (owner, other) = shared_service, people
    key = owner.task(project, service.agent(project, "true", require_approval=True), sharing="shared")["key"]
    owner.wait_for(key, state="awaiting_approval")
    service.post(f"/tasks/{key}/approve")
    owner.wait_for(key, state="completed")
    other.post(f"/tasks/{key}/follow-ups", text="Theirs")
    owner.wait_for(key, state="awaiting_approval")

    share(owner, key, "private")

    assert owner.wait_for(key, state="completed", queue_held=True)["turns"] == 1


@pytest.mark.parametrize("how", ["disabled", "taken out of the project"])
def test_an_owners_credentials_leave_a_running_task_with_their_access(shared_service, people, project, how):
    service, owner, other = shared_service, new_user(shared_service), people[1]
    give_role(service, project, owner, "developer")
    keep(owner, "MINE", "made-up-personal")
    own = owner.post("/accounts", name="own", kind="anthropic_api_key", secret="sk-ant-made-up-own")
    model = service.agent(project, provider="anthropic", model="claude-sonnet-4-5")
    key = owner.task(project, service.agent(project, WORK), sharing="shared")["key"]
    waiting = owner.task(project, model, start=False, sharing="shared")["key"]
    other.wait_for_output(key, "key:16")

    def serving(tx):
        return accounts.for_task(tx, tx.get(Task, task_number(waiting)), tx.get(Agent, model["id"])).id

    assert in_store(service, serving) == own["id"]
    if how == "disabled":
        service.call("PATCH", f"/users/{owner.id}", json={"disabled": True})
    else:
        service.call("DELETE", f"/projects/{project['id']}/members/{owner.id}")

    held = other.wait_for(key, state="interrupted")
    assert (held["hold"], held["turns"], is_empty(service, key)) == ("owner_left", 1, True)
    other.post(f"/tasks/{key}/start")
    other.wait_for_output(key, "key:0")
    other.post(f"/tasks/{waiting}/start")
    assert "their own accounts do not serve it" in other.wait_for(waiting, state="waiting")["reason"]
    for each in (key, waiting):
        service.http.delete(f"/tasks/{each}?force=true")


def test_a_conversation_goes_on_without_its_owners_secrets(shared_service, project, model):
    service, owner = shared_service, new_member(shared_service, project, "developer")
    keep(owner, "MINE", "made-up-personal")
    server = {"name": "team", "kind": "anthropic_api_key", "secret": "sk-ant-made-up", "base_url": model.url}
    account = service.post("/accounts", server=True, project_ids=[project["id"]], **server)
    look = Shell('echo "key:${#MINE}."')
    model.script(look, thinking := Gate(look), Text("Done"))
    key = owner.task(project, service.agent(project, provider="anthropic", account_id=account["id"]))["key"]
    thinking.wait_reached()

    service.call("DELETE", f"/projects/{project['id']}/members/{owner.id}")

    eventually(lambda: len(model.requests) == 3)
    thinking.release()
    service.wait_for(key, state="completed", turns=2)
    assert [each["text"].strip() for each in service.events(key, "tool_result")] == ["key:16.", "key:0."]


def test_a_personal_secret_is_redacted_in_what_is_made_from_its_owners_work_alone(shared_service, people, project):
    service, (owner, other) = shared_service, people
    keep(owner, "LEAKED", "made-up-leaked-value")
    agent = service.agent(project, '[ -z "$LEAKED" ] || echo "$LEAKED" > kept.txt; cat kept.txt')
    source = owner.task(project, agent, sharing="shared")["key"]
    owner.wait_for(source, state="completed")
    service.call("PATCH", f"/tasks/{source}", json={"column": "done"})
    dependant = other.task(project, agent, depends_on=[source])["key"]
    other.wait_for(dependant, state="completed")
    fork = other.post(f"/tasks/{source}/fork")["key"]
    apart = other.task(project, None, title="Is it made-up-leaked-value, or rounding?")["key"]

    keep(owner, "WORD", "rounding")
    other.call("PATCH", f"/tasks/{fork}", json={"title": "Mend rounding"})
    assert other.call("GET", f"/tasks/{apart}/viewer-preview")["title"] == "Is it made-up-leaked-value, or rounding?"
    owner.call("DELETE", f"/tasks/{source}?force=true")
    eventually(lambda: in_store(service, lambda tx: tx.get(Task, task_number(source))) is None)

    page = other.call("GET", f"/tasks/{fork}/viewer-preview")
    assert (page["title"], "+[redacted]" in page["files"][0]["diff"]) == ("Mend rounding", True)
    assert other.output(dependant) == ["[redacted]"]


def test_a_hidden_tasks_key_is_in_no_other_tasks_events(shared_service, people, project):
    service, (owner, other) = shared_service, people
    hidden = owner.task(project, None)["key"]
    key = owner.task(project, service.agent(project, "true"), depends_on=[hidden], sharing="shared")["key"]
    owner.wait_for(key, state="waiting")

    def told(user):
        with user.stream(f"/tasks/{key}/events") as stream:
            streamed = [next(stream).json() for _ in user.events(key)]
        pages = user.items(f"/tasks/{key}/events", order="newest"), user.items(f"/projects/{project['id']}/events")
        exported = b"".join(members(export(user, key)).values()).decode()
        return [f"waits for {hidden} " in each for each in (*map(json.dumps, (streamed, *pages)), exported)]

    assert (told(owner), told(other)) == ([True] * 4, [False] * 4)
    assert "It waits for another task to be Done." in json.dumps(other.events(key))
    refused = other.http.post(f"/tasks/{key}/resubmit", json={})
    assert (refused.status_code, f"{key} starts from the work of another task" in refused.text) == (403, True)
    named = other.http.post("/tasks", json={"project_id": project["id"], "title": "Next", "depends_on": [hidden]})
    assert named.json()["detail"].startswith("depends_on: the task that it names is not shared")

    conflict = f"The work of {hidden} conflicts."
    in_store(service, lambda tx: controls.hold(tx, tx.get(Task, task_number(key)), Hold.SETUP_FAILED, conflict))
    said = [each["text"] for each in other.items(f"/projects/{project['id']}/chat")]
    assert said == [f"{key} is held. The work of another task conflicts."]
    owner.call("PATCH", f"/tasks/{key}", json={"depends_on": []})
    owner.call("DELETE", f"/tasks/{hidden}")
    eventually(lambda: in_store(service, lambda tx: tx.get(Task, task_number(hidden))) is None)
    assert (told(owner), told(other)) == ([True] * 4, [False] * 4)
