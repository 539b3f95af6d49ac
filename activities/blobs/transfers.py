"""Transfers that go on side by side, and that end when their job is cancelled."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from activities.workspace.jobs import stop_if_cancelled

T = TypeVar("T")
R = TypeVar("R")

_AT_ONCE = 8


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> dict[T, R]:
    context, items = copy_context(), list(items)

    def one(item: T) -> R:
        stop_if_cancelled()
        return work(item)

    with ThreadPoolExecutor(_AT_ONCE, "transfer") as pool:
        return dict(zip(items, pool.map(lambda item: context.copy().run(one, item), items), strict=True))


def cancellable(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # The client may ask for the next chunk from a thread of its own.
    context = copy_context()
    return (context.run(stop_if_cancelled) or chunk for chunk in chunks)
