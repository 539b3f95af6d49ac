"""How sharing is chosen and inherited, and how it reaches into everything that links tasks."""

import json

import pytest

from cli.exits import Exit
from tests.cli.commanding import answer, ok, refusal
from tests.support.mcp_calls import Caller, calling
from tests.support.members import give_role, new_member, on_board, share
from tests.support.users import new_user
from tests.support.waiting import eventually
from tests.team.crew import Crew, says


@pytest.fixture(scope="module")
def people(long_lived_service):
    return new_user(long_lived_service), new_user(long_lived_service)


class Pair:
    """Two developers in a project."""

    def __init__(self, service, people, project):
        self.service, self.project, (self.owner, self.other) = service, project, people
        self.path = f"/projects/{project['id']}"
        for person in people:
            give_role(service, project, person, "developer")

    def task(self, command=None, by=None, **fields):
        agent = command and self.service.agent(self.project, command)
        return (by or self.owner).task(self.project, agent, **fields)["key"]


@pytest.fixture
def pair(shared_service, people):
    return Pair(shared_service, people, shared_service.project())


def test_a_new_task_follows_its_parent_the_request_or_the_project(pair):
    def sharing_of(**fields):
        return pair.owner.get(pair.task(**fields))["sharing"]

    parent = pair.task(sharing="shared")
    child = pair.task(by=pair.other, parent=parent)
    assert [sharing_of(), sharing_of(parent=parent, sharing="private")] == ["private", "private"]
    assert (pair.other.get(child)["sharing"], pair.other.get(child)["owner_id"]) == ("shared", pair.owner.id)

    pair.service.call("PATCH", pair.path, json={"settings": {"default_sharing": "shared"}})
    assert [sharing_of(), sharing_of(sharing="private")] == ["shared", "private"]

    share(pair.owner, parent, "view_only")
    assert [sharing_of(parent=parent), sharing_of(parent=parent, sharing="shared")] == ["private", "private"]
    assert (pair.other.get(child)["sharing"], pair.other.get(child)["parent"]) == ("shared", None)
    at_launch = {"project_id": pair.project["id"], "title": "New", "sharing": "view_only"}
    assert pair.owner.http.post("/tasks", json=at_launch).status_code == 422


def test_a_hidden_prerequisite_is_not_named_and_not_dropped(pair):
    hidden, visible = pair.task(), pair.task(sharing="shared")
    key = pair.task(sharing="shared", depends_on=[hidden, visible])

    seen = pair.other.get(key)
    assert (seen["depends_on"], seen["blocked_by"]) == ([visible], [visible])
    assert seen["reason"] == f"It waits for another task, {visible} to be Done."
    by_mcp = Caller(f"{pair.service.url}/mcp", pair.other.token).call("get_task", task=key)
    assert f'"{hidden}' not in json.dumps([seen, by_mcp, pair.other.items("/tasks")]).replace(" ", '"')
    assert pair.other.http.patch(f"/tasks/{key}", json={"depends_on": [hidden]}).status_code == 403
    assert pair.other.http.patch(f"/tasks/{key}", json={"before": hidden}).status_code == 403

    pair.other.call("PATCH", f"/tasks/{key}", json={"depends_on": []})
    assert pair.owner.get(key)["depends_on"] == [hidden]

    theirs = pair.task(by=pair.other, depends_on=[visible])
    kept = pair.owner.http.delete(f"/tasks/{visible}")
    assert (kept.status_code, theirs in kept.text) == (409, False)


def test_a_task_does_not_start_from_work_that_was_made_private_meanwhile(pair):
    first = pair.task("echo work > work.txt", sharing="shared")
    agent = pair.service.agent(pair.project, "ls")
    keys = [pair.other.task(pair.project, agent, depends_on=[first])["key"] for _ in range(2)]
    pair.owner.wait_for(first, state="completed")
    share(pair.owner, first, "private")
    pair.owner.call("PATCH", f"/tasks/{first}", json={"column": "done"})
    eventually(lambda: all("not shared with its owner" in pair.other.get(key)["reason"] for key in keys))

    pair.other.call("PATCH", f"/tasks/{keys[0]}", json={"depends_on": []})
    pair.other.wait_for(keys[0], state="completed")
    share(pair.owner, first, "shared")
    pair.other.wait_for(keys[1], state="completed")

    assert [pair.other.output(key) for key in keys] == [[], ["work.txt"]]


def test_streams_close_when_access_ends_and_a_projects_stream_skips_hidden_tasks(pair):
    key, hidden = pair.task(sharing="shared"), pair.task()
    with pair.other.stream(f"{pair.path}/events") as of_project:
        with pair.other.stream(f"/tasks/{key}/events") as of_task:
            assert next(of_task).json()["type"] == next(of_project).json()["type"] == "created"
            pair.owner.post(f"/tasks/{hidden}/comments", text="For me")
            pair.owner.post(f"/tasks/{key}/comments", text="For all")
            assert next(of_task).json()["text"] == next(of_project).json()["text"] == "For all"

            share(pair.owner, key, "view_only")
            pair.owner.post(f"/tasks/{key}/comments", text="Afterwards")
            assert list(of_task) == []

        own = pair.task(by=pair.other)
        assert next(of_project).json()["task"] == own
        pair.service.call("DELETE", f"{pair.path}/members/{pair.other.id}")
        assert list(of_project) == []


