"""`stoker run`, `login`, `up` and `down`."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cli.commanding import GATED, answer, in_terminal, left_running, ok, refusal
from tests.support.model_server import Shell, Text
from tests.support.repositories import commit, git, make_repository
from tests.support.waiting import eventually


def test_run_names_its_base_and_ends_on_the_diff(shared_service, tmp_path):
    shop = make_repository(tmp_path / "shop", {"src/a.txt": "a\n"})
    git(shop, "switch", "--create", "feature")
    base = commit(shop, {"b.txt": "b\n"}, "Add b")
    (shop / "draft.txt").write_text("not committed")
    (tmp_path / "spec.txt").write_text("spec")
    command = 'cat; ls; echo "$COLOUR" > fix.txt; echo "Fixed it." > "$STOKER_OUTPUT/summary.md"'
    extras = ("--var", "COLOUR=a=b", "--attach", tmp_path / "spec.txt")

    done = ok(shared_service, "run", "Fix it\n\nProperly", "--command", command, *extras, cwd=shop / "src")

    assert f"on feature, at {base[:7]}" in done.stderr
    assert "not committed: 1 change (draft.txt)" in done.stderr
    assert "Fix it\n\nProperly" in done.stdout
    assert "spec.txt" in done.stdout
    assert "\nb.txt\nsrc\n" in done.stdout
    assert "1 file changed.\nFixed it.\n" in done.stdout
    assert done.stdout.endswith("+a=b\n")


def test_runs_side_by_side_share_one_service_project_and_agent(make_service, tmp_path):
    service, shop = make_service(), make_repository(tmp_path / "shop")
    arguments = ("run", "Go", "--command", "echo hi", "--repo", shop, "--sandbox", "host", "--json")

    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(lambda _: ok(service, *arguments, STOKER_URL="", timeout=120), range(3)))

    assert sum("Starting Stoker in the background" in done.stderr for done in runs) == 1
    assert {json.loads(done.stdout.splitlines()[-1])["key"] for done in runs} == {"TA-1", "TA-2", "TA-3"}
    assert [each["name"] for each in answer(service, "project", "list")] == ["shop"]
    assert [each["max_parallel"] for each in answer(service, "agent", "list")] == [4]
    assert "stoker down" in refusal(service, 4, "run", "Go", "--repo", shop, "--sandbox", "docker")
    assert "Stoker has ended" in ok(service, "down").stderr
    eventually(lambda: not left_running(service))
    assert "stoker up" in refusal(service, 6, "list")


def test_a_failed_task_exits_1(shared_service, tmp_path):
    shop = make_repository(tmp_path / "shop")
    assert "failed" in refusal(shared_service, 1, "run", "Go", "--command", "exit 3", "--repo", shop)


def test_run_refuses_bad_input_before_it_starts_anything(make_service, tmp_path):
    service, shop = make_service(), make_repository(tmp_path / "shop")
    (tmp_path / "utf16.txt").write_text("Fix it", "utf-16")
    for arguments, cause in [
        (("Go",), "not in a git repository"),
        (("Go", "--repo", tmp_path / "absent"), "no folder"),
        ((" ", "--repo", shop), "empty"),
        (("--file", tmp_path / "utf16.txt", "--repo", shop), "Save it as UTF-8"),
        (("Go", "--repo", shop, "--var", "NAME"), "NAME=VALUE"),
    ]:
        assert cause in refusal(service, 2, "run", *arguments, STOKER_URL="")
    assert not service.home.exists()


def test_run_offers_to_sign_in_and_waits_without_a_key(service, model, tmp_path):
    shop = make_repository(tmp_path / "shop")
    assert "stoker login" in refusal(service, 7, "run", "Fix it", "--repo", shop)
    model.script(Shell("echo fixed > fix.txt"), Text("Fixed."))

    ok(service, "login", "--base-url", model.url, input="\ufeff  sk-ant-api-made-up \r\n\r\n")

    assert "● Bash echo fixed > fix.txt" in ok(service, "logs", "-f", "1").stdout
    assert model.requests[-1].headers["x-api-key"] == "sk-ant-api-made-up"
    ok(service, "login", input="sk-ant-api-renewed")
    assert [each["base_url"] for each in answer(service, "account", "list")] == [model.url]
    assert "sk-ant" not in refusal(service, 2, "login", "sk-ant-in-an-argument")

    ok(service, "account", "delete", "anthropic-api-key")
    # Awaiting approval, the agent never calls the provider with this made-up token.
    ok(service, "agent", "edit", "claude-shop", "--approval")
    with in_terminal(service, "run", "Again", cwd=shop) as terminal:
        terminal.wait_for("Sign in now?")
        terminal.type("\n")
        terminal.wait_for("(hidden)")
        terminal.type("sk-ant-oat01-made-up\n")
        terminal.wait_for("This run needs approval")
        assert "made-up" not in terminal.screen
    assert [each["kind"] for each in answer(service, "account", "list")] == ["claude_subscription"]


def test_following_survives_a_crash_and_ctrl_c_only_detaches(service, tmp_path):
    shop, gate = make_repository(tmp_path / "shop"), tmp_path / "gate"
    with in_terminal(service, "run", "Go", "--command", GATED, "--var", f"GATE={gate}", cwd=shop) as first:
        first.wait_for("before")
        first.process.send_signal(signal.SIGINT)
        assert first.exit_code() == 130
        assert "stoker stop TA-1" in first.screen

    with in_terminal(service, "logs", "-f", "TA-1") as second:
        second.wait_for("before")
        service.kill(temporal=True)
        second.wait_for("The service went away")
        gate.touch()
        service.start()
        assert second.exit_code() == 0
        assert (second.screen.count("before"), second.screen.count("after")) == (1, 1)


@pytest.mark.parametrize("command", [("up",), ("up", "--detach")])
def test_up_says_that_its_port_is_taken(make_service, command):
    service = make_service()
    with socket.create_server(("127.0.0.1", service.port)):
        done = service.cli(*command)
    assert done.returncode != 0
    assert f"Port {service.port} is taken" in done.stderr
    assert "Traceback" not in done.stderr


def test_ctrl_c_on_up_names_the_agents_that_work_on(service, tmp_path):
    project = service.project(variables={"GATE": str(tmp_path / "gate")})
    key = service.task(project, service.agent(project, GATED), title="Long\x9b job")["key"]
    service.wait_for_output(key, "before")

    assert service.stop() == [0]

    assert rf"{key}  Long\x9b job" in service.log()
    assert f"stoker stop {key}" in service.log()
    assert service.agent_processes(key)


def test_up_on_a_running_home_says_to_end_that_first(shared_service):
    done = shared_service.cli("up", "--sandbox", "host")
    assert (done.returncode, "run `stoker down` first" in done.stderr) == (1, True)
