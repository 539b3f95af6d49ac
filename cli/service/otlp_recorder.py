"""Records spans with the OpenTelemetry SDK, which reads its own variables."""

import socket
from importlib.metadata import version
from typing import cast

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from store.tracing import Span

_W3C = TraceContextTextMapPropagator()


class OtlpRecorder:
    """The provider is not the global one. FastAPI and the model SDKs would record queries and errors' text there."""

    def __init__(self, installation: str) -> None:
        defaults = {
            "service.name": "stoker",
            "service.version": version("stoker"),
            "host.name": socket.gethostname(),
            "stoker.installation": installation,
        }
        resource = Resource.create(defaults).merge(OTELResourceDetector().detect())
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("stoker")

    def begin(self, span: Span, parent: str | None) -> tuple[str, object]:
        context = _W3C.extract({"traceparent": parent} if parent else {}, Context())
        begun = self._tracer.start_span(span.name, context, trace.SpanKind[span.kind], span.attributes)
        carrier: dict[str, str] = {}
        _W3C.inject(carrier, trace.set_span_in_context(begun, context))
        return carrier["traceparent"], begun

    def end(self, span: Span, begun: object) -> None:
        recorded = cast(trace.Span, begun)
        recorded.update_name(span.name)
        recorded.set_attributes(span.attributes)
        if span.error:
            recorded.set_attribute("error.type", span.error)
            recorded.set_status(trace.StatusCode.ERROR)
        recorded.end()

    def close(self) -> None:
        self._provider.shutdown()
