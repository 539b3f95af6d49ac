"""What it costs to hold many scheduled follow-ups."""

import asyncio
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import psutil
from temporalio.client import Client

from bench.figures import Figure
from bench.rig import PRINT_CLOCK, CpuMeter, Rig, Team, resident_mb
from tests.support.service import Service


def scheduled(rig: Rig) -> Iterator[Figure]:
    """100,000 follow-ups are scheduled over HTTP for 20 days ahead, and each gets its workflow. Idle CPU and memory are
    taken over a minute: with none, and with all. Then one more is scheduled two seconds ahead, and timed from when it
    is due to its agent's clock."""
    service = rig.service().start()
    team = Team(rig, service, PRINT_CLOCK, follow=False)
    keys = [team.start_task() for _ in range(10)]
    for key in keys:
        service.wait_for(key, state="completed")
    yield from _idle(rig, service, 0)
    count, began = rig.scaled(100_000), time.perf_counter()
    for number in range(count):
        last = team.http.post(f"/tasks/{keys[number % len(keys)]}/follow-ups", text="Later", send_at=_ahead(days=20))
    asyncio.run(_wait_for_workflows(service, last["id"], count))
    yield Figure("Follow-ups scheduled, with their workflows", count / (time.perf_counter() - began), "/s")
    yield from _idle(rig, service, count)

    def lateness() -> float:
        events = rig.subscribe(service, f"/tasks/{keys[0]}/events?cursor={service.get(keys[0])['last_seq']}")
        due = _ahead(seconds=2)
        team.http.post(f"/tasks/{keys[0]}/follow-ups", text="Now", send_at=due)
        return float(events.rest_of_turn("output")[0].text) - datetime.fromisoformat(due).timestamp()

    yield Figure.latency(f"Due to the agent's clock, among {count:,}", rig.sample(lateness))


def _idle(rig: Rig, service: Service, count: int) -> Iterator[Figure]:
    stoker, temporal = psutil.Process(service.processes["up"].pid), service.temporal_process
    time.sleep(rig.scaled(10))
    cpu = CpuMeter(stoker, temporal)
    time.sleep(rig.scaled(60))
    yield Figure(f"Idle CPU, all processes, {count:,} scheduled", cpu.percent_of_a_core(), "% core")
    yield Figure(f"Stoker's memory, {count:,} scheduled", resident_mb(stoker), "MB")
    yield Figure(f"Temporal's memory, {count:,} scheduled", resident_mb(temporal), "MB")


def _ahead(**span: float) -> str:
    return (datetime.now(UTC) + timedelta(**span)).isoformat()


async def _wait_for_workflows(service: Service, last_id: str, count: int) -> None:
    """Temporal starts them more slowly than the API accepts them. Counting is costly, so that comes last."""
    client = await Client.connect(service.temporal_address)
    async with asyncio.timeout(60 + count / 20):
        for query, wanted in ((f"WorkflowId = 'follow-up/{last_id}'", 1), ("WorkflowType = 'follow-up'", count)):
            while (await client.count_workflows(query)).count < wanted:
                await asyncio.sleep(2)
