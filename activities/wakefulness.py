"""Keeps the machine from idle sleep while turns run. Closing the lid still puts it to sleep."""

import logging
import threading

# Long enough to bridge the gap between two turns.
_LINGER_SECONDS = 5


class Wakefulness:
    def __init__(self) -> None:
        self._stirred = threading.Event()
        self._holder: threading.Thread | None = None

    def stir(self) -> None:
        """Every running turn calls this each second."""
        self._stirred.set()
        if not (self._holder and self._holder.is_alive()):
            self._holder = threading.Thread(target=self._hold, name="keep-awake", daemon=True)
            self._holder.start()

    def _hold(self) -> None:
        from wakepy import keep

        # A server has no desktop to ask, and does not sleep.
        logging.getLogger("wakepy").setLevel(logging.ERROR)
        with keep.running(on_fail="pass"):
            while self._stirred.wait(_LINGER_SECONDS):
                self._stirred.clear()
