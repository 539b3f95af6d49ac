"""How the embedded Temporal server is configured: for one machine, and for losing nothing."""

import json
from pathlib import Path
from typing import NamedTuple

LOOPBACK = "127.0.0.1"
SEARCH_ATTRIBUTES = ("StokerProject", "StokerTask", "StokerAgent", "StokerState")
UNLIMITED = 1_000_000

ENVIRONMENT = {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}

DYNAMIC_CONFIG = {
    # Fewer hops between a decision and its worker.
    "system.enableActivityEagerExecution": True,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
    # By default no timer or retry fires, and no workflow id is used again, in less than a second.
    "history.timerProcessorMaxTimeShift": "20ms",
    "history.workflowIdReuseMinimalInterval": "0s",
    # Rate limits protect tenants from each other. Here there is one, and a refusal only adds a retry.
    "frontend.rps": UNLIMITED,
    "frontend.namespaceRPS": UNLIMITED,
    "frontend.namespaceRPS.visibility": UNLIMITED,
    "frontend.namespaceCount": UNLIMITED,
    "frontend.persistenceMaxQPS": UNLIMITED,
    "history.rps": UNLIMITED,
    "history.persistenceMaxQPS": UNLIMITED,
    "matching.rps": UNLIMITED,
    "matching.persistenceMaxQPS": UNLIMITED,
    # The server reads its own task queues 20 times a second at most, which adds up to 50 ms to each step of a burst.
    "history.transferProcessorMaxPollRPS": 1000,
    "history.timerProcessorMaxPollRPS": 1000,
    # After a crash, the server goes through those queues again from its last mark, by default minutes of work ago.
    "history.shardUpdateMinInterval": "1s",
    "history.transferProcessorUpdateAckInterval": "1s",
    "history.timerProcessorUpdateAckInterval": "1s",
    "history.visibilityProcessorUpdateAckInterval": "1s",
}


class Ports(NamedTuple):
    grpc: int
    ui: int
    http: int


def server_arguments(database: Path, ports: Ports, namespace: str) -> list[str]:
    return [
        "server",
        "start-dev",
        "--disable-config-file",
        "--disable-config-env",
        "--log-level=error",
        f"--ip={LOOPBACK}",
        f"--port={ports.grpc}",
        f"--ui-port={ports.ui}",
        f"--http-port={ports.http}",
        f"--namespace={namespace}",
        f"--db-filename={database}",
        "--sqlite-pragma=journal_mode=WAL",
        "--sqlite-pragma=synchronous=FULL",
        *(f"--search-attribute={name}=Keyword" for name in SEARCH_ATTRIBUTES),
        *(f"--dynamic-config-value={key}={json.dumps(value)}" for key, value in DYNAMIC_CONFIG.items()),
    ]
