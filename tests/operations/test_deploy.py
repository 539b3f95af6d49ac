"""deploy/, as far as its own tools can check it with no image and no cluster."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import kubernetes_validate
import pytest
import yaml

from store.settings import Settings
from tests.support.conda import fetch_program
from worker.temporal_options import DYNAMIC_CONFIG, SEARCH_ATTRIBUTES

DEPLOY = Path(__file__).parents[2] / "deploy"
OF_THE_CLIENT = {"STOKER_TOKEN"}
SECRET = {
    "STOKER_DATABASE_URL": "postgresql://stoker:made-up@db/stoker",
    "STOKER_SECRET_KEY": "0" * 64,
    "STOKER_ADMIN_TOKEN": "a" * 32,
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def settings_from(variables):
    in_image = dict(re.findall(r"(STOKER_\w+)=(\S+)", (DEPLOY / "Dockerfile").read_text()))
    with patch.dict(os.environ, in_image | variables, clear=True):
        return Settings()


def test_every_variable_is_a_setting():
    files = [file for file in DEPLOY.rglob("*") if file.is_file()]
    named = {name for file in files for name in re.findall(r"\bSTOKER_[A-Z_]+", file.read_text())}

    assert "STOKER_WORKER_URL" in named
    assert named - OF_THE_CLIENT <= {f"STOKER_{name.upper()}" for name in Settings.model_fields}


def test_compose_needs_its_secrets_and_gives_each_worker_an_engine_that_sees_its_files(tmp_path):
    folder = shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=shutil.ignore_patterns("*.env")) / "compose"
    config = [fetch_program("docker-compose", "5.5.1", "docker-compose"), "config", "--format=json"]
    assert "make-secrets.sh" in run(*config, cwd=folder).stderr
    run("sh", folder / "make-secrets.sh", check=True)
    first = (folder / ".env").read_text().split()
    run("sh", folder / "make-secrets.sh", check=True)
    assert (folder / ".env").read_text().split() == first
    assert (folder / ".env").stat().st_mode & 0o077 == 0

    services = json.loads(run(*config, cwd=folder, check=True).stdout)["services"]

    assert settings_from(services["api"]["environment"]).many_machines
    for number in (1, 2):
        worker, engine = services[f"worker-{number}"], services[f"engine-{number}"]
        settings = settings_from(worker["environment"])
        assert settings.worker_url == f"http://machine-{number}:{settings.port}"
        assert worker["network_mode"] == engine["network_mode"] == f"service:machine-{number}"
        shared = [volume["target"] for volume in worker["volumes"] if volume in engine["volumes"]]
        assert_shares_what_sandboxes_need(shared, settings, worker["environment"]["DOCKER_HOST"])
    published = {name: [port["host_ip"] for port in each.get("ports", ())] for name, each in services.items()}
    assert {name: hosts for name, hosts in published.items() if hosts} == {
        "api": ["127.0.0.1"],
        "temporal-ui": ["127.0.0.1"],
    }
    mounted = [volume for each in services.values() for volume in each.get("volumes", ())]
    assert all(Path(volume["source"]).exists() for volume in mounted if volume["type"] == "bind")


def test_composes_temporal_is_set_up_as_the_embedded_one_is():
    dynamic = yaml.safe_load((DEPLOY / "compose/temporal.yaml").read_text())

    assert dynamic == {name: [{"value": DYNAMIC_CONFIG[name]}] for name in dynamic}
    assert " ".join(SEARCH_ATTRIBUTES) in (DEPLOY / "compose/temporal-setup.sh").read_text()


def test_the_manifests_fit_their_schemas_and_each_other():
    kubectl = fetch_program("kubernetes-client", "1.34.3", "kubectl")
    rendered = list(yaml.safe_load_all(run(kubectl, "kustomize", DEPLOY / "kubernetes", check=True).stdout))
    for resource in rendered:
        kubernetes_validate.validate(resource, "1.29", strict=True)
    found = {(resource["kind"], resource["metadata"]["name"]): resource for resource in rendered}
    common = found["ConfigMap", "stoker"]["data"] | SECRET
    pod = found["StatefulSet", "stoker-worker"]["spec"]["template"]["spec"]
    (worker,), (engine,) = pod["containers"], pod["initContainers"]
    own = {each["name"]: each.get("value", "w-0").replace("$(STOKER_WORKER_NAME)", "w-0") for each in worker["env"]}

    settings = settings_from(common | own)

    assert settings.many_machines
    assert settings.worker_url == f"http://w-0.stoker-workers:{worker['ports'][0]['containerPort']}"
    assert found["Service", "stoker-workers"]["spec"]["clusterIP"] == "None"
    shared = [mount["mountPath"] for mount in worker["volumeMounts"] if mount in engine["volumeMounts"]]
    assert_shares_what_sandboxes_need(shared, settings, own["DOCKER_HOST"])
    assert all(("ConfigMap", each["configMap"]["name"]) in found for each in pod["volumes"] if "configMap" in each)


def assert_shares_what_sandboxes_need(shared, settings, engine_address):
    for path in (settings.home, settings.cache_dir, Path(engine_address.removeprefix("unix://"))):
        assert any(path.is_relative_to(Path(folder).resolve()) or path.is_relative_to(folder) for folder in shared)


def test_systemd_takes_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed.")
    unit = (DEPLOY / "systemd/stoker@.service").read_text().replace("/opt/stoker/bin", str(Path(sys.executable).parent))
    (tmp_path / "stoker@worker.service").write_text(unit)

    verdict = run("systemd-analyze", "verify", tmp_path / "stoker@worker.service")

    assert (verdict.returncode, [line for line in verdict.stderr.splitlines() if "stoker" in line]) == (0, [])
