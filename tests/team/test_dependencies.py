"""Tasks that wait for others, and the limits on autopilot."""

import graphlib
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.dependencies import refuse_cycle
from domain.errors import Invalid
from tests.steering.steering import Puppet, refusal
from tests.support.waiting import eventually


def done(service, key):
    service.wait_for(key, state="completed")
    service.call("PATCH", f"/tasks/{key}", json={"column": "done"})


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_task_starts_once_when_all_its_prerequisites_are_done(shared_service, by_hand):
    service, project = shared_service, shared_service.project(settings={"autopilot": True})
    service.agent(project, "true")
    a, b = (service.task(project)["key"] for _ in range(2))
    c = service.task(project, depends_on=[a, b], start=by_hand)["key"]
    eventually(lambda: f"It waits for {a}, {b} to be Done." in service.get(c)["reason"])

    done(service, a)
    service.wait_for(service.task(project)["key"], state="completed")
    assert (service.get(c)["turns"], f"waits for {b} to" in service.get(c)["reason"]) == (0, True)
    assert f"{c} would start from its work" in refusal(service.http.delete(f"/tasks/{b}"), 409)

    done(service, b)
    assert service.wait_for(c, state="completed")["turns"] == 1


def test_a_cycle_is_refused_and_named(shared_service):
    service, project = shared_service, shared_service.project()
    a = service.task(project)["key"]
    b = service.task(project, depends_on=[a])["key"]
    c = service.task(project, depends_on=[b])["key"]
    stranger = service.task(service.project())["key"]

    def depend(key):
        return refusal(service.http.patch(f"/tasks/{a}", json={"depends_on": [key]}), 422)

    assert f"{a} → {c} → {b} → {a}" in depend(c)
    assert f"{a} → {a}" in depend(a)
    assert "its own project" in depend(stranger)


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(1, 6)), max_size=20))
def test_every_cycle_that_is_named_is_real_and_none_gets_through(edges):
    graph = {task: set() for task in range(1, 7)}
    for task, prerequisite in edges:
        try:
            refuse_cycle(task, [prerequisite], graph.get)
        except Invalid as error:
            cycle = [int(key[0]) for key in str(error).split("TA-")[1:]]
            assert cycle[:2] == [task, prerequisite]
            assert cycle[-1] == task
            assert all(after in graph[before] for before, after in pairwise(cycle[1:]))
        else:
            graph[task].add(prerequisite)
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == 6


def test_autopilot_keeps_to_the_projects_limits_and_skips_an_archived_one(shared_service, tmp_path):
    service = shared_service
    project = service.project(settings={"max_running": 2, "max_in_review": 2})
    puppet, path = Puppet(service, tmp_path, project, max_parallel=9), f"/projects/{project['id']}"
    keys = [service.task(project, title=f"t{number}")["key"] for number in range(4)]
    elsewhere = service.project(settings={"autopilot": True})
    service.agent(elsewhere, "true")

    def started():
        # Autopilot has had its say once it has run a newer task.
        service.wait_for(service.task(elsewhere)["key"], state="completed")
        return [key for key in keys if service.get(key)["column"] != "todo"]

    service.call("PATCH", path, json={"archived": True, "settings": {"autopilot": True}})
    assert started() == []
    assert "archived" in refusal(service.http.post("/tasks", json={"project_id": project["id"], "title": "x"}), 409)
    service.call("PATCH", path, json={"archived": False})
    assert started() == keys[:2]

    service.call("PATCH", path, json={"settings": {"max_running": 1}})
    puppet.release()
    service.wait_for(keys[0], state="completed")
    service.wait_for(keys[1], state="completed")
    assert started() == keys[:2]
    done(service, keys[0])
    service.wait_for(keys[2], state="completed")
    assert started() == keys[:3]
