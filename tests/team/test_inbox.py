"""Whatever waits for a person is in their inbox, and its action takes it out."""

import shlex
from datetime import UTC, datetime, timedelta

from sqlalchemy import event

from cli.catalogue import every_entry
from domain.access import Permission, Person
from domain.inbox import Kind, actions
from domain.keys import task_number
from domain.memory import MemoryKind
from store import follow_ups, inbox, memory
from store.rows import Window
from store.tables import Task
from tests.support.model_server import Text
from tests.support.repositories import commit, git, make_repository
from tests.support.service import Service
from tests.support.stage import release, run_command, until
from tests.support.users import new_user
from tests.support.waiting import eventually
from tests.team.crew import Crew
from tests.team.personal import in_store


def waiting(client, project, **query):
    return [(item["kind"], item["task"]) for item in client.items("/inbox", project_id=project["id"], **query)]


def expect(service, project, *expected):
    eventually(lambda: waiting(service, project) == list(expected), describe=lambda: waiting(service, project))


def act(service, project, kind):
    (item,) = service.items("/inbox", project_id=project["id"], kind=kind)
    usual = item["actions"][0]
    service.call(usual["method"], usual["path"], json=usual["body"])
    return item["reason"]


def test_a_task_is_in_the_inbox_at_each_step_that_needs_a_person(shared_service, tmp_path):
    service, repository = shared_service, make_repository(tmp_path / "shop")
    for name, value in (("user.name", "Maintainer"), ("user.email", "maintainer@example.com")):
        git(repository, "config", name, value)
    project = service.project(repository)
    key = run_command(service, f"echo work > new.txt; echo ready; {until('go')}", project, require_approval=True)

    def task(tx):
        return tx.get_one(Task, task_number(key))

    expect(service, project, ("approval", key))
    act(service, project, "approval")
    service.wait_for_output(key, "ready")
    expect(service, project)
    service.post(f"/tasks/{key}/pause")
    expect(service, project, ("paused", key))
    act(service, project, "paused")

    in_store(service, lambda tx: follow_ups.ask_human(tx, task(tx), "Which colour?"))
    release(service, key, "go")
    service.wait_for(key, state="waiting")
    expect(service, project, ("question", key))
    assert "Which colour?" in act(service, project, "question")

    expect(service, project, ("review", key))
    in_store(service, lambda tx: memory.remember(tx, task(tx), MemoryKind.DECISION, "Use blue."))
    act(service, project, "review")
    expect(service, project, ("decision", key), ("ready_to_land", key))
    act(service, project, "decision")

    (repository / "new.txt").write_text("The user's own.\n")
    act(service, project, "ready_to_land")
    expect(service, project, ("landing_refused", key))
    commit(repository, {"new.txt": "The user's own.\n"})
    assert "new.txt" in act(service, project, "landing_refused")
    expect(service, project, ("conflict", key))
    act(service, project, "conflict")
    expect(service, project, ("approval", key))
    act(service, project, "approval")
    expect(service, project, ("landing_refused", key))
    assert "Land it again" in act(service, project, "landing_refused")
    eventually(lambda: service.get(key)["landing"]["state"] == "landed")
    expect(service, project)


def test_what_has_stopped_is_listed_in_pages_for_its_owner_unless_snoozed(shared_service):
    service, project, other = shared_service, shared_service.project(), new_user(shared_service, administrator=True)
    failed, stopped, interrupted = (
        run_command(service, each, project) for each in ("exit 1", *["echo on; sleep 99"] * 2)
    )
    approval = run_command(service, "true", project, require_approval=True)
    outside = run_command(service, "echo notes > notes.txt", project)
    service.wait_for(outside, state="completed")
    service.call("PATCH", f"/tasks/{outside}", json={"column": "done"})
    for key in (stopped, interrupted):
        service.wait_for_output(key, "on")
    service.post(f"/tasks/{stopped}/follow-ups", text="And then this")
    service.post(f"/tasks/{stopped}/stop")
    service.post(f"/tasks/{interrupted}/interrupt")
    everything = [("approval", approval), ("held", stopped), ("halted", failed), ("halted", interrupted)]

    expect(service, project, *everything, ("queue_held", stopped))
    assert waiting(service, project, limit=1) == waiting(other, project, everyone=True) == waiting(service, project)
    assert waiting(other, project) == [("approval", approval)]
    assert service.http.get("/inbox", params={"cursor": "held:x"}).status_code == 422
    printed = service.cli("inbox", "-p", project["name"]).stdout
    assert f"stoker approve {approval}" in printed
    assert "Stopped by admin." in printed

    service.post(f"/tasks/{stopped}/snooze", until=(datetime.now(UTC) + timedelta(hours=1)).isoformat())
    assert waiting(service, project) == [each for each in everything if each[1] != stopped]


def test_a_task_waits_for_a_person_only_if_nothing_else_will_move_it(shared_service):
    service, project = shared_service, shared_service.project()
    unstaffed = service.task(project, start=True)["key"]
    expect(service, project, ("blocked", unstaffed))
    assert "no agent" in act(service, project, "blocked")

    staffed = service.project()
    dependant = service.task(staffed, service.agent(staffed, "true"), depends_on=[service.task(staffed)["key"]])
    service.wait_for(dependant["key"], state="waiting")
    assert waiting(service, staffed) == []


def test_work_that_a_lead_takes_waits_only_for_the_leads_approval_or_an_unclear_verdict(service, model):
    crew = Crew(service, model, settings={"lead_review": True})
    service.call("PATCH", f"/agents/{crew.lead['id']}", json={"require_approval": True})
    model.script(Text("It depends."))
    key = run_command(service, "echo done", crew.project)

    expect(service, crew.project, ("approval", "LD-1"))
    assert service.get(key)["reason"].startswith("Lead needs approval to review it: approve or reject LD-1.")
    assert crew.chat()[-1] == "Lead needs approval to review a task. Approve or reject LD-1."
    assert service.items("/notifications")[0]["headline"] == "LD-1 waits for approval"
    act(service, crew.project, "approval")
    expect(service, crew.project, ("review", key))
    assert "no clear verdict" in act(service, crew.project, "review")

    service.post("/pause")
    expect(service, crew.project, ("all_paused", None))
    act(service, crew.project, "all_paused")
    expect(service, crew.project)


def test_every_action_names_a_command_that_exists():
    named = {shlex.split(action.command)[1] for kind in Kind for action in actions(kind, "TA-1", frozenset(Permission))}

    assert named - every_entry().keys() == set()


def test_no_query_of_the_inbox_reads_every_task(tmp_path):
    def plans(tx):
        asked, connection = [], tx.connection()

        def note(_connection, _cursor, statement, parameters, *_):
            asked.append((statement, parameters))

        event.listen(connection, "before_cursor_execute", note)
        inbox.page(tx, inbox.Scope(Person("usr_none", "nobody", True), "prj_none"), Window(100))
        return [
            row[3]
            for sql, values in [*asked]
            for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values)
        ]

    steps = in_store(Service(tmp_path), plans)

    scans = {step.split()[-1] for step in steps if step.startswith(("SCAN task", "SCAN followup"))}
    assert scans == {"ix_task_held", "ix_task_halted", "ix_task_refused", "ix_task_unlanded", "ix_followup_queued"}
