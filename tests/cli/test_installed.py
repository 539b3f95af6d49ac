"""Stoker installed away from its source, from a git URL. That builds a wheel, with the board in it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.cli.commanding import in_terminal, left_running, ok
from tests.support.environment import CACHE
from tests.support.model_server import Shell, Text, ToolCall
from tests.support.repositories import commit, git, make_repository
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.timeout(600)


def uv(*arguments):
    environment = {**os.environ, "UV_CACHE_DIR": str(CACHE / "uv"), "UV_PYTHON_DOWNLOADS": "never"}
    environment["NPM_CONFIG_CACHE"] = str(CACHE / "npm")
    environment.setdefault("NODE_EXTRA_CA_CERTS", environment.get("SSL_CERT_FILE", ""))
    done = subprocess.run([find_uv_bin(), *arguments], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """This project as it now stands, committed or not, as a repository."""
    copy = tmp_path_factory.mktemp("source") / "stoker"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "node_modules"))
    shutil.copy(ROOT / ".gitignore", copy)
    commit(make_repository(copy, {}), {})
    return copy


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "environment"
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, "--constraints", source / "constraints.txt", f"git+{source.as_uri()}")
    return folder / "bin" / "stoker"


def test_demo_run_and_up_work_from_any_folder(installed, make_service, tmp_path):
    service = make_service(executable=installed)
    # Folders that have the names of Stoker's own packages.
    shop = make_repository(tmp_path / "shop", {f"{name}/__init__.py": "1 / 0" for name in ("api", "cli", "store")})

    assert "price * quantity" in ok(service, "demo", cwd=shop, timeout=240).stdout
    eventually(lambda: not left_running(service))
    assert not service.home.exists()
    assert not list((service.root / "tmp").glob("stoker-demo-*"))

    done = ok(service, "run", "Fix it", "--provider", "demo", "--sandbox", "host", cwd=shop, STOKER_URL="")
    assert "+Fix it" in done.stdout
    ok(service, "down")

    assert service.start().get("TA-1")["column"] == "in_review"
    script = re.search(r'src="(/assets/.+?\.js)"', service.http.get(f"{service.url}/board").text)[1]
    assert service.http.get(service.url + script).status_code == 200


def test_claude_code_in_a_container_comes_through_a_crash_of_everything(
    installed, source, docker_engine, model, start_service, tmp_path
):
    model.serve_containers(docker_engine)
    service = start_service(engine=docker_engine, executable=installed)
    clone = tmp_path / "stoker"
    git(tmp_path, "clone", source, clone)
    keys = "/workspace/stoker/domain/keys.py"
    command = (
        "echo $PPID >> /tmp/agents; touch /tmp/begun; until [ -e /tmp/go ]; do sleep 0.1; done; echo ran >> ran.txt"
    )
    model.script(
        ToolCall("Read", {"file_path": keys}),
        ToolCall("Edit", {"file_path": keys, "old_string": 'f"TA-{number}"', "new_string": 'f"ST-{number}"'}),
        Shell(command),
        ToolCall("Write", {"file_path": "/workspace/stoker/NOTES.md", "content": "Keys start with ST.\n"}),
        Shell("echo $PPID >> /tmp/agents; echo agents: $(sort -u /tmp/agents | wc -l)"),
        Text("Keys now start with ST."),
    )
    ok(service, "login", "--base-url", model.container_url, input="sk-ant-made-up")

    with in_terminal(service, "run", "Start keys with ST", cwd=clone) as terminal:
        terminal.wait_for("touch /tmp/begun")
        [container] = service.containers("TA-1")
        eventually(lambda: container.exec_run("test -e /tmp/begun").exit_code == 0)
        before = service.events("TA-1")
        service.kill(temporal=True)
        container.exec_run("touch /tmp/go")
        eventually(lambda: len(model.requests) >= 4)
        service.start()
        assert terminal.exit_code() == 0, terminal.screen
        assert terminal.screen.count("● ") == 5

    task, events = service.get("TA-1"), service.events("TA-1")
    assert (task["column"], task["state"], task["turns"]) == ("in_review", "completed", 1)
    assert len(model.requests) == 6
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert events[: len(before)] == before
    steps = [event for event in events if event["type"] in ("prompt", "tool_call", "tool_result", "message", "report")]
    assert [event["type"] for event in steps] == ["prompt", *["tool_call", "tool_result"] * 5, "message", "report"]
    assert [event["text"] for event in steps[1:11:2]] == ["Read", "Edit", "Bash", "Write", "Bash"]
    assert steps[10]["text"] == "agents: 1"

    (tmp_path / "patch").write_text(ok(service, "diff", "TA-1").stdout)
    git(clone, "apply", "--index", tmp_path / "patch")
    assert git(clone, "diff", "--cached", "--numstat") == "1\t0\tNOTES.md\n1\t1\tdomain/keys.py\n1\t0\tran.txt"
    assert 'f"ST-{number}"' in (clone / "domain" / "keys.py").read_text()
