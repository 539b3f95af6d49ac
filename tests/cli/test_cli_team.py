"""The commands for a team: chat, memory, checks, dependencies and a project's settings."""

from domain.memory import MemoryKind
from store import follow_ups, memory, tasks
from tests.cli.commanding import answer, in_terminal, ok, refusal
from tests.support.repositories import make_repository
from tests.support.stage import release, run_command, until
from tests.support.waiting import eventually
from tests.team.personal import in_store


def test_a_team_is_set_up_told_what_to_do_and_read_from_the_command_line(shared_service, tmp_path):
    service, here = shared_service, make_repository(tmp_path / "cli-team")
    assert "stoker project create" in refusal(service, 3, "chat", cwd=here)
    ok(service, "agent", "create", "cli-lead", "--provider", "demo")
    team = ("--lead", "cli-lead", "--autopilot", "--lead-review", "--check", "unit=test -e notes.txt")
    project = answer(service, "project", "create", "cli-team", "--repo", here, *team, "--set", "check_retries=0")
    service.agent(project, "if grep -q 'sent it back'; then echo tea > notes.txt; fi; echo x > other.txt")
    (attached := tmp_path / "menu.txt").write_text("tea")

    with in_terminal(service, "chat", "Write down the `tea`", "--attach", attached, "-f", cwd=here) as terminal:
        terminal.wait_for("cli-lead approved")

    [key] = [card["key"] for card in service.items("/tasks", project_id=project["id"])]
    assert f"cli-lead created 1 task: {key}" in ok(service, "chat", cwd=here).stdout
    ok(service, "comment", key, "Nice.")
    thread, shown = (ok(service, command, key).stdout for command in ("thread", "show"))
    for words in ("check unit failed", "sent back by cli-lead", "check unit passed", "approved by cli-lead", ": Nice."):
        assert words in thread
    for words in ("unit passed", "- The diff shows `tea`", "menu.txt", f"stoker land {key}"):
        assert words in shown
    assert "waits for no answer" in refusal(service, 4, "answer", key, "Yes.")

    [note] = answer(service, "memory", "search", "fails", "--kind", "review", cwd=here)
    ok(service, "memory", "forget", note["id"])
    assert "Nothing is remembered" in ok(service, "memory", "search", "fails", cwd=here).stderr


def test_a_projects_lists_and_limits_are_edited_one_entry_at_a_time(shared_service):
    service, name = shared_service, shared_service.project(checks=[{"name": "a", "command": "true"}])["name"]
    server = f"docs={service.url}/docs#DOCS_TOKEN"
    changes = ("--check", "b=x=1 true", "--mcp", server, "--family-cost", "5", "--set", "max_running=2", "--archive")
    edited = answer(service, "project", "edit", name, *changes)
    assert ([each["name"] for each in edited["checks"]], edited["archived"]) == (["a", "b"], True)
    assert edited["mcp_servers"][0]["token_secret"] == "DOCS_TOKEN"
    shown = ok(service, "project", "show", name).stdout
    assert "max_running=2" in shown and "$5.00, 100,000,000 tokens, 1 d" in shown

    edited = answer(service, "project", "edit", name, "--check", "a=", "--set", "max_running=", "--unarchive")

    assert (edited["checks"], edited["settings"]["max_running"]) == ([{"name": "b", "command": "x=1 true"}], None)
    assert "check_retries" in refusal(service, 2, "project", "edit", name, "--set", "retries=1")


def test_dependencies_criteria_and_children_are_given_and_shown(shared_service):
    service, project = shared_service, shared_service.project()
    first = service.task(project)["key"]
    given = ("--parent", first, "--depends-on", first.removeprefix("TA-"), "--criterion", "It is fast")
    second = answer(service, "create", "Go on", *given)
    assert (second["depends_on"], second["acceptance_criteria"]) == ([first], ["It is fast"])
    assert f"{second['key']} (to do)" in ok(service, "show", first).stdout
    edited = answer(service, "edit", second["key"], "--depends-on", "")
    assert (edited["depends_on"], edited["acceptance_criteria"]) == ([], ["It is fast"])


def test_a_question_to_the_lead_is_shown_and_stopped_by_its_key(shared_service):
    service = shared_service
    lead = service.post("/agents", name="cli-slow-lead", provider="command", command="echo thinking; sleep 600")
    ok(service, "chat", "Plan it", "-p", service.project(lead_id=lead["id"])["name"])
    [key] = eventually(lambda: service.call("GET", f"/agents/{lead['id']}")["working_on"])
    service.wait_for_output(key, "thinking")

    assert f"{key}  Plan the work" in ok(service, "show", key.lower()).stdout
    assert "thinking" in ok(service, "logs", key).stdout
    ok(service, "stop", key)


def test_a_question_is_answered_and_a_decision_is_settled(shared_service):
    service, project = shared_service, shared_service.project()
    key = run_command(service, f"cat; {until('go')}", project)
    eventually(lambda: service.output(key))
    in_store(service, lambda tx: follow_ups.ask_human(tx, tasks.get(tx, key), "Which colour?"))
    in_store(service, lambda tx: memory.remember(tx, tasks.get(tx, key), MemoryKind.DECISION, "Use blue."))
    release(service, key, "go")
    service.wait_for(key, state="waiting")
    for command in ("show", "thread"):
        shown = ok(service, command, key).stdout
        assert "Which colour?" in shown and f"stoker answer {key}" in shown

    assert "Blue, please." in ok(service, "answer", key, "Blue, please.", "-f").stdout

    [decision] = answer(service, "decision", "list", "-p", project["name"], "--state", "proposed")
    assert answer(service, "decision", "accept", decision["id"])["state"] == "accepted"
    ok(service, "decision", "reject", decision["id"])
    assert "No decisions" in ok(service, "decision", "list", "-p", project["name"]).stderr
    assert "which is accepted" in ok(service, "decision", "add", "Use UTC.", "-p", project["name"]).stdout
    assert "idle" in ok(service, "team", "-p", project["name"]).stdout
