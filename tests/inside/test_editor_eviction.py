"""An editor attaches through the engine, as VS Code does, and goes when someone who was given the link loses access."""

import re

from tests.support.inside import app_in, project_with_app, terminal
from tests.support.members import new_member, share
from tests.support.stage import LAUNCHED, launches, reached, release, run_command, until
from tests.support.waiting import eventually

# Each sleeps for a time of its own, by which the test knows it: a child, one with no environment, and a daemon.
AGENTS = "sleep 901 & env -i sleep 902 & (setsid sleep 903 &); (setsid env -i sleep 904 &)"
EDITORS = "sleep 911 & setsid env -i sleep 912 & (setsid sleep 913 &); wait"
STAYING = {"901", "902", "903", "904", "905"}


def sleepers(container):
    return {found[1] for *_, line in container.top()["Processes"] if (found := re.fullmatch(r"sleep (9\d\d)", line))}


def settle_on(container, expected):
    eventually(lambda: sleepers(container) == expected, describe=lambda: str(container.top()["Processes"]))


def attach(user, key, container, beside):
    assert "attached-container" in user.post(f"/tasks/{key}/editor")["url"]
    container.exec_run(["sh", "-c", EDITORS], detach=True)
    container.exec_run(["sleep", "914"], user="root", detach=True)
    settle_on(container, beside | {"911", "912", "913", "914"})


def test_editors_go_with_a_holders_access_and_the_turn_goes_on(docker_service, tmp_path):
    service = docker_service
    project = project_with_app(service, tmp_path)
    key = run_command(service, f'{LAUNCHED}; {AGENTS}; touch "$HOME/here"; {until("go")}', project)
    teammate = new_member(service, project, "developer", "Bo")
    share(service, key, "shared")
    reached(service, key, "here")
    (container,) = service.containers(key)
    # As a project's service does, it shares the sandbox's processes.
    like = {"user": container.attrs["Config"]["User"], "pid_mode": f"container:{container.id}", "network_mode": "none"}
    sidecar = service.engine.client.containers.run(container.image, ["sleep", "906"], detach=True, remove=True, **like)
    service.post(f"/tasks/{key}/app/start")
    app_in(service, key, "running")

    with terminal(service, key) as shell:
        assert shell.state()["state"] == "open"
        shell.run("(sleep 905 &)")
        attach(teammate, key, container, STAYING)
        share(service, key, "view_only")
        settle_on(container, STAYING)
        assert "still 42" in shell.run("echo still $((6*7))")
    assert service.call("GET", f"/tasks/{key}/app")["state"] == "running"

    share(service, key, "shared")
    attach(teammate, key, container, staying := sleepers(container))
    service.post(f"/tasks/{key}/pause")
    service.wait_for(key, state="paused")
    service.call("PATCH", f"/users/{teammate.id}", json={"disabled": True})
    service.kill()
    service.start()
    service.post(f"/tasks/{key}/resume")
    settle_on(container, staying)
    assert sleepers(sidecar) == {"906"}

    release(service, key, "go")
    service.wait_for(key, state="completed")
    assert launches(service, key) == 1
    assert [each["text"][:28] for each in service.events(key, "warning")] == ["Bo may no longer use VS Code"] * 2
