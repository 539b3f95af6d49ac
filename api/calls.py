"""What every route is given: the caller, checked against the permission that the route declares, and the store."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar, cast

from fastapi import Depends, Header, Query, Request, Response, WebSocket
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic_core import to_json

from activities.workspace.workspaces import Workspaces
from api import admission, cookies
from domain.access import Permission, Person, as_person
from domain.audit import Actor
from domain.errors import Conflict, Forbidden, Invalid, NotFound, Unauthenticated
from domain.limits import MAX_PAGE
from store import access, people, receipts
from store.database import Database, Tx
from store.doorbell import rung
from store.rows import Page, Window

T = TypeVar("T")

# A token's expiry rings no bell, and a ring may be missed.
RECHECK_SECONDS = 15
_MAX_KEY_CHARS = 255
_bearer = HTTPBearer(auto_error=False, description="The first administrator's token is in the home's `token` file.")
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


@dataclass
class Backend:
    database: Database
    workspaces: Workspaces
    temporal_ui: str | None
    embedded_temporal_port: int | None
    can_run_tasks: Callable[[], Awaitable[bool]]
    closing: bool = False


class Answered(Exception):
    """The request repeats one that was already carried out."""

    def __init__(self, answer: str) -> None:
        self.answer = answer


@dataclass(frozen=True)
class Call:
    request: Request
    backend: Backend
    person: Person
    token: str
    # Raises unless the caller may use the route, as things stand in that transaction.
    admit: Callable[[Tx], Person]

    async def is_still_allowed(self) -> bool:
        try:
            return await self.read(self.admit) == self.person
        except (Unauthenticated, Forbidden):
            return False
        except NotFound:
            # The task has been deleted, which ends what there is to read of it.
            return True

    async def access_ended(self) -> None:
        """Returns once the caller may no longer use the route. A long-lived connection closes then."""
        with self.backend.database.doorbell.listen(access.TOPIC) as bell:
            while await self.is_still_allowed():
                await rung(bell, RECHECK_SECONDS)

    async def read(self, operation: Callable[[Tx], T]) -> T:
        return await self.backend.database.read(operation)

    async def write(self, operation: Callable[[Tx], T], content: bytes | None = None) -> T:
        """`operation` returns the answer. With an Idempotency-Key, that is stored in the same transaction."""
        if (repeatable := await self._key_and_request(content)) is None:
            return await self._write(operation)
        key, asked = repeatable

        def once(tx: Tx) -> T:
            if (answer := receipts.earlier_answer(tx, self.person.id, key, asked)) is not None:
                raise Answered(answer)
            result = operation(tx)
            receipts.keep_answer(tx, self.person.id, key, asked, to_json(result).decode())
            return result

        try:
            return await self._write(once)
        except Conflict as refusal:
            # A copy of the request may still be on its way, and must not act after its sender has heard no.
            answer = await self.backend.database.write(receipts.keep_refusal, self.person.id, key, asked, str(refusal))
            if answer is not None:
                raise Answered(answer) from None
            raise

    async def answer_if_repeated(self, content: bytes | None = None) -> None:
        """For a route that checks or prepares before it writes, and would refuse what it has already done."""
        if repeatable := await self._key_and_request(content):
            key, asked = repeatable
            if answer := await self.read(lambda tx: receipts.earlier_answer(tx, self.person.id, key, asked)):
                raise Answered(answer)

    async def _key_and_request(self, content: bytes | None) -> tuple[str, bytes] | None:
        key = self.request.headers.get("idempotency-key")
        if key is None or self.request.method != "POST":
            return None
        if not 0 < len(key) <= _MAX_KEY_CHARS:
            raise Invalid(f"Idempotency-Key: give 1 to {_MAX_KEY_CHARS} characters, such as a UUID.")
        url = self.request.url
        return key, f"{url.path}?{url.query}\n".encode() + (await self.request.body() if content is None else content)

    async def _write(self, operation: Callable[[Tx], T]) -> T:
        def audited(tx: Tx) -> T:
            tx.actor = Actor(self.person.id, self.person.name, cookies.address_of(self.request))
            with access.veiled_refusals(tx, self.person):
                return operation(tx)

        return await self.backend.database.write(audited)


@dataclass(frozen=True)
class Needs:
    # With none, any signed-in person may, and the route checks or filters for itself.
    permission: Permission | None

    async def __call__(self, request: Request, bearer: Bearer) -> Call:
        backend: Backend = request.app.state.backend
        token, admit = self._admission(request, bearer)
        return Call(request, backend, await backend.database.read(admit), token, admit)

    def _admission(self, request: Request, bearer: Bearer) -> tuple[str, Callable[[Tx], Person]]:
        token = bearer.credentials if bearer else cookies.session_in(request)

        def admit(tx: Tx) -> Person:
            person = as_person(people.authenticate(tx, token))
            person = person if bearer else replace(person, on_board=True)
            if self.permission:
                admission.admit(tx, person, self.permission, request.scope["route"].path, request.path_params)
            return person

        return token, admit


class NeedsOnSocket(Needs):
    """The guard has refused any Origin but the board's, and the cookie counts only beside one."""

    async def __call__(self, socket: WebSocket) -> Call:  # type: ignore[override]
        request = cast(Request, socket)
        return await super().__call__(request, await _bearer(request))


