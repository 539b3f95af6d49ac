"""How soon autopilot starts a task, on a large board."""

import time
from collections.abc import Iterator

from bench.board import service_with_tasks
from bench.figures import Figure
from bench.rig import PRINT_CLOCK, Rig


def autopilot(rig: Rig) -> Iterator[Figure]:
    """From sending `POST /tasks`, with no assignee and no start, to the clock of the `command` agent that autopilot
    gives it to, on the host. The project holds 100,000 finished tasks, seeded as for `board`."""
    count = rig.scaled(100_000)
    service = service_with_tasks(rig, count)
    [project], [agent] = service.items("/projects"), service.items("/agents")
    service.call("PATCH", f"/agents/{agent['id']}", json={"command": PRINT_CLOCK})
    service.call("PATCH", f"/projects/{project['id']}", json={"settings": {"autopilot": True}})
    http = rig.connect(service)
    events = rig.subscribe(service, f"/projects/{project['id']}/events")

    def measure() -> float:
        began = time.time()
        key = http.post("/tasks", project_id=project["id"], title="Do the work")["key"]
        while (line := events.next("output")).task != key:
            pass
        events.next("report")
        return float(line.text) - began

    yield Figure.latency(f"Autopilot: new task to the agent's clock, of {count:,}", rig.sample(measure), at_most=100)
