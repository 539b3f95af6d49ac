"""A machine that sleeps, loses its network, and finds Docker its own way."""

import hashlib
import json
import shutil
import subprocess
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from jeepney import MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.low_level import HeaderFields

from domain.network import Offline, failure
from tests.support.ports import spare_port
from tests.support.repositories import make_repository
from tests.support.waiting import eventually
from tests.workspace.http_remote import TOKEN, HttpRemote

STALL_SECONDS = 3


@pytest.fixture
def desktop(tmp_path):
    """A real session bus, with a stand-in for GNOME's session manager that lists the calls it gets."""
    if not shutil.which("dbus-daemon"):
        pytest.skip("dbus-daemon is not installed.")
    address, calls = f"unix:path={tmp_path}/bus", []
    command = ["dbus-daemon", "--session", "--nofork", "--print-address", f"--address={address}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as bus:
        bus.stdout.readline()
        with closing(open_dbus_connection(address)) as connection:
            connection.send_and_get_reply(message_bus.RequestName("org.gnome.SessionManager"))

            def answer():
                with suppress(OSError, ValueError):
                    while message := connection.receive():
                        if message.header.message_type is MessageType.method_call:
                            calls.append(member := message.header.fields[HeaderFields.member])
                            connection.send(new_method_return(message, *(("u", (1,)) if member == "Inhibit" else ())))

            threading.Thread(target=answer, daemon=True).start()
            yield address, calls
            bus.terminate()


def test_running_turns_keep_it_awake_and_a_freeze_of_everything_fails_none(make_service, desktop, tmp_path):
    bus, calls = desktop
    service = make_service()
    service.environment["DBUS_SESSION_BUS_ADDRESS"] = bus
    project = service.start().project()
    script = f"until [ -e {tmp_path}/go-on ]; do echo working; sleep 0.2; done; echo done"
    key = service.task(project, service.agent(project, script, stall_limit_seconds=STALL_SECONDS))["key"]
    eventually(lambda: calls == ["Inhibit"])

    up = psutil.Process(service.processes["up"].pid)
    stoker = [each for each in (up, *up.children()) if each not in service.agent_processes(key)]
    agents = service.agent_processes(key)
    send(psutil.Process.suspend, [*stoker, *agents])
    time.sleep(STALL_SECONDS + 1)
    # The service is the first to wake, and finds an agent that has long been silent.
    send(psutil.Process.resume, stoker)
    assert service.get(key)["state"] == "running"
    send(psutil.Process.resume, agents)

    (tmp_path / "go-on").touch()
    task = service.wait_for(key, column=("in_review", "todo"))
    assert (task["state"], task["turns"], service.output(key)[-1]) == ("completed", 1, "done")
    eventually(lambda: calls == ["Inhibit", "Uninhibit"])


def send(signal, processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            signal(process)


def test_docker_is_found_through_its_context(make_service, docker_engine):
    service = make_service(engine=docker_engine)
    del service.environment["DOCKER_HOST"]
    configuration = Path(service.environment["HOME"]) / ".docker"
    meta = configuration / "contexts" / "meta" / hashlib.sha256(b"colima").hexdigest() / "meta.json"
    meta.parent.mkdir(parents=True)
    endpoint = {"Host": docker_engine.host, "SkipTLSVerify": False}
    meta.write_text(json.dumps({"Name": "colima", "Metadata": {}, "Endpoints": {"docker": endpoint}}))
    (configuration / "config.json").write_text(json.dumps({"currentContext": "colima"}))

    project = service.start().project()
    key = service.task(project, service.agent(project, "pwd"))["key"]

    service.wait_for(key, state="completed")
    assert (service.output(key), len(service.containers(key))) == (["/workspace"], 1)


@pytest.mark.parametrize(
    ("message", "at_first", "later"),
    [
        ("ssh: Could not resolve hostname example.com: Temporary failure in name resolution", True, True),
        ("npm error code EAI_AGAIN", True, True),
        ("dial tcp 192.0.2.1:443: connect: network is unreachable", True, True),
        ("unable to access 'https://example.com/a/': Could not resolve host: example.com", False, True),
        ("Authentication failed for 'https://example.com/a/'", False, False),
        ("The requested URL returned error: 403", False, False),
    ],
)
def test_a_lost_network_is_told_from_a_mistake(message, at_first, later):
    verdicts = [isinstance(failure(message, reached_before=before), Offline) for before in (False, True)]
    assert verdicts == [at_first, later]


def test_a_set_up_that_finds_no_network_is_run_again(long_lived_provider_service, tmp_path):
    service = long_lived_provider_service
    project = service.project(
        setup_command=f"test -e {tmp_path}/online || {{ echo npm error code EAI_AGAIN; exit 1; }}"
    )
    key = service.task(project, service.agent(project, "true"))["key"]
    assert "The network seems to be down" in service.wait_for(key, state=("waiting", "failed"))["reason"]

    (tmp_path / "online").touch()
    task = service.wait_for(key, column=("in_review", "todo"))
    assert (task["state"], task["turns"]) == ("completed", 1)


def test_a_task_waits_for_a_repository_that_has_answered_before(long_lived_provider_service, tmp_path):
    service = long_lived_provider_service
    make_repository(tmp_path / "shop")
    with closing(HttpRemote(tmp_path, spare_port())) as remote:
        project = service.project({"url": f"{remote.url}/shop", "token": TOKEN})
        agent = service.agent(project, "ls")
        service.wait_for(service.task(project, agent)["key"], state="completed")

    key = service.task(project, agent)["key"]
    assert "The network seems to be down" in service.wait_for(key, state=("waiting", "failed"))["reason"]

    with closing(HttpRemote(tmp_path, remote.server_port)):
        task = service.wait_for(key, column=("in_review", "todo"))
    assert (task["state"], task["turns"]) == ("completed", 1)
