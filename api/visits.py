"""What the few routes that come before signing in are given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Request, Response

from api import cookies
from api.schemas.users import UserView, user_view
from domain.audit import Actor
from store import sessions
from store.database import Database, Tx

T = TypeVar("T")


@dataclass(frozen=True)
class Visit:
    request: Request
    response: Response

    @property
    def database(self) -> Database:
        database: Database = self.request.app.state.backend.database
        return database

    @property
    def address(self) -> str:
        return cookies.address_of(self.request)

    async def write(self, operation: Callable[[Tx], T]) -> T:
        def as_a_stranger(tx: Tx) -> T:
            tx.actor = Actor(None, None, self.address)
            return operation(tx)

        return await self.database.write(as_a_stranger)

    async def sign_in(self, begin: Callable[[Tx], sessions.Begun]) -> UserView:
        user, secret = await self.write(begin)
        cookies.keep_session(self.request, self.response, secret)
        return user_view(user)


async def _visit(request: Request, response: Response) -> Visit:
    return Visit(request, response)


Anyone = Annotated[Visit, Depends(_visit)]
