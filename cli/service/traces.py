"""Sends spans to an OTLP receiver, if the standard variables name one."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from domain.errors import Invalid
from store import tracing

_PROTOCOL = "http/protobuf"


@contextmanager
def exporting_traces(installation: str) -> Iterator[None]:
    if not _are_wanted():
        yield
        return
    from cli.service.otlp_recorder import OtlpRecorder

    with closing(OtlpRecorder(installation)) as tracing.recorder:
        yield


def _are_wanted() -> bool:
    exporter = os.environ.get("OTEL_TRACES_EXPORTER", "").strip().lower()
    endpoint_name, endpoint = _otlp_variable("ENDPOINT")
    if os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true" or exporter == "none" or not (exporter or endpoint):
        return False
    if exporter not in ("", "otlp"):
        raise Invalid("OTEL_TRACES_EXPORTER: give otlp, or none to run without traces.")
    protocol_name, protocol = _otlp_variable("PROTOCOL")
    if protocol not in ("", _PROTOCOL):
        raise Invalid(
            f"{protocol_name}: Stoker sends traces as {_PROTOCOL}. Give that and the receiver's HTTP port, "
            "usually 4318, or set OTEL_TRACES_EXPORTER=none."
        )
    if endpoint and not endpoint.startswith(("http://", "https://")):
        raise Invalid(f"{endpoint_name}: give an address such as http://localhost:4318.")
    return True


def _otlp_variable(suffix: str) -> tuple[str, str]:
    name = f"OTEL_EXPORTER_OTLP_TRACES_{suffix}"
    name = name if os.environ.get(name) else f"OTEL_EXPORTER_OTLP_{suffix}"
    return name, os.environ.get(name, "").strip()
