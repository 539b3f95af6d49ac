"""The commands about tasks, projects, agents, secrets and tokens."""

import os
import subprocess
from secrets import token_hex

import pytest

from tests.cli.commanding import GATED, answer, in_terminal, ok, refusal
from tests.support.repositories import git, make_repository


@pytest.fixture
def service(shared_service):
    return shared_service


def finished_task(service, command, *repositories, **fields):
    project = service.project(*repositories)
    return service.wait_for(service.task(project, service.agent(project, command), **fields)["key"], state="completed")


def test_a_task_from_creation_to_deletion_by_names_alone(service, tmp_path):
    project, agent = f"Shop {token_hex(3)}", f"worker-{token_hex(3)}"
    (tmp_path / "plan & notes.txt").write_text("plan")
    (tmp_path / "prompt.txt").write_bytes("\ufeffFix the café\r\n\r\nLine one\r\nLine two\r\n".encode())
    ok(service, "project", "create", project, "--repo", make_repository(tmp_path / "C#" / "shop"), "--var", "A=1")
    ok(service, "agent", "create", agent, "--command", 'cat > "asked-$A.txt"', "-p", project.lower())

    key = ok(service, "create", "--file", tmp_path / "prompt.txt", "-p", project).stdout.strip()
    assert (service.get(key)["title"], service.get(key)["description"]) == ("Fix the café", "Line one\nLine two")
    edited = answer(service, "edit", key, "--agent", agent, "--priority", "high", "--var", "A=2")
    assert (edited["priority"], edited["variables"]) == ("high", {"A": "2"})
    ok(service, "note", key, "Mind the gap")
    ok(service, "attach", key, tmp_path / "plan & notes.txt")

    first = ok(service, "start", key, "--follow").stdout
    assert all(text in first for text in ("asked-2.txt", "Mind the gap", "plan & notes.txt"))
    assert "Once more" in ok(service, "send", key, "-", "-f", input="Once more").stdout
    assert ok(service, "runs", key).stdout.count("completed") == 2
    assert "note by admin: Mind the gap" in ok(service, "thread", key).stdout
    assert all(text in ok(service, "show", key).stdout for text in ("in review", agent, project, "asked-2.txt"))
    assert ok(service, "list", "café", "-p", project).stdout.splitlines()[1].split()[:3] == [key, "in", "review"]
    assert answer(service, "move", key, "done")["column"] == "done"

    assert "--force" in refusal(service, 4, "delete", key)
    ok(service, "delete", key, "--force")
    refusal(service, 3, "show", key)
    ok(service, "agent", "delete", agent)
    assert "no agent named" in refusal(service, 3, "agent", "show", agent)


def test_controls_report_the_state_that_they_lead_to(service, tmp_path):
    project = service.project(variables={"GATE": str(tmp_path / "gate")})
    key = service.task(project, service.agent(project, GATED, require_approval=True))["key"]
    service.wait_for(key, state="awaiting_approval")
    assert answer(service, "reject", key)["hold"] == "rejected"
    ok(service, "start", key)
    service.wait_for(key, state="awaiting_approval")
    ok(service, "approve", key)
    service.wait_for_output(key, "before")

    assert answer(service, "pause", key)["state"] == "paused"
    assert answer(service, "resume", key)["state"] == "running"
    assert answer(service, "interrupt", key)["column"] == "in_progress"
    assert service.agent_processes(key) == []
    assert answer(service, "stop", key)["hold"] == "stopped"
    refusal(service, 4, "pause", key)


def test_redirect_follows_the_new_instruction(service):
    project = service.project()
    agent = service.agent(project, 'echo started; grep "Other way" || sleep 600')
    key = service.task(project, agent)["key"]
    service.wait_for_output(key, "started")
    assert "in review" in ok(service, "redirect", key, "Other way", "-f").stdout