def test_an_agent_recalls_only_what_all_who_see_its_task_may(pair):
    def finished(by, title, sharing):
        key = pair.task(f'echo "{title} rounding" > "$STOKER_OUTPUT/summary.md"', by, title="Rounding", sharing=sharing)
        by.wait_for(key, state="completed")
        return key, by.events(key, "prompt")[0]["text"]

    def remembered(by):
        return {each["task"] for each in by.items(f"{pair.path}/memory", q="rounding")}

    first, _ = finished(pair.owner, "OWNERS", "private")
    second, shared_prompt = finished(pair.owner, "SHARED", "shared")
    third, others_prompt = finished(pair.other, "OTHERS", "private")
    _, owners_prompt = finished(pair.owner, "LATEST", "private")

    def told(prompt):
        return [word for word in ("OWNERS", "SHARED", "OTHERS") if word in prompt]

    assert [*map(told, (shared_prompt, others_prompt, owners_prompt))] == [[], ["SHARED"], ["OWNERS", "SHARED"]]
    assert remembered(pair.other) == {second, third}
    share(pair.owner, first, "shared")
    share(pair.owner, second, "view_only")
    assert remembered(pair.other) == {first, third}


def test_a_shared_parent_is_not_told_a_private_childs_report(pair, tmp_path):
    gate = tmp_path / "gate"
    work = f'until [ -e {gate} ]; do sleep 0.05; done; echo CHILDS-REPORT > "$STOKER_OUTPUT/summary.md"'
    worker = pair.service.agent(pair.project, work)
    delegate = calling("create_task", title="CHILDS-TITLE", agent=worker["name"])
    parent = pair.task(f"[ -e made ] || {{ touch made; {delegate} > /dev/null; }}")
    pair.owner.wait_for(parent, state="completed")
    share(pair.owner, parent, "shared")

    gate.touch()

    pair.other.wait_for(parent, state="completed", turns=2)
    assert "CHILDS" not in json.dumps([pair.other.events(parent), pair.other.items(f"{pair.path}/chat")])
    assert pair.other.items("/tasks", parent=parent) == []


def test_a_snooze_does_not_wait_for_a_child_that_its_user_cannot_open(pair):
    parent = pair.task(sharing="shared")
    child = pair.task(parent=parent, sharing="private")
    pair.owner.post(f"/tasks/{child}/follow-ups", text="Later", preset="next_week", time_zone="UTC")

    answers = [
        each.http.post(f"/tasks/{parent}/snooze", json={"until_done": True}) for each in (pair.owner, pair.other)
    ]

    assert [each.status_code for each in answers] == [200, 409]


def test_the_lead_plans_and_reviews_without_mixing_peoples_private_work(shared_service, people, model):
    crew = Crew(shared_service, model, settings={"lead_review": True})
    pair = Pair(shared_service, people, crew.project)
    server = {"name": "lead", "kind": "anthropic_api_key", "secret": "sk-ant-made-up", "base_url": model.url}
    granted = shared_service.post("/accounts", server=True, project_ids=[crew.project["id"]], **server)
    shared_service.call("PATCH", f"/agents/{crew.lead['id']}", json={"account_id": granted["id"]})
    theirs = pair.task(by=pair.other, title="OTHERS-TITLE")
    pair.other.post(f"/tasks/{theirs}/follow-ups", text="OTHERS-WORDS", preset="next_week", time_zone="UTC")
    model.script(says(reply="LEADS-REPLY", tasks=[{"title": "Planned", "depends_on": [theirs]}]))

    pair.owner.post(f"{pair.path}/chat", text="OWNERS-WISH")

    crew.wait_for_chat("created 1 task")
    (planned,) = pair.owner.items("/tasks", project_id=crew.project["id"])
    assert (planned["sharing"], planned["blocked_by"]) == ("private", [])
    assert "OTHERS" not in json.dumps(model.requests[0].body)
    assert len(pair.owner.items(f"{pair.path}/chat")) == 3
    assert pair.other.items(f"{pair.path}/chat") == []

    shared_service.call("PATCH", f"/agents/{crew.lead['id']}", json={"require_approval": True})
    key = pair.task("true", sharing="shared")
    review = eventually(lambda: pair.owner.items("/inbox", kind="approval", project_id=crew.project["id"]))[0]["task"]
    assert pair.owner.get(review)["sharing"] == "private"
    assert pair.other.get(key)["reason"].startswith("Lead needs approval to review it: approve or reject another task.")
    assert pair.owner.http.put(f"/tasks/{review}/sharing", json={"sharing": "view_only"}).status_code == 409
    pair.owner.post(f"/tasks/{review}/reject")


