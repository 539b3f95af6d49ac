"""Says when a folder's files change. Without inotify, followers look often instead."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

_NOTIFIED_SECONDS = 1.0
_UNNOTIFIED_SECONDS = 0.02


class Notifications:
    def __init__(self) -> None:
        self._bells: dict[int, set[asyncio.Event]] = {}
        self._inotify: Any = None
        if sys.platform == "linux":
            from asyncinotify import Inotify, Mask

            self._mask = Mask.MODIFY | Mask.CREATE
            # The user may have used up their inotify instances.
            with suppress(OSError):
                self._inotify = Inotify()
                self._listener = asyncio.create_task(self._listen())

    def close(self) -> None:
        if self._inotify:
            self._listener.cancel()
            self._listener.add_done_callback(lambda _: self._inotify.close())

    @contextmanager
    def watch(self, folder: Path, bell: asyncio.Event) -> Iterator[float]:
        """Ring the bell on each change. Gives the longest that its listener should sleep."""
        with ExitStack() as stack:
            patience = _UNNOTIFIED_SECONDS
            if self._inotify:
                with suppress(OSError):
                    watch = self._inotify.add_watch(folder, self._mask)
                    self._bells.setdefault(watch.wd, set()).add(bell)
                    stack.callback(self._forget, watch, bell)
                    patience = _NOTIFIED_SECONDS
            yield patience

    def _forget(self, watch: Any, bell: asyncio.Event) -> None:
        self._bells[watch.wd].remove(bell)
        if not self._bells[watch.wd]:
            del self._bells[watch.wd]
            # The kernel has dropped the watch already if the folder was deleted.
            with suppress(OSError, KeyError):
                self._inotify.rm_watch(watch)

    async def _listen(self) -> None:
        async for event in self._inotify:
            for bell in self._bells.get(event.watch.wd, ()) if event.watch else ():
                bell.set()
