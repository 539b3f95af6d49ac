"""Blocking work in a thread, with child processes that die when the awaiting task is cancelled.

Children are started from threads because there `subprocess` uses vfork, while uvloop would fork the whole service.
"""

import asyncio
import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import TypeVar

from domain.errors import Unavailable

T = TypeVar("T")

# Threads start on demand. There is room for many, so that tasks waiting on a slow remote hold up no other.
_threads = ThreadPoolExecutor(max_workers=1024, thread_name_prefix="workspace")


@dataclass
class _Job:
    cancelled: bool = False
    child: subprocess.Popen[bytes] | None = None


_job: ContextVar[_Job] = ContextVar("job")


async def in_thread(work: Callable[[], T]) -> T:
    """Run `work`. If cancelled, return only once it has stopped touching files."""
    job = _Job()
    context = copy_context()
    context.run(_job.set, job)
    result = asyncio.wrap_future(_threads.submit(context.run, work))
    try:
        return await asyncio.shield(result)
    except asyncio.CancelledError:
        job.cancelled = True
        if child := job.child:
            kill(child)
        await asyncio.gather(result, return_exceptions=True)
        raise
    except OSError as error:
        raise Unavailable(
            f"The task's files could not be read or written ({error}). Check the disk's free space and permissions."
        ) from error


def stop_if_cancelled() -> None:
    if _job.get().cancelled:
        raise asyncio.CancelledError


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Once this has begun, a cancellation waits for its end."""
    stop_if_cancelled()
    outer = _job.set(_Job())
    try:
        yield
    finally:
        _job.reset(outer)


@contextmanager
def supervised(child: subprocess.Popen[bytes]) -> Iterator[None]:
    job = _job.get()
    with child:
        job.child = child
        try:
            stop_if_cancelled()
            yield
            stop_if_cancelled()
        finally:
            job.child = None
            kill(child)


def kill(child: subprocess.Popen[bytes]) -> None:
    """End a child that leads its own process group, together with whatever it started."""
    if child.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
