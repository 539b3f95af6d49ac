"""Short ways to set an agent going, to hold it at a point, and to look at what it left."""

import sys
from pathlib import Path
from textwrap import dedent

import psutil

from tests.support.mcp_calls import Caller
from tests.support.processes import command_line
from tests.support.waiting import eventually

LAUNCHED = 'echo launched >> "$HOME/launches"'


def until(name):
    """Shell code that waits for `release`."""
    return f'until [ -e "$HOME/{name}" ]; do sleep 0.05; done'


def folder(service, key):
    return service.home / "sandboxes" / key


def home_file(service, key, name):
    return folder(service, key) / "home" / name


def release(service, key, name):
    home_file(service, key, name).touch()


def reached(service, key, name):
    """Waits, without the API, until the agent has made this file in its home."""
    eventually(home_file(service, key, name).exists, describe=lambda: f"{key} never made {name}")


def launches(service, key):
    return len(home_file(service, key, "launches").read_text().splitlines())


def journals(service, key):
    return sorted(path.name for path in (folder(service, key) / "out").iterdir())


def seconds_counted(service, key):
    """How long the first turn's agent has run, by its wrapper's count."""
    pulse = folder(service, key) / "out" / "agent-0-0.pulse"
    return int(pulse.read_text() or 0) if pulse.exists() else 0


def run_command(service, command, project=None, **agent):
    project = project or service.project()
    return service.task(project, service.agent(project, command, **agent))["key"]


def run_claude(service, model, project=None, **agent):
    url = model.container_url if service.engine else model.url
    name = f"account-{len(service.items('/accounts'))}"
    account = service.post("/accounts", name=name, kind="anthropic_api_key", secret="sk-ant-made-up", base_url=url)
    project = project or service.project()
    member = service.agent(project, provider="claude-code", account_id=account["id"], **agent)
    return service.task(project, member)["key"]


def is_empty(service, key):
    """Whether the task's sandbox has no process."""
    if service.sandbox == "docker":
        return all(container.status not in ("running", "paused") for container in service.containers(key))
    return not service.agent_processes(key)


def is_frozen(service, key):
    if service.sandbox == "docker":
        return [container.status for container in service.containers(key)] == ["paused"]
    # A shell that forked just before the pause waits in the kernel for its stopped child.
    states = {process.status() for process in service.agent_processes(key)}
    return psutil.STATUS_STOPPED in states and states <= {psutil.STATUS_STOPPED, psutil.STATUS_DISK_SLEEP}


def wrapper(service, key):
    """The wrapper of a host sandbox's agent. Its subshells have the same command line, and are its children."""
    shells = [each for each in service.agent_processes(key) if "wrapper.sh" in " ".join(command_line(each)[:2])]
    (first,) = (each for each in shells if each.ppid() not in {shell.pid for shell in shells})
    return first


def install_fake_claude(destination):
    program = destination / "claude"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{Path(__file__).with_name("fake_claude.py")}" "$@"\n')
    program.chmod(0o755)
    return program


def run_fake_claude(service, script, project=None, **fields):
    """For the `fake_cli_service`. The script is Python, with the functions of `fake_claude.py` at hand."""
    project = project or service.project()
    agent = service.agent(project, provider="claude-code")
    return service.task(project, agent, description=f"<script>{dedent(script)}</script>", **fields)["key"]


# A `command` agent that leaves its way to the tools for `tools_of`, and whose first turn lasts until "go".
LENDS_ITS_TOOLS = (
    f'cat; echo "$STOKER_MCP_URL $STOKER_AGENT_TOKEN" > "$HOME/draft"; mv "$HOME/draft" "$HOME/tools"; {until("go")}'
)


def tools_of(service, key):
    reached(service, key, "tools")
    return Caller(*home_file(service, key, "tools").read_text().split())
