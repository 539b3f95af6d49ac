"""Tasks that agents make and wake, and the caps that end them."""

import pytest

from tests.support.mcp_calls import calling
from tests.support.stage import LENDS_ITS_TOOLS, is_empty, release, run_command, tools_of
from tests.support.waiting import eventually


@pytest.fixture
def service(shared_service):
    return shared_service


def parent_of_two(service):
    project = service.project()
    parent = run_command(service, LENDS_ITS_TOOLS, project, max_parallel=3)
    children = [tools_of(service, parent).call("create_task", title=title)["key"] for title in ("One", "Two")]
    for child in children:
        tools_of(service, child)
    return parent, children


def news(service, key):
    return [line.split(". ")[0].rstrip(".") for line in service.output(key) if line.startswith("Your child")]


def test_stopping_a_parent_leaves_its_children_running_and_shown_so(service):
    parent, children = parent_of_two(service)

    service.post(f"/tasks/{parent}/stop")

    service.wait_for(parent, state="interrupted", hold="stopped")
    assert is_empty(service, parent)
    assert [task["state"] for task in service.items("/tasks", parent=parent)] == ["running", "running"]
    for child in children:
        assert not is_empty(service, child)
        release(service, child, "go")
        service.wait_for(child, state="completed")
    assert service.get(parent)["hold"] == "stopped"
    assert [each["state"] for each in service.items(f"/tasks/{parent}/follow-ups")] == ["queued", "queued"]


def test_children_that_finish_during_the_parents_turn_each_wake_it_once(service):
    parent, (one, two) = parent_of_two(service)
    for child in (one, two):
        release(service, child, "go")
        service.wait_for(child, state="completed")

    release(service, parent, "go")

    assert service.wait_for(parent, state="completed")["turns"] == 3
    assert news(service, parent) == [
        f"Your child task {one} (One) has finished",
        f"Your child task {two} (Two) has finished",
    ]


def test_a_finished_parent_is_told_of_a_child_that_finishes_and_of_one_that_is_held(service):
    parent, (one, two) = parent_of_two(service)
    release(service, parent, "go")
    service.wait_for(parent, state="completed")

    release(service, one, "go")
    service.wait_for(parent, state="completed", turns=2)
    service.post(f"/tasks/{two}/stop")

    service.wait_for(parent, state="completed", turns=3)
    assert news(service, parent) == [
        f"Your child task {one} (One) has finished",
        f"Your child task {two} (Two) is held",
    ]


def test_comments_wake_nobody_and_self_wakes_end_in_a_hold(service):
    project = service.project(settings={"max_self_wakes": 2})
    looping = [calling("comment", text="Still here"), calling("follow_up_task", text="Again", delay_seconds=0.2)]
    key = run_command(service, "; ".join(looping), project)

    task = service.wait_for(key, hold="self_wakes", state="interrupted")

    assert task["turns"] == len(service.events(key, "comment")) == 3
    assert "max_self_wakes" in task["reason"]
    assert [each["from_itself"] for each in service.items(f"/tasks/{key}/follow-ups", sent=True)] == [True, True]
    assert len(service.items("/budgets", task=key)) == 1


def test_depth_and_count_are_capped_and_deleting_a_child_frees_no_room(service):
    project = service.project(settings={"max_child_depth": 1, "max_children": 2})
    root = run_command(service, LENDS_ITS_TOOLS, project, max_parallel=2)
    agent = tools_of(service, root)
    child = agent.call("create_task", title="One")["key"]
    assert "max_child_depth" in tools_of(service, child).refusal("create_task", title="Deeper")

    service.call("DELETE", f"/tasks/{agent.call('create_task', title='Two', start=False)['key']}")

    assert "max_children" in agent.refusal("create_task", title="Three")
    for key in (root, child):
        service.post(f"/tasks/{key}/stop")


@pytest.mark.parametrize(
    ("settings", "work", "end"),
    [({"max_self_wakes": 1}, "true", "max_self_wakes"), ({"family_budget": {"max_seconds": 3}}, "sleep 2", "budget")],
)
def test_a_family_that_breeds_and_schedules_on_every_turn_comes_to_rest(service, settings, work, end):
    project = service.project(settings={"max_child_depth": 2, "max_children": 3, "max_self_wakes": 100} | settings)
    breeding = [calling("create_task", title="More")] * 2 + [calling("follow_up_task", text="Again", delay_seconds=0.2)]
    root = run_command(service, "; ".join((*breeding, work)), project, max_parallel=2)

    def at_rest():
        tasks = service.items("/tasks", project_id=project["id"])
        return all(task["state"] in ("interrupted", "waiting") for task in tasks) and tasks

    tasks = eventually(at_rest, describe=lambda: service.items("/tasks", project_id=project["id"]))
    assert 1 < len(tasks) <= 4
    assert all(end in task["reason"] for task in tasks)
    assert [budget["per"] for budget in service.items("/budgets", task=root)] == ["task"]


def test_a_child_needs_approval_if_its_parent_does_and_gets_no_account_that_it_lacks(service):
    project = service.project()
    free, paid = service.agent(project, "true"), service.agent(project, provider="anthropic")
    parent = run_command(service, LENDS_ITS_TOOLS, project, require_approval=True)
    service.wait_for(parent, state="awaiting_approval")
    service.post(f"/tasks/{parent}/approve", later_runs=True)
    agent = tools_of(service, parent)

    child = agent.call("create_task", title="Help", agent=free["name"])["key"]

    assert service.wait_for(child, state="awaiting_approval")["owner_id"] == service.get(parent)["owner_id"]
    assert "needs an account" in agent.refusal("create_task", title="Spend", agent=paid["name"])
    service.post(f"/tasks/{parent}/stop")
