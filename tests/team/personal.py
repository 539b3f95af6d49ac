"""What no route can do yet, done through the store of a service's home."""

import asyncio

from domain.access import Person
from store import people
from store.tables import User
from tests.support.client import Client


def in_store(service, operation):
    async def write():
        with service.open_database() as database:
            return await database.write(operation)

    return asyncio.run(write())


def colleague(service):
    """A client for a second user."""

    def add(tx):
        user = User(name="colleague", administrator=True, created_at=tx.now)
        tx.add(user)
        tx.flush()
        return people.issue_token(tx, Person(user.id, user.name, True), "test", None)[1]

    client = Client(service.url)
    client.http.headers["Authorization"] = f"Bearer {in_store(service, add)}"
    return client
