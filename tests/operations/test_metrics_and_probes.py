"""What Prometheus, a probe and systemd are told."""

import asyncio
import re
import socket
import tempfile
from contextlib import closing
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from domain.outcomes import Usage
from store import spending
from store.tables import Task, Turn
from tests.support.postgres import PostgresServer
from tests.support.users import new_user
from tests.support.waiting import eventually

TOKEN = "made-up-metrics-token-0123456789abcdef"
POD = {"Host": "10.42.0.7:7865"}


def ask(service, path, token=None):
    headers = POD | ({"Authorization": f"Bearer {token}"} if token else {})
    return httpx2.get(service.url + path, headers=headers, trust_env=False, timeout=30)


def scrape(service, scope="all", token=TOKEN):
    """Each value under its name and its labels' values, in the order of the labels' names."""
    response = ask(service, f"/metrics?scope={scope}", token)
    assert response.status_code == 200, response.text
    samples = (sample for family in text_string_to_metric_families(response.text) for sample in family.samples)
    return {" ".join((sample.name, *dict(sorted(sample.labels.items())).values())): sample.value for sample in samples}


async def spend(service, **usage):
    def record(tx):
        spending.record(tx, tx.get_one(Task, 1), tx.get_one(Turn, (1, 0)), Usage(**usage), 0)

    with service.open_database() as database:
        await database.write(record)


def test_the_figures_follow_the_work_and_the_probes_an_outage(make_service, postgres):
    with (
        closing(PostgresServer()) as database,
        tempfile.TemporaryDirectory() as short,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
    ):
        systemd.bind(f"{short}/notify")
        systemd.settimeout(30)
        service = make_service(database_url=database.start().new_database(), metrics_token=TOKEN, max_turns=7)
        service.environment |= {"NOTIFY_SOCKET": f"{short}/notify", "WATCHDOG_USEC": "2000000"}
        service.start()
        assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1\nWATCHDOG=1"] * 2

        project = service.project()
        service.wait_for(service.task(project, service.agent(project))["key"], state="completed")
        asyncio.run(spend(service, output_tokens=42))
        sleeper = service.agent(project, "echo asleep; sleep 600")
        stopped = service.task(project, sleeper)["key"]
        service.wait_for_output(stopped, "asleep")
        service.post(f"/tasks/{stopped}/stop")
        service.wait_for(stopped, state="interrupted")
        service.wait_for_output(service.task(project, sleeper)["key"], "asleep")
        service.task(project, sleeper)
        service.http.request("PURGE", "/private-text")
        figures = eventually(lambda: (now := scrape(service))["stoker_line_tasks"] and now)

        expected = {
            **{f"stoker_tasks {state}": 1 for state in ("completed", "interrupted", "running", "queued")},
            "stoker_tasks failed": 0,
            "stoker_tasks_held stopped": 1,
            "stoker_turns_open": 1,
            "stoker_turns_capacity": 7,
            "stoker_workers ready": 1,
            "stoker_line_tasks": 1,
            "stoker_commands_unapplied": 0,
            "stoker_turns_ended_total completed demo": 1,
            "stoker_turns_ended_total halted command": 1,
            "stoker_turn_seconds_count demo": 1,
            "stoker_http_requests_total POST /api/v1/tasks 201": 4,
            "stoker_http_request_seconds_count POST /api/v1/tasks/{key}/stop": 1,
            "stoker_http_requests_total OTHER other 404": 1,
            "stoker_can_run_tasks": 1,
            "stoker_database_up": 1,
        }
        assert {name: figures[name] for name in expected} == expected
        positive = ("stoker_line_tasks_oldest_seconds", "stoker_database_write_seconds_count", "process_open_fds")
        assert all(figures[name] > 0 for name in positive)
        assert figures["stoker_tokens_used output"] == 42
        assert not scrape(service, "process").keys() & scrape(service, "installation").keys()
        rules = (Path(__file__).parents[2] / "deploy/prometheus/alerts.yml").read_text()
        assert set(re.findall(r"\b(?:stoker|process)_\w+", rules)) <= {name.split()[0] for name in figures}
        assert service.http.get("/tasks", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 401

        database.crash()
        probes = {path: ask(service, path).status_code for path in ("/livez", "/readyz", "/healthz")}
        assert probes == {"/livez": 200, "/readyz": 503, "/healthz": 503}
        figures = scrape(service)
        assert (figures["stoker_database_up"], figures["stoker_can_run_tasks"]) == (0, 0)
        assert "stoker_turns_open" not in figures


def test_a_scrape_needs_a_token_and_an_address_for_a_name_opens_nothing_else(shared_service):
    member = new_user(shared_service).token

    assert [ask(shared_service, "/metrics", token).status_code for token in (None, TOKEN, member)] == [401, 401, 403]
    assert scrape(shared_service, token=shared_service.token)["stoker_database_up"] == 1
    assert [ask(shared_service, path).status_code for path in ("/livez", "/readyz", "/healthz")] == [200] * 3
    assert ask(shared_service, "/api/v1/tasks", shared_service.token).status_code == 403
