"""Tells systemd that the service is ready, and then that its event loop still turns. See sd_notify(3)."""

import asyncio
import os
import socket
from contextlib import suppress


async def keep_systemd_informed() -> None:
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    patience = int(os.environ.get("WATCHDOG_USEC") or 0) / 1e6
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.setblocking(False)
        while True:
            with suppress(OSError):
                sender.sendto(b"READY=1\nWATCHDOG=1", "\0" + address[1:] if address.startswith("@") else address)
            if not patience:
                return
            await asyncio.sleep(patience / 4)
