import asyncio
import json
import socket

from activities.diagnosis import diagnose
from store.settings import Settings


def checks(service, code, **variables):
    done = service.cli("doctor", "--json", **variables)
    assert done.returncode == code, done.stdout + done.stderr
    return {check["name"]: check for check in json.loads(done.stdout)}


def test_with_the_service_down_it_names_each_lack_and_its_fix(make_service, tmp_path):
    service = make_service(temporal_binary=tmp_path / "absent")
    with socket.create_server(("127.0.0.1", service.port)):
        found = checks(service, 1, STOKER_URL="", PATH=str(tmp_path))

    for name in ("git", "docker", "port", "temporal"):
        assert (found[name]["verdict"], bool(found[name]["fix"])) == ("failed", True)
    assert found["service"]["fix"] == "stoker up"
    assert not service.home.exists()


def test_a_docker_service_is_checked_from_a_container_that_is_then_removed(docker_service):
    service = docker_service
    found = checks(service, 0)

    assert {name for name, check in found.items() if check["verdict"] != "ok"} - {"disk"} == {"account"}
    assert "cannot reach Temporal" in found["isolation"]["detail"]
    label = f"stoker.installation={service.installation}"
    assert service.engine.client.containers.list(all=True, filters={"label": label}) == []
    assert service.http.get("/doctor", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_a_temporal_port_that_a_sandbox_can_reach_is_a_failure(docker_engine, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", docker_engine.host)
    settings = Settings(home=tmp_path, cache_dir=tmp_path / "cache", default_image=docker_engine.image)
    with docker_engine.listen() as exposed:
        found = asyncio.run(diagnose(settings, "exposed", exposed.getsockname()[1]))

    assert (found[-1].name, found[-1].verdict) == ("isolation", "failed")
    assert "can reach Temporal" in found[-1].detail
