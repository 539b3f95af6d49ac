"""Runs the API, the worker or both in one event loop, until a signal ends them."""

import asyncio
import random
import signal
import socket
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager, nullcontext, suppress
from typing import Any, cast

import uvicorn
from fastapi import FastAPI
from temporalio.client import Client

from activities.blobs import moving, tidying
from activities.sandbox.listener import agent_listener
from activities.workspace.workspaces import Workspaces
from api import mcp_routes
from api.app import PREFIX, create_app
from api.calls import Backend
from cli.service.boot import url_of
from cli.service.deadline import Deadline
from cli.service.logs import configure_logging
from cli.service.supervisor import keep_systemd_informed
from cli.service.traces import exporting_traces
from cli.terminal import visible
from domain.errors import Invalid, StokerError, Unavailable
from domain.workers import FIRST
from store import audit, meters, people, sessions, tending
from store.database import Database
from store.home import Home
from store.settings import Settings
from worker import temporal_client
from worker.lookout import Lookout
from worker.one_temporal import OneTemporal
from worker.outbox import Outbox
from worker.temporal_namespace import require_unshared
from worker.temporal_ports import CANDIDATES, is_free
from worker.temporal_server import EmbeddedTemporal
from worker.worker import run_worker

# Threads mostly wait, for git or for Docker.
_THREADS = 256


def _websocket_protocol(**arguments: Any) -> asyncio.Protocol:
    """Slow to import, and most starts never need it."""
    from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

    return WebSocketsSansIOProtocol(**arguments)


class HttpServer(uvicorn.Server):
    def __init__(self, app: FastAPI, proxies: Sequence[str] = ()) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                lifespan="off",
                ws=cast("type[asyncio.Protocol]", _websocket_protocol),
                timeout_graceful_shutdown=2,
                proxy_headers=bool(proxies),
                forwarded_allow_ips=list(proxies),
            )
        )

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The service handles signals itself."""
        yield


async def run_service(
    settings: Settings, home: Home, embedded: EmbeddedTemporal | None, listener: socket.socket | None, *, worker: bool
) -> None:
    configure_logging(settings)
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    ending, deadline = asyncio.Event(), Deadline(embedded)

    def end() -> None:
        deadline.start()
        ending.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, end)
    if settings.metrics_token:
        meters.start()
    with closing(Database(settings, home)) as database, exporting_traces(home.installation):
        if embedded and home.worker != FIRST:
            raise Invalid(
                "This home has joined another's installation, so they need one Temporal. Set "
                "STOKER_TEMPORAL_ADDRESS. If it replaces the first home, which is gone, delete its file `worker`."
            )
        if not await _joined_bucket(database, ending):
            return
        if listener:
            await database.write(people.ensure_administrator, home)
        client = await temporal_client.connect(settings, embedded)
        if not embedded:
            await require_unshared(client, home.installation)
        # A home with SQLite and the embedded server has no other Temporal to be mistaken about.
        one_temporal = OneTemporal(database, client) if settings.database_url or not embedded else None
        if one_temporal:
            await one_temporal.begin()
        try:
            async with _serving_agents(database) if worker else nullcontext(), asyncio.TaskGroup() as group:
                parts = [
                    group.create_task(Outbox(database, client).run()),
                    group.create_task(_until_outdated(database)),
                ]
                if one_temporal:
                    parts.append(group.create_task(one_temporal.keep()))
                if embedded:
                    parts.append(group.create_task(temporal_client.keep_running(embedded)))
                if database.bucket:
                    parts.append(group.create_task(tidying.keep_tidy(database, database.bucket)))
                if settings.many_machines:
                    parts.append(group.create_task(Lookout(database).run()))
                with deadline.after_failure(parts):
                    if worker:
                        started = asyncio.Event()
                        parts.append(group.create_task(run_worker(database, client, started)))
                        await started.wait()
                    parts.append(group.create_task(keep_systemd_informed()))
                    if listener:
                        await _serve_http(database, client, embedded, listener, ending)
                    else:
                        print(f"Stoker's worker is running on {home.root}", flush=True)
                        await ending.wait()
                    if worker:
                        await _say_who_works_on(database)
                for part in parts:
                    part.cancel()
        # Not `except*`, which early releases of Python 3.11 make wrap whatever it raises in a group again.
        except ExceptionGroup as failures:
            ours, others = failures.split(StokerError)
            if others or not ours:
                raise
            raise ours.exceptions[0] from None


async def _joined_bucket(database: Database, ending: asyncio.Event) -> bool:
    """A home's first upload may be long, and Ctrl-C ends it."""
    joining, ended = asyncio.create_task(moving.join_bucket(database)), asyncio.create_task(ending.wait())
    joining.add_done_callback(lambda _: ended.cancel())
    ended.add_done_callback(lambda _: joining.cancel())
    await asyncio.wait((joining, ended))
    if not joining.cancelled():
        joining.result()
    return not joining.cancelled()


