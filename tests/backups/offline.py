"""For work on a home without its service."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

from store.database import Database
from store.home import Home

PASSPHRASE = "a made-up passphrase"
# A progress bar that shows nothing.
UNSEEN = SimpleNamespace(begin=lambda *_: None, advance=lambda _: None)


def write(settings, operation):
    async def run():
        with closing(Database(settings, Home(settings.home))) as database:
            return await database.write(operation)

    return asyncio.run(run())
