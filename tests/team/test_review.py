"""The lead's review loop, and what the project remembers."""

import pytest

from tests.support.model_server import Gate, Text
from tests.support.repositories import repository_with_identity
from tests.support.waiting import eventually
from tests.team.crew import Crew, says

REVIEWED = {"lead_review": True, "autopilot": True}
WORK = 'cat; date +%N >> work.txt; echo "Added the tax table." > $STOKER_OUTPUT/summary.md'


def test_work_that_is_sent_back_gets_the_note_and_is_then_approved(shared_service, model):
    service, crew = shared_service, Crew(shared_service, model, settings=REVIEWED)
    service.agent(crew.project, WORK)
    model.script(says(verdict="revise", note="Round the cents."), says(verdict="approve", note="Right."))

    key = service.task(crew.project, title="Add taxes", acceptance_criteria=["Totals match"])["key"]

    task = service.wait_for(key, column="done")
    assert [model.requests[0].mentions(text) for text in ("Totals match", "Added the tax table.", "b/work.txt")] == [
        1,
        1,
        2,
    ]
    assert sum("Round the cents." in line for line in service.output(key)) == 1
    assert [event["data"]["verdict"] for event in service.events(key, "review")] == ["revise", "approve"]
    assert (task["revision_note"], len(service.items(f"/tasks/{key}/runs"))) == (None, 2)
    assert [each["kind"] for each in service.items(f"{crew.path}/memory", q="rounding")] == ["review"]
    assert f"Lead approved {key}. Right." in crew.chat("system")


@pytest.mark.parametrize("land_approved", [False, True])
def test_approved_work_is_ready_to_land_and_lands_by_itself_only_if_asked(
    shared_service, model, tmp_path, land_approved
):
    repository = repository_with_identity(tmp_path / "shop")
    crew = Crew(shared_service, model, repository, settings=REVIEWED | {"land_approved": land_approved})
    shared_service.agent(crew.project, "echo new > new.txt")
    model.default = says(verdict="approve")

    key = shared_service.task(crew.project)["key"]

    task = shared_service.wait_for(key, column="done")
    assert (task["ready_to_land"], task["landing"] is None) == (not land_approved, not land_approved)
    if not land_approved:
        shared_service.post(f"/tasks/{key}/land")
    eventually(lambda: shared_service.get(key)["landing"]["state"] == "landed")
    assert ((repository / "new.txt").read_text(), shared_service.get(key)["ready_to_land"]) == ("new\n", False)


def test_four_returns_hold_the_task(shared_service, model):
    crew = Crew(shared_service, model, settings=REVIEWED)
    shared_service.agent(crew.project, "true")
    model.default = says(verdict="revise", note="Still wrong.")

    task = shared_service.wait_for(shared_service.task(crew.project)["key"], hold="sent_back")

    assert (task["column"], task["turns"], task["revision_note"], len(model.requests)) == ("todo", 4, "Still wrong.", 4)


def test_one_at_a_time_an_unclear_verdict_stays_and_a_moved_card_voids_it(shared_service, model):
    service, crew = shared_service, Crew(shared_service, model, settings={"lead_review": True})
    service.call("PATCH", f"/agents/{crew.lead['id']}", json={"max_parallel": 5})
    agent = service.agent(crew.project, "true")
    model.script(gate := Gate(says(verdict="approve")))
    model.default = Text("Probably fine, I guess.")
    moved = service.task(crew.project, agent)["key"]
    gate.wait_reached()
    unclear = service.task(crew.project, agent)["key"]
    service.wait_for(unclear, state="completed")
    assert (len(model.requests), "Lead is reviewing it" in service.get(moved)["reason"]) == (1, True)

    service.call("PATCH", f"/tasks/{moved}", json={"column": "todo"})
    service.call("PATCH", f"/tasks/{moved}", json={"column": "in_review"})
    eventually(lambda: len(model.requests) == 2)
    gate.step = model.default
    gate.release()

    eventually(lambda: "no clear verdict" in service.get(unclear)["reason"])
    news = [(each["task"], each["occasion"]) for each in service.items("/notifications")]
    assert [each for each in news if each[0] in (moved, unclear)] == [(unclear, "review")]
    assert [service.get(key)["column"] for key in (moved, unclear)] == ["in_review", "in_review"]
    assert (service.events(moved, "review"), service.events(unclear, "review")[0]["text"]) == (
        [],
        "Probably fine, I guess.",
    )


def test_only_the_relevant_memories_reach_a_later_task_within_a_limit(shared_service):
    service, project = shared_service, shared_service.project()
    agent = service.agent(
        project, 'head -n 1 > $STOKER_OUTPUT/summary.md; seq -s " " 2000 >> $STOKER_OUTPUT/summary.md'
    )
    for title in (*["Invoices are rounded"] * 6, "Logos are blue"):
        service.wait_for(service.task(project, agent, title=title)["key"], state="completed")

    key = service.task(project, agent, title='Fix the "invoice" (NEAR* rounding')["key"]

    service.wait_for(key, state="completed")
    prompt = service.events(key, "prompt")[0]["text"]
    assert (prompt.count("Summary from"), "Logos" in prompt, len(prompt) < 6100) == (3, False, True)
    [logo] = service.items(f"/projects/{project['id']}/memory", q="logo")
    assert service.http.post(f"/memory/{logo['id']}/accept").status_code == 409
    service.call("DELETE", f"/memory/{logo['id']}")
    assert service.items(f"/projects/{project['id']}/memory", q="logo") == []