async def _until_outdated(database: Database) -> None:
    """Left running, an old process would take requests and workflow tasks that it can no longer serve."""
    await database.outdated.wait()
    raise Unavailable("A newer Stoker has migrated the database. Upgrade Stoker here too. Agents work on meanwhile.")


@asynccontextmanager
async def _serving_agents(database: Database) -> AsyncIterator[None]:
    app = mcp_routes.app_for_agents(database, agent_listener)
    servers: dict[HttpServer, asyncio.Task[None]] = {}

    def serve(listener: socket.socket) -> None:
        server = HttpServer(app)
        servers[server] = asyncio.create_task(server.serve([listener]))

    agent_listener.open(database.home.root, lambda: next(filter(is_free, random.sample(CANDIDATES, 500))), serve)
    try:
        yield
    finally:
        for server in servers:
            server.should_exit = True
        await asyncio.gather(*servers.values())


async def _serve_http(
    database: Database,
    client: Client,
    embedded: EmbeddedTemporal | None,
    listener: socket.socket,
    ending: asyncio.Event,
) -> None:
    home = database.home
    ui = database.settings.temporal_ui_url or (embedded.ui_url if embedded else None)
    port = int(embedded.address.rpartition(":")[2]) if embedded else None
    backend = Backend(
        database, Workspaces(home.git, bucket=database.bucket), ui, port, lambda: temporal_client.is_up(client)
    )
    app = create_app(backend)
    mcp_routes.mount_for_people(app, database)
    url = url_of(listener)
    board = await _open_doors(database, url)
    server = HttpServer(app, database.settings.trusted_proxies)
    serving = asyncio.create_task(server.serve([listener]))
    token = "STOKER_ADMIN_TOKEN" if database.settings.admin_token else home.token
    home.url.write_text(f"{url}\n")
    print(
        f"Stoker is ready.\n  Board        {board}\n  API          {url}{PREFIX}\n  Token        {token}",
        flush=True,
    )
    if ui:
        print(f"  Temporal UI  {ui}", flush=True)
    try:
        await ending.wait()
    finally:
        server.should_exit = backend.closing = True
        database.doorbell.ring_all_here()
        await serving


async def _open_doors(database: Database, url: str) -> str:
    """Returns what to tell people about the board."""
    board = database.settings.public_url or url
    # A full disk must not keep the service from starting.
    with suppress(Unavailable):
        await database.write(audit.note_settings)
        if link := await database.write(sessions.first_link, sys.stdout.isatty()):
            return f"{board}{link}\n               The link signs you in, once. `stoker board` makes another."
    return board


async def _say_who_works_on(database: Database) -> None:
    working = await database.read(tending.working)
    if working:
        print("\nThese tasks' agents stay alive and finish their turn. Nothing that they do is lost:")
        for task in working:
            print(f"  {task.key}  {visible(task.title)}")
        print(f"To stop one, start Stoker again with `stoker up`, then run `stoker stop {working[0].key}`.", flush=True)
