"""The connection to Temporal, embedded or not, and whether it is up."""

import asyncio
import threading
from contextlib import suppress

import structlog
from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.client import Client
from temporalio.contrib.pydantic import PydanticPayloadConverter
from temporalio.converter import CompositePayloadConverter, DataConverter
from temporalio.runtime import LoggingConfig, Runtime, TelemetryConfig, TelemetryFilter
from temporalio.service import GrpcCompression, RPCError, TLSConfig

from domain.errors import Invalid, Unavailable
from store import tracing
from store.settings import Settings
from worker.temporal_options import SEARCH_ATTRIBUTES
from worker.temporal_server import EmbeddedTemporal
from worker.trace_relay import TraceRelay

# So that a server which cannot start is not tried without pause.
_RESTART_SECONDS = 0.25
_HEALTH_SECONDS = 2

log = structlog.get_logger()


class _SharedConverter(CompositePayloadConverter):
    """Each workflow run gets a converter of its own, and Pydantic's would build every type's validator again."""

    _parts = tuple(PydanticPayloadConverter().converters.values())

    def __init__(self) -> None:
        super().__init__(*self._parts)


async def connect(settings: Settings, embedded: EmbeddedTemporal | None) -> Client:
    if embedded:
        await asyncio.to_thread(embedded.wait_ready)
    address = embedded.address if embedded else str(settings.temporal_address)
    # The SDK's core warns of every failed poll, which the outbox and the reconciler already report in words.
    runtime = Runtime(telemetry=TelemetryConfig(logging=LoggingConfig(filter=TelemetryFilter("ERROR", "ERROR"))))
    try:
        client = await Client.connect(
            address,
            namespace=settings.temporal_namespace,
            api_key=settings.temporal_api_key.get_secret_value()
            if settings.temporal_api_key and not embedded
            else None,
            tls=False if embedded else _tls(settings),
            runtime=runtime,
            interceptors=[TraceRelay()] if tracing.recorder else [],
            data_converter=DataConverter(payload_converter_class=_SharedConverter),
            grpc_compression=GrpcCompression.NONE,
        )
    except RuntimeError as error:
        raise Unavailable(
            f"Cannot connect to Temporal at {address}. Check that it runs, and the STOKER_TEMPORAL_ settings of its "
            f"address, TLS and API key. The cause: {error}"
        ) from None
    if not embedded:
        await _register_search_attributes(client)
    return client


def _tls(settings: Settings) -> TLSConfig | bool | None:
    """None leaves it to the SDK, which uses TLS with an API key."""
    files = (settings.temporal_tls_ca, settings.temporal_tls_cert, settings.temporal_tls_key)
    if settings.temporal_tls is False or not (any(files) or settings.temporal_tls_server_name):
        return settings.temporal_tls
    ca, cert, key = (file.read_bytes() if file else None for file in files)
    if bool(cert) != bool(key):
        raise Invalid("Set both of STOKER_TEMPORAL_TLS_CERT and STOKER_TEMPORAL_TLS_KEY, or neither.")
    return TLSConfig(ca, settings.temporal_tls_server_name, cert, key)


async def is_up(client: Client) -> bool:
    """Temporal retires each connection after five minutes, and the next call on it fails at once. So it asks twice."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_HEALTH_SECONDS):
            for _ in range(2):
                with suppress(RPCError):
                    return await client.service_client.check_health()
    return False


async def keep_running(embedded: EmbeddedTemporal) -> None:
    address = embedded.address
    while True:
        await _exit_of(embedded)
        await asyncio.sleep(_RESTART_SECONDS)
        if not embedded.running():
            log.warning("the Temporal server has died; starting it again")
            try:
                await asyncio.to_thread(embedded.start)
                await asyncio.to_thread(embedded.wait_ready)
            except Unavailable as error:
                log.error("the Temporal server does not start", cause=str(error))
                continue
        if embedded.address != address:
            raise Unavailable(f"Another program has taken Temporal's address, {address}. Start Stoker again.")


async def _exit_of(embedded: EmbeddedTemporal) -> None:
    loop, exited = asyncio.get_running_loop(), asyncio.Event()

    def watch() -> None:
        embedded.wait_for_exit()
        with suppress(RuntimeError):  # the service has ended first
            loop.call_soon_threadsafe(exited.set)

    # Not in the loop's executor, whose shutdown would wait for the server that is stopped only afterwards.
    threading.Thread(target=watch, name="temporal-watch", daemon=True).start()
    await exited.wait()


async def _register_search_attributes(client: Client) -> None:
    for name in SEARCH_ATTRIBUTES:
        request = AddSearchAttributesRequest(
            namespace=client.namespace, search_attributes={name: IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD}
        )
        # It may exist already, or the cluster's operators may keep this to themselves.
        with suppress(RPCError):
            await client.operator_service.add_search_attributes(request)
