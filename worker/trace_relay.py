"""Carries a trace from a signal, through its workflow, to the activities that follow.

The SDK's own interceptor keeps a workflow in the trace that started it. A task's lives for weeks, and serves many
requests, so here it acts in the trace of the latest signal that brought one. Only headers change, which a replay
does not compare.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NoReturn

from temporalio import activity, client, worker, workflow
from temporalio.api.common.v1 import Payload
from temporalio.converter import PayloadConverter
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from domain.commands import Errand
from store import tracing

_HEADER = "traceparent"
# What comes after so long a rest, such as the removal of a sandbox, is no part of the request.
_LONGEST_TRACE = timedelta(days=1)
# These serve one task after another, so a signal with no trace ends the one that they were in.
_SHARED = (Errand.AUTOPILOT, Errand.REVIEW)

Headers = Mapping[str, Payload]


class TraceRelay(client.Interceptor, worker.Interceptor):
    def intercept_client(self, next: client.OutboundInterceptor) -> client.OutboundInterceptor:
        return _Signals(next)

    def intercept_activity(self, next: worker.ActivityInboundInterceptor) -> worker.ActivityInboundInterceptor:
        return _Activities(next)

    def workflow_interceptor_class(self, input: worker.WorkflowInterceptorClassInput) -> type["_Workflow"]:
        return _Workflow


class _Signals(client.OutboundInterceptor):
    async def start_workflow(self, input: client.StartWorkflowInput) -> client.WorkflowHandle[Any, Any]:
        if tracing.current.get() is None:
            return await super().start_workflow(input)
        name = f"signal {input.start_signal}" if input.start_signal else f"start {input.workflow}"
        with tracing.span(name, {"temporal.workflow.id": input.id}, "PRODUCER"):
            input.headers = _with(input.headers, tracing.current.get())
            return await super().start_workflow(input)


class _Workflow(worker.WorkflowInboundInterceptor):
    def init(self, outbound: worker.WorkflowOutboundInterceptor) -> None:
        self._trace: str | None = None
        super().init(_Commands(outbound, self))

    async def execute_workflow(self, input: worker.ExecuteWorkflowInput) -> Any:
        # Signals that came with the start have been handled already.
        if self._trace is None:
            self._enter(_trace_in(workflow.info().headers))
        return await super().execute_workflow(input)

    async def handle_signal(self, input: worker.HandleSignalInput) -> None:
        if _HEADER in input.headers or workflow.info().workflow_type in _SHARED:
            self._enter(_trace_in(input.headers))
        await super().handle_signal(input)

    def traced(self, headers: Headers) -> Headers:
        return _with(headers, self._trace) if self._trace and workflow.now() < self._until else headers

    def _enter(self, trace: str | None) -> None:
        self._trace, self._until = trace, workflow.now() + _LONGEST_TRACE
        if trace and not workflow.unsafe.is_replaying():
            about = workflow.info()
            named: tracing.Attributes = {"temporal.workflow.id": about.workflow_id, "temporal.run.id": about.run_id}
            # A moment, not a stretch: an open span would not survive the workflow's move to another worker.
            with (
                workflow.unsafe.sandbox_unrestricted(),
                tracing.under(trace),
                tracing.span(f"workflow {about.workflow_type}", named, "CONSUMER"),
            ):
                self._trace = tracing.current.get()


class _Commands(worker.WorkflowOutboundInterceptor):
    def __init__(self, next: worker.WorkflowOutboundInterceptor, of: _Workflow) -> None:
        super().__init__(next)
        self._traced = of.traced

    def start_activity(self, input: worker.StartActivityInput) -> workflow.ActivityHandle[Any]:
        input.headers = self._traced(input.headers)
        return super().start_activity(input)

    def start_local_activity(self, input: worker.StartLocalActivityInput) -> workflow.ActivityHandle[Any]:
        input.headers = self._traced(input.headers)
        return super().start_local_activity(input)

    def continue_as_new(self, input: worker.ContinueAsNewInput) -> NoReturn:
        input.headers = self._traced(input.headers)
        super().continue_as_new(input)


class _Activities(worker.ActivityInboundInterceptor):
    async def execute_activity(self, input: worker.ExecuteActivityInput) -> Any:
        about = activity.info()
        named: tracing.Attributes = {"temporal.workflow.id": about.workflow_id or "", "temporal.attempt": about.attempt}
        tracing.acting_task.set(getattr(input.args[0], "task_id", None) if input.args else None)
        with tracing.under(_trace_in(input.headers)), tracing.span(f"activity {about.activity_type}", named):
            try:
                return await super().execute_activity(input)
            except ApplicationError as error:
                if error.category is not ApplicationErrorCategory.BENIGN:
                    raise
                handing_over = error
        raise handing_over


def _trace_in(headers: Headers) -> str | None:
    return str(PayloadConverter.default.from_payload(headers[_HEADER])) if _HEADER in headers else None


def _with(headers: Headers, trace: str | None) -> Headers:
    return {**headers, _HEADER: PayloadConverter.default.to_payload(trace)}
