"""A request's trace, from the API's process to the worker's."""

import asyncio
import secrets
import subprocess
import sys
from contextlib import closing

import pytest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer

from cli.service.traces import exporting_traces
from domain.errors import Invalid
from store import tracing
from tests.operations.otlp_receiver import OtlpReceiver
from tests.support.waiting import eventually
from worker.trace_relay import TraceRelay
from worker.worker import WORKFLOWS

PRIVATE = "private-text"


def in_trace(trace):
    return {"traceparent": f"00-{trace}-{'1' * 16}-01", "baggage": f"note={PRIVATE}"}


def post_in_new_trace(service, path, **body):
    trace = secrets.token_hex(16)
    return trace, service.call("POST", path, json=body, headers=in_trace(trace))


def turn_in(receiver, trace):
    """The lineage of the trace's one turn."""

    def whole():
        lineages = [receiver.lineage(turn) for turn in receiver.named("turn", trace)]
        return lineages if lineages and lineages[0][0].startswith("POST") else None

    (lineage,) = eventually(whole, describe=lambda: str([span.name for span in receiver.spans if span.trace == trace]))
    return lineage


async def history_of(service, key):
    client = await Client.connect(service.temporal_address)
    return await client.get_workflow_handle(f"task/{key}").fetch_history()


def test_each_request_has_one_trace_down_to_its_turn_with_no_text_in_it(make_service, tmp_path):
    with closing(OtlpReceiver()) as receiver:
        service, gate = make_service(), tmp_path / "gate"
        service.environment |= {
            "OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url,
            "OTEL_BSP_SCHEDULE_DELAY": "50",
            "OTEL_SERVICE_NAME": "orchestrator",
        }
        service.start("api", "worker")
        project = service.project(name=PRIVATE)
        service.call("PUT", f"/projects/{project['id']}/secrets/PRIVATE_TEXT", json={"value": f"{PRIVATE}-secret"})
        agent = service.agent(project, f"cat; until [ -e {gate} ]; do sleep 0.05; done", name=PRIVATE)
        task = {"project_id": project["id"], "agent_id": agent["id"], "title": PRIVATE, "start": True}
        first, made = post_in_new_trace(service, "/tasks", **task)
        service.wait_for(made["key"], state="running")
        in_line, waiting = post_in_new_trace(service, "/tasks", **task)
        eventually(lambda: receiver.named("activity advance", in_line))
        gate.touch()

        start = ["POST /api/v1/tasks", "start task", "workflow task", "activity advance", "turn"]
        # A sweep may send the start too, and whichever comes second goes as a signal.
        either = (start, [start[0], "signal start", *start[2:]])
        assert turn_in(receiver, first) in either
        # The first task's workflow woke it, and it is still in the trace of its own request.
        assert turn_in(receiver, in_line) in either
        assert receiver.named("turn", in_line)[0].attributes["stoker.task"] == waiting["key"]
        service.wait_for(made["key"], state="completed")

        later, _ = post_in_new_trace(service, f"/tasks/{made['key']}/follow-ups", text=PRIVATE)
        signalled = ["POST /api/v1/tasks/{key}/follow-ups", "signal queue_changed", *start[2:]]
        # The worker usually opens this turn before the workflow has heard of it.
        assert turn_in(receiver, later) in ([signalled[0], "turn"], signalled)
        eventually(lambda: signalled[:-1] in map(receiver.lineage, receiver.named("activity advance", later)))
        service.wait_for(made["key"], state="completed")
        scheduled, path = secrets.token_hex(16), f"/tasks/{waiting['key']}/follow-ups"
        service.call_for_soon("POST", path, "send_at", in_trace(scheduled), text=PRIVATE)
        eventually(lambda: receiver.named("turn", scheduled))
        service.items("/tasks", q=PRIVATE)
        service.http.get(f"/{PRIVATE}")
        history = asyncio.run(history_of(service, made["key"]))
        service.stop()

    (turn,) = receiver.named("turn", first)
    assert {span.name for span in receiver.spans if span.parent == turn.id} == {"agent", "checks", "checkpoint"}
    assert receiver.lineage(*receiver.named("prepare", first))[-3:] == ["turn", "agent", "prepare"]
    assert receiver.named("activity run_turn", first)
    assert (turn.attributes["stoker.ending"], turn.resource["service.name"]) == ("completed", "orchestrator")
    sent = b"".join(receiver.bodies).lower()
    assert [text for text in (PRIVATE, "private_text", service.token.lower()) if text.encode() in sent] == []
    for interceptors in ([], [TraceRelay()]):
        replayer = Replayer(workflows=WORKFLOWS, data_converter=pydantic_data_converter, interceptors=interceptors)
        assert asyncio.run(replayer.replay_workflow(history)).replay_failure is None


def test_a_signal_that_a_crash_has_lost_is_sent_later_in_the_same_trace(make_service):
    with closing(OtlpReceiver()) as receiver:
        service = make_service()
        service.environment |= {"OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url, "OTEL_BSP_SCHEDULE_DELAY": "50"}
        project = service.start().project()
        key = service.task(project, service.agent(project, "true"), start=False)["key"]
        service.temporal_process.suspend()
        trace, _ = post_in_new_trace(service, f"/tasks/{key}/start")
        service.restart(temporal=True)

        assert eventually(lambda: receiver.named("turn", trace))


def test_the_service_imports_neither_exporter_until_it_is_wanted():
    code = "import sys, cli.service.running; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()

    assert "cli.service.traces" in modules
    assert [name for name in modules if name.startswith(("opentelemetry.sdk", "prometheus_client"))] == []


@pytest.mark.parametrize("switch", [{"OTEL_SDK_DISABLED": "true"}, {"OTEL_TRACES_EXPORTER": "none"}])
def test_the_standard_switches_turn_traces_off(monkeypatch, switch):
    for name, value in ({"OTEL_EXPORTER_OTLP_ENDPOINT": "not an address"} | switch).items():
        monkeypatch.setenv(name, value)

    with exporting_traces("installation"):
        assert tracing.recorder is None


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OTEL_TRACES_EXPORTER", "zipkin"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "collector:4318"),
    ],
)
def test_a_variable_that_cannot_be_honoured_is_named(monkeypatch, name, value):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "otlp")
    monkeypatch.setenv(name, value)

    with pytest.raises(Invalid, match=f"^{name}: "), exporting_traces("installation"):
        pass
