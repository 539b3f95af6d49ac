"""Bounds how long a process takes to end.

An orderly end waits for Temporal and the database, for ever if one is down. Leaving without it is a crash, which loses
nothing.
"""

import asyncio
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import structlog

from worker.temporal_server import EmbeddedTemporal

# Docker kills a container 10 s after it asks it to stop.
_SECONDS = 8

log = structlog.get_logger()


class Deadline:
    def __init__(self, embedded: EmbeddedTemporal | None) -> None:
        self._embedded = embedded
        self._failure: BaseException | None = None
        # A thread, since the event loop or the interpreter's own exit may be what is stuck.
        self._timer = threading.Timer(_SECONDS, self._leave)
        self._timer.daemon = True

    def start(self) -> None:
        if self._timer.ident is None:
            self._timer.start()

    @contextmanager
    def after_failure(self, parts: Sequence["asyncio.Task[None]"]) -> Iterator[None]:
        """A part's failure reaches the block as a cancellation."""
        try:
            yield
        except BaseException as error:
            failures = (part.exception() for part in parts if part.done() and not part.cancelled())
            self._failure = next(filter(None, failures), error)
            self.start()
            raise

    def _leave(self) -> None:
        try:
            if self._embedded:
                self._embedded.stop()
            cause = self._failure or "Temporal or the database does not answer. Nothing is lost."
            log.warning("ending without waiting any longer", cause=str(cause))
        finally:
            os._exit(1 if self._failure else 0)
