"""The first moments of a start: whatever can fail fast, and whatever should run during the slow imports."""

import errno
import gc
import resource
import socket
import sys
from contextlib import ExitStack, suppress
from typing import Any

from pydantic import ValidationError
from pydantic_settings import SettingsError

from cli.presence import living, present
from domain.errors import Invalid, Unavailable
from store.home import Home
from store.settings import Settings
from worker.temporal_server import EmbeddedTemporal

_OPEN_FILES = 10_240
# By default a single transaction sets off several collections.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def serve(*, api: bool, worker: bool, **options: Any) -> None:
    """Options that are None fall back to the STOKER_* variables."""
    settings = read_settings(**options)
    with ExitStack() as stack:
        try:
            home = Home(settings.home)
        except OSError as error:
            raise Unavailable(
                f"Cannot use {settings.home} as the home: {error.strerror}. Mend that, or pass --home."
            ) from None
        listener = stack.enter_context(listen(settings)) if api or settings.worker_url else None
        stack.enter_context(present(home.root, url_of(listener) if listener else ""))
        embedded = None if settings.temporal_address else EmbeddedTemporal(settings)
        if embedded:
            stack.callback(embedded.stop)
            embedded.start()
        _tune_process()

        # Imports make only objects that last, so collecting among them is wasted, now and later.
        gc.disable()
        import uvloop

        from cli.service.running import run_service

        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        uvloop.run(run_service(settings, home, embedded, listener, worker=worker))


def read_settings(**options: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (f"STOKER_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise Invalid(" ".join(faults)) from None
    except SettingsError as error:
        raise Invalid(f'{error}. Write a list as JSON, such as ["stoker.example.com"].') from None


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Unavailable(_why_taken(settings)) from None
        raise Unavailable(f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}.") from None


def _why_taken(settings: Settings) -> str:
    if url := next((each.url for each in living(settings.home) if each.url.endswith(f":{settings.port}")), None):
        return f"Stoker is already running on {settings.home}, at {url}. To start it anew, run `stoker down` first."
    return f"Port {settings.port} is taken, perhaps by another home's Stoker. Choose another with --port."


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _tune_process() -> None:
    # Every stream is an open file, and the usual limit is 256 or 1,024.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))
    # The SQL threads give up the interpreter at every statement, and by default wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
