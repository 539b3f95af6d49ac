"""Reaches into a service's database, for what no route shows or does."""

import asyncio


def in_store(service, operation):
    async def write():
        with service.open_database() as database:
            return await database.write(operation)

    return asyncio.run(write())