def test_a_group_with_a_hidden_variant_shows_the_rest_and_cannot_be_changed(pair, tmp_path):
    gate = tmp_path / "gate"
    keys = [pair.task(f"until [ -e {gate} ]; do sleep 0.05; done", sharing="shared") for _ in range(2)]
    group = f"/groups/{pair.owner.post('/groups', tasks=keys)['id']}"
    pair.other.post(f"{group}/judgments")

    share(pair.owner, keys[1], "view_only")
    gate.touch()

    assert [each["key"] for each in on_board(pair.other).call("GET", group)["variants"]] == keys[:1]
    assert pair.other.http.patch(group, json={"name": "Mine"}).status_code == 403
    assert pair.other.http.post(f"/tasks/{keys[0]}/pick", json={"pick": "winner"}).status_code == 403
    assert pair.other.items(f"{group}/judgments") == []
    eventually(lambda: pair.owner.items(f"{group}/judgments")[0]["state"] == "failed")
    assert "Fewer than two" in pair.owner.items(f"{group}/judgments")[0]["summary"]


def test_a_fork_is_no_more_open_than_its_source_and_an_objectives_files_are_everyones(pair):
    pair.service.call("PATCH", pair.path, json={"settings": {"default_sharing": "shared"}})
    key = pair.task("true")
    pair.owner.wait_for(key, state="completed")
    pair.owner.call("POST", f"/tasks/{key}/attachments?name=plan.txt", content="The plan")
    open_fork = pair.owner.post(f"/tasks/{key}/fork")

    share(pair.owner, key, "view_only")

    assert (open_fork["sharing"], pair.other.get(open_fork["key"])["forked_from"]) == ("shared", None)
    assert pair.owner.post(f"/tasks/{key}/fork")["sharing"] == "private"
    assert pair.owner.post(f"/tasks/{key}/resubmit", start=False)["tasks"][0]["sharing"] == "private"
    (file,) = pair.owner.post(f"/tasks/{key}/objective")["attachments"]
    assert pair.other.http.get(f"/attachments/{file['id']}").text == "The plan"


def test_actions_say_which_permission_is_missing(pair):
    pair.service.call("PUT", f"{pair.path}/roles/reviewer", json={"permissions": ["tasks:approve_any"]})
    key = pair.task("true")
    pair.owner.wait_for(key, state="completed")
    give_role(pair.service, pair.project, pair.other, "reviewer")

    task = pair.other.get(key)

    assert task["allowed"] == ["tasks:view", "tasks:approve", "view_page"]
    assert "tasks:execute" in task["actions"]["start"] and "tasks:" not in task["actions"]["approve"]
    assert pair.other.items("/inbox", everyone=True, project_id=pair.project["id"])[0]["actions"] == []
    assert pair.service.http.delete(f"{pair.path}/roles/reviewer").status_code == 409
    assert (
        pair.service.http.put(f"{pair.path}/roles/viewer", json={"permissions": ["tasks:view_any"]}).status_code == 409
    )


def test_a_members_pages_hold_each_task_once_in_order(shared_service, people):
    pairs = [Pair(shared_service, people, shared_service.project()) for _ in range(2)]
    reader = new_member(shared_service, pairs[0].project, "developer")
    give_role(shared_service, pairs[1].project, reader, "viewer")
    expected = []
    for sharing in ("shared", "private", "view_only") * 2:
        for pair in pairs:
            share(pair.owner, key := pair.task(), sharing)
            expected += [key] if sharing != "private" else []
        expected.append(pairs[0].task(by=reader, sharing="shared"))
    board = on_board(reader)

    assert [each["key"] for each in board.items("/tasks", limit=3)] == expected
    assert [each["key"] for each in board.items("/tasks", limit=4, order="newest", column="todo")] == expected[::-1]


def test_the_commands(shared_service, people):
    service, project, person = shared_service, shared_service.project(), people[0]
    ok(service, "role", "set", project["name"], "writer", "view", "tasks:create", "change")
    ok(service, "member", "set", project["name"], person.name, "writer")
    assert [each["role"] for each in answer(service, "member", "list", project["name"])] == ["writer"]
    as_them = {"STOKER_TOKEN": person.token}
    task = answer(service, "create", "Write it down", "-p", project["name"], "--shared", **as_them)

    assert "acts as its owner" in ok(service, "share", task["key"], **as_them).stderr
    assert ok(service, "share", task["key"], "view_only", **as_them).stdout == f"{task['key']} is view only.\n"
    assert f"{person.name}: Write it down" in ok(service, "preview", task["key"], **as_them).stdout
    assert "--agent" in refusal(service, Exit.DENIED, "run", "Do it", "-p", project["name"], **as_them)
    assert "not shared with you" in refusal(service, Exit.DENIED, "show", task["key"], STOKER_TOKEN=people[1].token)
