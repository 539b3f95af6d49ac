"""What the providers that call a model's API have in common."""

import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from hashlib import sha256
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TypeVar

import httpx2
from pydantic_core import to_json

from activities.agents import api_errors
from activities.agents.accounts import account_and_key
from activities.agents.conversation import Render
from activities.agents.model import Json, Offer, Reply, Request, Trouble
from activities.live_turn import LiveTurn
from domain.accounts import AccountNews
from domain.errors import SetupFailed
from domain.outcomes import Ending, Outcome

T = TypeVar("T")

TIMEOUT = httpx2.Timeout(600, connect=15)
# Built on import, which is off the event loop. Every account shares it, so it keeps no cookie and follows no redirect.
CONNECTIONS = httpx2.AsyncClient(
    limits=httpx2.Limits(max_connections=None, max_keepalive_connections=100, keepalive_expiry=300),
    cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
)


class ApiModel(ABC):
    default_model: str
    default_url: str
    # What the SDK raises when a connection fails.
    connection_error: type[Exception]

    def __init__(self, turn: LiveTurn) -> None:
        account, self.key = account_and_key(turn)
        self.turn = turn
        self.model = turn.brief.turn.model or self.default_model
        self.name: str | None = self.model
        self.url = account.base_url or self.default_url
        if not self.key.isascii():
            raise SetupFailed("The account's key has a character that is not ASCII. Store it again: `stoker login`.")
        self._secret_id = account.secret_id

    @abstractmethod
    async def stream(self, request: Request, reply: Reply) -> None: ...

    async def answer(self, request: Request, reply: Reply) -> None:
        try:
            await self.stream(request, reply)
        except (self.connection_error, httpx2.TransportError) as error:
            if reply.stop is None:
                cause = f"The connection to {self.url} failed: {error.__cause__ or error!r}"
                raise Trouble(Outcome(Ending.OVERLOADED, cause)) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = f"{self.url} sent a reply that Stoker cannot read ({error!r}). Check the account's base URL."
            raise Trouble(Outcome(Ending.FAILED, cause)) from error
        if reply.stop is None:
            raise Trouble(Outcome(Ending.OVERLOADED, f"The reply from {self.url} broke off before its end."))

    def body(self, request: Request, reply: Reply, fields: Json, name: str, render: Render, *first: Json) -> bytes:
        """The fields, and the conversation under `name`. An SDK would walk every message, on the event loop."""
        # Reasoning is signed for one organisation, one model and all that came before it.
        bound_to = (self._secret_id, self.url, self.model, name, request.system, fields.get("tools"))
        reply.origin = sha256(to_json(bound_to)).hexdigest()[:16]
        messages = b",".join((*map(to_json, first), *request.conversation.encoded(reply.origin, render)))
        given = {field: value for field, value in fields.items() if value not in (None, [])}
        given |= {"model": self.model, "stream": True}
        return b'%b,"%b":[%b]}' % (to_json(given)[:-1], name.encode(), messages)

    async def connect(self, post: Callable[[], Awaitable[T]]) -> T:
        """A kept connection may have been closed at its other end. All other waiting is left to the task."""
        try:
            return await post()
        except self.connection_error as error:
            if isinstance(error.__cause__, httpx2.TimeoutException):
                raise
            return await post()

    def accept(self, response: httpx2.Response) -> None:
        self.note_limits(response.headers)
        if "text/html" in (kind := response.headers.get("content-type", "")) or "application/json" in kind:
            cause = f"{self.url} answered with {kind} instead of a stream. Check the account's base URL."
            raise Trouble(Outcome(Ending.FAILED, cause))

    def refusal(self, response: httpx2.Response, body: object) -> Trouble:
        self.note_limits(response.headers)
        return api_errors.trouble(body, response.status_code, response.headers)

    def note_limits(self, headers: Mapping[str, str]) -> None:
        if windows := tuple(api_errors.windows(headers)):
            self.turn.progress.account = AccountNews(windows)

    def hear(self) -> None:
        self.turn.heard_at = time.monotonic()


def described(tools: Mapping[str, Offer], schema_field: str) -> list[Json]:
    return [{"name": name, "description": tool.description, schema_field: tool.schema} for name, tool in tools.items()]
