"""Processes with homes of their own, which share only PostgreSQL and Temporal."""

import re
from contextlib import closing
from secrets import token_hex

from tests.support.inside import terminal
from tests.support.postgres import PostgresServer
from tests.support.tls_gateway import TlsGateway
from tests.support.waiting import eventually


def test_a_second_api_follows_a_task_through_a_crash_of_postgres(start_service, tmp_path):
    with closing(PostgresServer().start()) as postgres:
        shared = {"database_url": postgres.new_database(), "secret_key": token_hex(32), "admin_token": token_hex(20)}
        first = start_service(**shared)
        with closing(TlsGateway(first.temporal_address, tmp_path)) as gateway:
            second = start_service("api", **shared, **gateway.settings, temporal_api_key="made-up-key")
            assert second.installation == first.installation
            assert not {"secret.key", "token", "stoker.db"} & {path.name for path in second.home.iterdir()}

            project, go_on, printed = second.project(), tmp_path / "go-on", tmp_path / "printed"
            second.call("PUT", f"/projects/{project['id']}/secrets/WORD", json={"value": "made-up-secret"})
            script = f"echo ${{#WORD}}; until [ -e {go_on} ]; do sleep 0.05; done; seq 200; touch {printed}"
            key = second.task(project, second.agent(project, script))["key"]
            with second.stream(f"/tasks/{key}/events?type=output") as events:
                assert next(events).json()["text"] == "14"

            with terminal(first, key) as shell:
                assert shell.state()["state"] == "open"
                postgres.crash()
            eventually(lambda: "a terminal's changes wait" in first.log(), describe=first.log)
            refusal = second.http.get(f"/tasks/{key}")
            assert (refusal.status_code, "lost its connection" in refusal.json()["detail"]) == (503, True)
            go_on.touch()
            eventually(printed.exists)
            eventually(lambda: re.search("an activity waits .*lost its connection", first.log()), describe=first.log)
            postgres.start()

            second.wait_for(key, state="completed", turns=1)
            assert second.output(key) == ["14", *map(str, range(1, 201))]
            assert second.http.get("/projects/a%00b").status_code in (404, 422)
            assert second.http.get("/tasks/TA-99999999999").status_code == 404
            assert "Traceback" not in first.log() + second.log()
