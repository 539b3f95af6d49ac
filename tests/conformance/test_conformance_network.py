"""In Docker, a shell that may not use the network has none. What it tries to reach is the test's own model server."""

from contextlib import closing

import pytest

from tests.support.model_server import ModelServer, Shell
from tests.support.repositories import make_repository
from tests.support.service import Service
from tests.support.stage import home_file, reached, release, until

OFFLINE = {"network": False}
ACCOUNTS = {"anthropic": ("anthropic_api_key", ""), "openai": ("openai_api_key", "/v1")}


@pytest.fixture(scope="module")
def listener(docker_engine):
    with closing(ModelServer()) as server:
        server.serve_containers(docker_engine)
        yield server.container_url.removeprefix("http://")


@pytest.fixture(scope="module")
def contained(tmp_path_factory, temporal, docker_engine):
    with closing(Service(tmp_path_factory.mktemp("contained"), quick=True, engine=docker_engine)) as service:
        yield service.start()


@pytest.fixture
def probe(listener):
    connect = f'IO::Socket::INET->new(PeerAddr => "{listener}", Timeout => 10)'
    return f"""perl -MIO::Socket::INET -e 'print {connect} ? "online\\n" : "offline\\n"' >> "$HOME/probes\""""


def probes(service, key):
    return home_file(service, key, "probes").read_text().split()


@pytest.mark.parametrize("provider", ["command", "demo", "anthropic", "openai"])
def test_set_up_has_the_network_and_the_agent_has_none(contained, provider, probe, model, tmp_path):
    till = make_repository(tmp_path / "till", {"total.sh": "", "test.sh": probe})
    project = contained.project(till, setup_command=probe)
    fields = {"command": "sh test.sh"} if provider == "command" else {}
    if provider in ACCOUNTS:
        kind, suffix = ACCOUNTS[provider]
        account = contained.post(
            "/accounts", name=provider, kind=kind, secret="sk-made-up", base_url=model.url + suffix
        )
        fields = {"account_id": account["id"], "model": "any"}
        model.script(Shell("sh test.sh"))
    key = contained.task(project, contained.agent(project, provider=provider, permissions=OFFLINE, **fields))["key"]

    contained.wait_for(key, state="completed")

    assert probes(contained, key) == ["online", "offline"]


def test_a_later_agent_gets_the_network_back_but_nothing_that_the_first_left_does(contained, probe, tmp_path):
    leave_behind = f'{probe}; sleep 600 >/dev/null 2>&1 & echo $! > "$HOME/left"'
    project = contained.project(make_repository(tmp_path / "till", {"total.sh": "", "test.sh": leave_behind}))
    offline = contained.agent(project, permissions=OFFLINE)
    online = contained.agent(project, f'{probe}; pgrep -fx "sleep 600" >> "$HOME/probes"; true')
    key = contained.task(project, offline)["key"]
    contained.wait_for(key, state="completed")

    for turns, agent in enumerate((online, offline), start=2):
        contained.call("PATCH", f"/tasks/{key}", json={"agent_id": agent["id"]})
        contained.post(f"/tasks/{key}/follow-ups", text="Again")
        contained.wait_for(key, state="completed", turns=turns)

    assert probes(contained, key) == ["offline", "online", "offline"]


def test_it_holds_through_crashes_and_a_containers_restart_and_loss(contained, probe):
    def step(name):
        return f'touch "$HOME/in-{name}"; {until(name)}; {probe}'

    project = contained.project(setup_command=step("set-up"))
    key = contained.task(project, contained.agent(project, step("turn"), permissions=OFFLINE))["key"]
    for name in ("set-up", "turn"):
        reached(contained, key, f"in-{name}")
        contained.restart()
        release(contained, key, name)
    contained.wait_for(key, state="completed")
    (container,) = contained.containers(key)
    container.restart(timeout=1)
    assert container.exec_run(["ls", "/sys/class/net"]).output.count(b"eth") == 0

    contained.post(f"/tasks/{key}/follow-ups", text="After a restart")
    contained.wait_for(key, state="completed", turns=2)
    container.remove(force=True)
    contained.post(f"/tasks/{key}/follow-ups", text="In a new container")

    contained.wait_for(key, state="completed", turns=3)
    assert probes(contained, key) == ["online", "offline", "offline", "offline"]