def test_land_says_why_it_was_refused_or_names_the_branch(start_service, tmp_path):
    service, shop = start_service(), make_repository(tmp_path / "shop")
    key = finished_task(service, "echo fixed > fix.txt", shop)["key"]
    assert "user.email" in refusal(service, 1, "land", key)
    (service.root / "user" / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")

    shown = ok(service, "land", key, "-m", "Fix it").stdout

    [destination] = service.get(key)["landing"]["destinations"]
    assert f"on the branch {destination['branch']}" in shown
    assert git(shop, "show", f"{destination['branch']}:fix.txt") == "fixed"
    assert git(shop, "log", "-1", "--format=%s", destination["commit"]) == "Fix it"


def test_text_stays_text_and_a_piped_diff_is_exact(service, tmp_path):
    shop = make_repository(tmp_path / "shop")
    command = r"printf '\033]0;title\007 [bold]x[/bold] caf\351\r\n' | tee odd.txt"
    key = finished_task(service, command, shop, title="[red]Title\x9b2J")["key"]

    for arguments in (("logs", key), ("diff", key), ("show", key)):
        with in_terminal(service, *arguments) as terminal:
            assert terminal.exit_code() == 0
            assert r"\x1b]0;title\x07 [bold]x[/bold]" in terminal.screen
            assert not {"\x07", "\x9b"} & set(terminal.screen)
    assert r"[red]Title\x9b2J" in ok(service, "list", key).stdout

    patch = subprocess.check_output([service.executable, "diff", key], env=service.environment)
    assert patch == service.http.get(f"/tasks/{key}/diff").content
    (tmp_path / "patch").write_bytes(patch)
    git(shop, "apply", "--whitespace=nowarn", tmp_path / "patch")
    assert (shop / "odd.txt").read_bytes() == b"\x1b]0;title\x07 [bold]x[/bold] caf\xe9\r\n"
    assert answer(service, "diff", key, "other.txt") == []
    refusal(service, 3, "show", f"{key}?x=..é")


@pytest.mark.parametrize("command", ["logs", "diff"])
def test_a_closed_pipe_makes_no_noise(service, command):
    key = finished_task(service, "seq 100 | tee numbers.txt")["key"]
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [service.executable, command, key], env=service.environment, stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_secret_reaches_the_agent_without_its_files_trimmings(service):
    project = service.project()
    ok(service, "secret", "set", project["name"], "PEM", input="\ufefffirst line\r\nsecond line\r\n")
    key = service.task(project, service.agent(project, 'printf %s "$PEM" | wc -c | tr -d " "'))["key"]
    service.wait_for(key, state="completed")

    assert service.output(key) == [str(len("first line\nsecond line"))]
    assert "white space" in ok(service, "secret", "set", project["name"], "PEM", input="stray space \n").stderr
    assert "hunter2" not in refusal(service, 2, "secret", "set", project["name"], "PEM", "hunter2")
    assert "PEM" in ok(service, "secret", "list", project["name"]).stdout
    ok(service, "secret", "delete", project["name"], "PEM")
    assert answer(service, "secret", "list", project["name"]) == []


def test_edits_change_only_what_is_named(service):
    project = service.project(variables={"A": "1", "B": "2"}, image="custom")
    agent = service.agent(project, "true", model="small", require_approval=True)
    changes = ("--var", "C=3", "--unset", "A", "--image", "", "--set", "hold_when_lost=on")

    edited = answer(service, "project", "edit", project["id"], *changes)
    assert (edited["variables"], edited["image"]) == ({"B": "2", "C": "3"}, None)
    assert "hold_when_lost" in ok(service, "project", "show", project["name"]).stdout
    edited = answer(service, "agent", "edit", agent["name"], "--model", "", "--max-parallel", "3")
    assert (edited["model"], edited["max_parallel"], edited["require_approval"]) == (None, 3, True)
    assert project["name"] in ok(service, "agent", "show", agent["name"]).stdout
    assert "0/3" in ok(service, "agent", "list", "-p", project["name"]).stdout
    assert "Nothing to change" in refusal(service, 2, "agent", "edit", agent["name"])
    service.project(name=project["name"])
    assert project["id"] in refusal(service, 2, "project", "show", project["name"])


def test_a_token_works_until_it_is_revoked(service):
    name = token_hex(4)
    token = ok(service, "token", "create", name, "--days", "1").stdout
    assert name in ok(service, "token", "list", STOKER_TOKEN=token, STOKER_HOME="/nowhere").stdout
    ok(service, "token", "revoke", name)
    assert "revoked" in refusal(service, 5, "list", STOKER_TOKEN=token)


def test_completion_offers_commands_and_task_keys(service):
    key = service.task(service.project())["key"]

    def offered(line):
        position = str(len(line.split()) - 1)
        return ok(service, _STOKER_COMPLETE="complete_bash", COMP_WORDS=line, COMP_CWORD=position).stdout.split()

    assert {"start", "stop"} <= set(offered("stoker st"))
    assert key in offered("stoker show TA")
