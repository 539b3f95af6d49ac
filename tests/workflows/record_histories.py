"""Records the histories that `test_replay.py` replays: `python -m tests.workflows.record_histories [NAME...]`.

Record again only for a new scenario or a release. An old history that fails shows a change that would strand the
workflows that are running.
"""

import json
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from tests.support.cluster import Cluster
from tests.support.environment import prefetch_temporal
from tests.support.postgres import PostgresServer
from tests.support.s3 import S3Server
from tests.support.service import Service
from tests.support.stage import run_command
from tests.support.temporal import Workflow
from tests.support.waiting import eventually

HISTORIES = Path(__file__).with_name("histories")


def plain_run(service, key):
    service.wait_for(key, state="completed")


def stop(service, key):
    service.post(f"/tasks/{key}/stop")


def operator_signals(service, key):
    for signal, state in (("pause", "paused"), ("resume", "running"), ("stop", "interrupted")):
        Workflow(service, key).call("signal", signal)
        service.wait_for(key, state=state)


def continue_as_new(service, key):
    for turns in range(1, 9):
        service.wait_for(key, state="completed", turns=turns)
        service.post(f"/tasks/{key}/follow-ups", text="Again")
    service.wait_for(key, state="completed", turns=9)


def delete(service, key):
    service.call("DELETE", f"/tasks/{key}")


def anonymous(value):
    """A worker's identity and its sticky queue are named after the host."""
    match value:
        case {"kind": "TASK_QUEUE_KIND_STICKY"}:
            return value | {"name": "sticky"}
        case dict():
            return {name: "worker" if name == "identity" else anonymous(item) for name, item in value.items()}
        case list():
            return list(map(anonymous, value))
    return value


def record(service, scenario):
    ends_by_itself = scenario in (plain_run, continue_as_new)
    key = run_command(service, "echo working" + ("" if ends_by_itself else "; sleep 600"), name=scenario.__name__)
    service.wait_for_output(key, "working")
    scenario(service, key)
    keep(service, key, scenario.__name__)


def record_moves(cluster):
    """One task's worker is lost in mid-turn, and another's while it is owed a stop."""
    api = cluster.start().api
    cluster.add_worker("one")
    keys = {name: run_command(api, "echo working; sleep 600") for name in ("moved_in_a_turn", "moved_while_stopping")}
    for key in keys.values():
        api.wait_for_output(key, "working")
    cluster.add_worker("two")
    cluster.turn_off("one")
    stop(api, keys["moved_while_stopping"])
    api.post(f"/workers/{cluster.wait_for_worker('one', state='silent')['id']}/forget")
    for name, key in keys.items():
        keep(api, key, name)


def keep(service, key, name):
    eventually(lambda: Workflow(service, key).status() == "COMPLETED", 120)
    for run, history in enumerate(Workflow(service, key).histories(), 1):
        events = ",\n".join(json.dumps(anonymous(event)) for event in history.to_json_dict()["events"])
        (HISTORIES / f"{name}-{run}.json").write_text(f'{{"events": [\n{events}\n]}}\n')


def main(names):
    """With no names, every scenario. The name of those on many machines is `moves`."""
    prefetch_temporal()
    settings = {"history_limit": 80, "sandbox_retention_seconds": 3}
    with tempfile.TemporaryDirectory() as root, closing(Service(Path(root), **settings)) as service:
        service.start()
        for scenario in (plain_run, stop, operator_signals, continue_as_new, delete):
            if not names or scenario.__name__ in names:
                record(service, scenario)
    if not names or "moves" in names:
        with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
            servers = [stack.enter_context(closing(kind())).start() for kind in (PostgresServer, S3Server)]
            cluster = Cluster(Path(root), *servers, lease_seconds=20, sandbox_retention_seconds=3)
            record_moves(stack.enter_context(closing(cluster)))


if __name__ == "__main__":
    main(sys.argv[1:])