@dataclass(frozen=True)
class Reader:
    """In place of a `Call`, for a read whose speed matters: the caller is checked in that same transaction."""

    database: Database
    admit: Callable[[Tx], Person]

    async def read(self, operation: Callable[[Tx, Person], T]) -> T:
        return await self.database.read(lambda tx: operation(tx, self.admit(tx)))


class _NeedsAsItReads(Needs):
    async def __call__(self, request: Request, bearer: Bearer) -> Reader:  # type: ignore[override]
        return Reader(request.app.state.backend.database, self._admission(request, bearer)[1])


SignedInReader = Annotated[Reader, Depends(_NeedsAsItReads(None))]
SignedIn = Annotated[Call, Depends(Needs(None))]
MayView = Annotated[Call, Depends(Needs(Permission.VIEW))]
MayCreate = Annotated[Call, Depends(Needs(Permission.CREATE))]
MayChange = Annotated[Call, Depends(Needs(Permission.CHANGE))]
MayExecute = Annotated[Call, Depends(Needs(Permission.EXECUTE))]
MayApprove = Annotated[Call, Depends(Needs(Permission.APPROVE))]
MayDelete = Annotated[Call, Depends(Needs(Permission.DELETE))]
MayShare = Annotated[Call, Depends(Needs(Permission.SHARE))]
MayViewPage = Annotated[Call, Depends(Needs(Permission.VIEW_PAGE))]
MayAdminister = Annotated[Call, Depends(Needs(Permission.ADMINISTER))]


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
    cursor: Annotated[str | None, Query(description="The `next` of the page before.")] = None,
) -> Window:
    return Window(limit, cursor)


async def _expected_version(
    if_match: Annotated[str | None, Header(description="The ETag that was read: the quoted `version`.")] = None,
) -> int | None:
    if if_match is None or if_match == "*":
        return None
    tag = if_match.strip('"')
    # A tag that Stoker never gave matches no version.
    return int(tag) if tag.isascii() and tag.isdigit() and len(tag) < 19 else -1


Paging = Annotated[Window, Depends(_window)]
IfMatch = Annotated[int | None, Depends(_expected_version)]


def tagged(response: Response, view: T) -> T:
    versioned: Any = view
    response.headers["ETag"] = f'"{versioned.version}"'
    return view


def plain_page(page: Page[Any]) -> Response:
    """For the lists whose speed matters: their items are plain values, and are not validated again."""
    return Response(to_json({"items": page.items, "next": page.next}), media_type="application/json")


async def repeat_answer(request: Request, answered: Exception) -> Response:
    assert isinstance(answered, Answered)
    status = request.scope["route"].status_code or 200
    return Response(answered.answer, status, {"Idempotent-Replayed": "true"}, "application/json")
