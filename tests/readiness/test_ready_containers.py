import asyncio
import io
from contextlib import closing

import pytest

from activities.sandbox.docker import DockerSandbox
from activities.sandbox.engine import Engine
from domain.keys import sandbox_name
from store.home import Home
from tests.support.bookshop import DATABASE_IMAGE, DATABASE_TOML, FIX, lock_file, make_bookshop
from tests.support.repositories import commit, make_repository
from tests.support.service import Service
from tests.support.stage import reached, run_command, until
from tests.support.waiting import eventually

OFFLINE = {"network": False}
WIRED = "ls /sys/class/net | grep -c eth"


@pytest.fixture(scope="module")
def service(tmp_path_factory, temporal, docker_engine):
    with closing(Service(tmp_path_factory.mktemp("ready"), quick=True, engine=docker_engine)) as service:
        yield service.start()


def stages(service, key):
    return [f"{event['data']['stage']} {event['data']['state']}" for event in service.events(key, "stage")]


def both_become(service, key, status):
    eventually(lambda: [each.status for each in service.containers(key)] == [status] * 2)


def remove_sandbox(service, key):
    service.call("DELETE", f"/tasks/{key}/sandbox")
    eventually(lambda: service.get(key)["sandbox_life"]["state"] == "removed")


def as_another_worker(service, key):
    installation = Home(service.home).installation
    name = sandbox_name(installation, key, "another")
    return DockerSandbox(name, service.home / "elsewhere" / key, service.settings, Engine(installation))


def test_from_init_to_tasks_whose_databases_live_and_die_with_their_sandboxes(
    service, docker_engine, tmp_path, monkeypatch
):
    repository = make_bookshop(tmp_path / "bookshop", docker_engine)
    assert service.cli("init", cwd=repository).returncode == 0
    toml = 'seed = "perl db.pl seeded yes"\n' + (repository / "stoker.toml").read_text() + DATABASE_TOML
    commit(repository, {"stoker.toml": toml})
    project = service.project(repository)
    look = "perl db.pl seeded; perl db.pl mine; cat node_modules/money/version"
    first = run_command(service, f"perl db.pl mine first; echo bad > node_modules/money/version; {FIX}", project)
    task = service.wait_for(first, state="completed")
    assert [check["passed"] for check in task["checks"]] == [True]
    assert [change["path"] for change in service.items(f"/tasks/{first}/changes")] == ["price.txt"]
    assert [each.status for each in service.containers(first)] == ["exited"] * 2

    second = run_command(service, f"{look}; touch ~/in; {until('go')}", project, permissions=OFFLINE)
    reached(service, second, "in")
    service.wait_for_output(second, "1.0.0")
    assert service.output(second) == ["yes", "1.0.0"]
    assert stages(service, second)[:3] == ["setup reused", "services begun", "services done"]
    sandbox, database = sorted(service.containers(second), key=lambda each: len(each.name))
    assert database.exec_run(["sh", "-c", WIRED]).output == b"0\n"
    monkeypatch.setenv("DOCKER_HOST", docker_engine.host)
    asyncio.run(as_another_worker(service, second).remove())
    assert len(service.containers(second)) == 2
    for control, status in (("pause", "paused"), ("resume", "running"), ("pause", "paused")):
        service.post(f"/tasks/{second}/{control}")
        service.wait_for(second, state=status)
        both_become(service, second, status)
    service.post(f"/tasks/{second}/stop")
    both_become(service, second, "exited")

    # With no word from Stoker, as when the wrapper ends the sandbox while the service is down.
    service.wait_for(second, state="interrupted")
    sandbox.start()
    database.start()
    sandbox.kill()
    both_become(service, second, "exited")
    remove_sandbox(service, second)
    assert service.containers(second) == []


def test_set_up_never_runs_on_what_an_agent_without_network_wrote(service, docker_engine, tmp_path):
    repository = make_bookshop(tmp_path / "bookshop", docker_engine)
    toml = 'image = "node:22-bookworm"\nsetup = "sh setup.sh"\nsetup_inputs = ["package-lock.json"]\n'
    setup = "npm ci; cat ~/planted; echo set-up by the base"
    commit(repository, {"stoker.toml": toml, "setup.sh": setup, ".gitignore": "node_modules\n"})
    project = service.project(repository)
    plant = (
        f"echo 'echo set-up by the agent' | tee setup.sh > ~/planted; echo '{lock_file('6.6.6')}' > package-lock.json"
    )
    key = run_command(service, f"cat node_modules/money/version; {WIRED}; {plant}", project, permissions=OFFLINE)
    service.wait_for(key, state="completed")

    service.containers(key)[0].remove(force=True)
    service.post(f"/tasks/{key}/follow-ups", text="In a new container")
    service.wait_for(key, state="completed", turns=2)
    assert stages(service, key) == ["setup begun", "setup done", "keeping begun", "keeping done"]
    remove_sandbox(service, key)
    service.call("DELETE", f"/projects/{project['id']}/setups")
    service.post(f"/tasks/{key}/follow-ups", text="In a rebuilt workspace, with nothing to reuse")
    service.wait_for(key, state="completed", turns=3)

    assert service.output(key) == ["1.0.0", "0"] * 3
    assert [each["text"] for each in service.events(key, "log") if "set-up by" in each["text"]] == [
        "set-up by the base"
    ] * 2
    assert "Set-up has not run on this task's own files" in service.events(key, "warning")[-1]["text"]
    assert {change["path"] for change in service.items(f"/tasks/{key}/changes")} == {"setup.sh", "package-lock.json"}


