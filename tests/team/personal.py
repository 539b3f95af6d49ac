"""What no route can do yet, done through the store of a service's home."""

import asyncio


def in_store(service, operation):
    async def write():
        with service.open_database() as database:
            return await database.write(operation)

    return asyncio.run(write())
