"""Puts editors out of a task's container, and leaves its agent, terminals, app server and services running."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from activities.machine import Machine
from activities.sandbox.engine import NOT_FOUND, OWN_PROCESS, EngineRefused
from domain.projects import SandboxKind
from store import briefs, editors

if TYPE_CHECKING:
    from docker import APIClient

_SCRIPT = Path(__file__).with_name("evict.sh").read_text()


async def evict_editors(machine: Machine, task_id: int) -> None:
    """Safe to repeat."""
    # Under the lock, the container is not frozen halfway.
    async with machine.lock(task_id):
        task = await machine.read(briefs.task_of, task_id)
        if task is None or task.editors is None or not editors.must_go(task):
            return
        name, all_gone = machine.sandbox(task_id, SandboxKind.DOCKER).name, False
        with suppress(EngineRefused):
            all_gone = await machine.engine.call(lambda api: _evict(api, name), ignoring=(NOT_FOUND,)) is not False
    await machine.write(editors.conclude, task_id, task.editors.lapses, all_gone=all_gone)


def _evict(api: "APIClient", name: str) -> bool:
    """With no capabilities, even root signals only its own processes. So the script runs once as each user."""
    container = api.inspect_container(name)
    if not container["State"]["Running"]:
        return True
    users = {container["Config"]["User"], "0"}
    ended = [_run_as(api, name, user) for user in sorted(users)]
    return all(ended) or not api.inspect_container(name)["State"]["Running"]


def _run_as(api: "APIClient", name: str, user: str) -> bool:
    created = api.exec_create(name, ["/bin/sh", "-c", _SCRIPT], user=user, environment=OWN_PROCESS)["Id"]
    api.exec_start(created)
    return bool(api.exec_inspect(created)["ExitCode"] == 0)