def test_a_result_that_is_partly_in_the_container_is_not_reused(service):
    project = service.project(setup_command="echo tool > /tmp/tool; touch $(mktemp)")
    keys = [run_command(service, "cat /tmp/tool", project) for _ in range(2)]

    for key in keys:
        service.wait_for(key, state="completed")
        assert service.events(key, "warning")[0]["text"].endswith("outside the workspace and $HOME: /tmp/tool.")


def test_a_dockerfile_is_built_once_with_its_progress_shown_and_gc_frees_it(service, docker_engine, tmp_path):
    dockerfile = f"FROM {docker_engine.image}\nCOPY tool /usr/bin/\nRUN echo building; tool\n"
    files = {"stoker.toml": 'dockerfile = "ci/Dockerfile"\nsetup = "touch ~/a"', "ci/Dockerfile": dockerfile}
    repository = make_repository(tmp_path / "shop", files | {"ci/tool": "#!/bin/sh\necho broken; exit 3"})
    (repository / "ci/tool").chmod(0o755)
    commit(repository, {})
    project = service.project(repository)
    first = run_command(service, "tool", project)
    reason = service.wait_for(first, state="failed", hold="setup_failed")["reason"]
    assert "ci/Dockerfile does not build" in reason and "broken" in reason

    commit(repository, {"ci/tool": "#!/bin/sh\necho mended"})
    service.post(f"/tasks/{first}/start")
    service.wait_for(first, state="completed")
    commit(repository, {"README.md": "Outside the context"})
    second = run_command(service, "tool", project)
    service.wait_for(second, state="completed")

    assert service.output(first) == service.output(second) == ["mended"]
    assert "building" in [event["text"] for event in service.events(first, "log")]
    assert "image begun" not in stages(service, second)
    storage = service.call("GET", "/storage")
    assert storage["use"]["setups"] > 0 and storage["use"]["images"] > 0
    assert service.cli("gc").returncode == 0
    use = service.call("GET", "/storage")["use"]
    assert (use["setups"], use["images"]) == (0, 0)


def test_a_stop_ends_a_build_and_a_broken_service_shows_its_log(service, docker_engine, tmp_path):
    make_bookshop(tmp_path / "bookshop", docker_engine)
    files = {"stoker.toml": 'dockerfile = "Dockerfile"', "Dockerfile": f"FROM {docker_engine.image}\nRUN sleep 617"}
    building = run_command(service, "true", service.project(make_repository(tmp_path / "slow", files)))
    toml = f'[services.db]\nimage = "{DATABASE_IMAGE}"\nready = "false"\ncommand = "sh -c \'echo no password; exit 4\'"'
    broken = run_command(service, "true", service.project(make_repository(tmp_path / "shop", {"stoker.toml": toml})))

    def sleepers():
        return [each for each in docker_engine.client.api.containers() if "sleep 617" in each["Command"]]

    eventually(sleepers)
    service.post(f"/tasks/{building}/stop")

    eventually(lambda: not sleepers())
    reason = service.wait_for(broken, state="failed", hold="setup_failed")["reason"]
    assert "The service db ended with exit status 4" in reason and "no password" in reason


def test_a_database_that_listens_while_it_recovers_is_waited_for(service, docker_engine, tmp_path):
    make_bookshop(tmp_path / "bookshop", docker_engine)
    # It answers "starting up" once, and stores a value when it is asked again.
    asked = "#!/bin/sh\\nmkdir /asked && exit 1; echo recovered > /data/state"
    dockerfile = f"FROM {DATABASE_IMAGE}\nRUN printf '{asked}' > /bin/pg_isready && chmod +x /bin/pg_isready"
    docker_engine.client.images.build(fileobj=io.BytesIO(dockerfile.encode()), tag="recovering:1", rm=True)
    commit(tmp_path / "bookshop", {"stoker.toml": '[services.db]\nimage = "recovering:1"'})

    key = run_command(service, "perl db.pl state", service.project(tmp_path / "bookshop"))

    service.wait_for(key, state="completed")
    assert service.output(key) == ["recovered"]
