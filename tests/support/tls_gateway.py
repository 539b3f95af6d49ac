"""Mutual TLS in front of a server that has none, as a Temporal cluster's frontend has."""

import asyncio
import ssl
import threading
from contextlib import suppress

import trustme


class TlsGateway:
    """`settings` are those with which Stoker reaches the server through it."""

    def __init__(self, address, folder):
        self._behind = address.split(":")
        authority = trustme.CA()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.verify_mode = ssl.CERT_REQUIRED
        context.set_alpn_protocols(["h2"])
        authority.configure_trust(context)
        authority.issue_cert("temporal.example.com").configure_cert(context)
        client = authority.issue_cert("stoker.example.com")
        files = {"ca": authority.cert_pem, "cert": client.cert_chain_pems[0], "key": client.private_key_pem}
        for name, pem in files.items():
            pem.write_to_path(folder / f"{name}.pem")

        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._relay, "127.0.0.1", 0, ssl=context))
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.settings = {f"temporal_tls_{name}": folder / f"{name}.pem" for name in files} | {
            "temporal_address": f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}",
            "temporal_tls_server_name": "temporal.example.com",
        }

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)

    async def _relay(self, reader, writer):
        their_reader, their_writer = await asyncio.open_connection(*self._behind)
        await asyncio.gather(_copy(reader, their_writer), _copy(their_reader, writer))


async def _copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
    writer.close()
