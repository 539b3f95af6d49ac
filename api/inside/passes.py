"""Where a task's preview is served, and what lets one person's browser in there."""

import json
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import astuple, dataclass, replace
from time import time
from urllib.parse import urlsplit

from cryptography.exceptions import InvalidTag

from api import cookies
from api.calls import Call
from domain.access import Permission, Person, as_person
from domain.errors import Conflict, Unauthenticated
from domain.keys import task_key
from store import access, people
from store.database import Database, Tx
from store.vault import Vault

ENTRANCE = "/.stoker/enter"
TICKET_SECONDS, COOKIE_SECONDS = 60, 12 * 3600
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Pass:
    """It is sealed, and stands for the token that asked for it, on one task's preview alone."""

    use: str
    task_id: int
    token: str
    on_board: bool
    expires_at: float

    def sealed(self, vault: Vault) -> str:
        return urlsafe_b64encode(vault.seal(json.dumps(astuple(self)))).decode().rstrip("=")

    @staticmethod
    def opened(vault: Vault, sealed: str, use: str, task_id: int) -> "Pass":
        try:
            found = Pass(*json.loads(vault.unseal(urlsafe_b64decode(f"{sealed}=="))))
        except (ValueError, TypeError, InvalidTag):
            found = None
        if found is None or (found.use, found.task_id) != (use, task_id) or found.expires_at < time():
            raise not_let_in(task_id)
        return found

    def as_cookie(self) -> "Pass":
        return replace(self, use="cookie", expires_at=time() + COOKIE_SECONDS)

    def admit(self, tx: Tx) -> Person:
        person = replace(as_person(people.authenticate(tx, self.token)), on_board=self.on_board)
        access.task(tx, person, task_key(self.task_id), Permission.EXECUTE)
        return person


def not_let_in(task_id: int) -> Unauthenticated:
    key = task_key(task_id)
    return Unauthenticated(f"Open this preview from the page of {key}, or with `stoker app open {key}`.")


def host_pattern(database: Database) -> re.Pattern[str]:
    """Its group is the task's number."""
    return re.compile(rf"ta-([1-9][0-9]{{0,8}})-{re.escape(_rest_of_name(database))}(?::[0-9]+)?")


def link_for(call: Call, task_id: int) -> str:
    database, board = call.backend.database, urlsplit(cookies.link_to(call.request, "/"))
    if database.settings.preview_domain == "localhost" and board.hostname not in _LOOPBACK:
        raise Conflict("Previews need host names of their own. An administrator sets STOKER_PREVIEW_DOMAIN.")
    ticket = Pass("ticket", task_id, call.token, call.person.on_board, time() + TICKET_SECONDS)
    host = f"ta-{task_id}-{_rest_of_name(database)}{f':{board.port}' if board.port else ''}"
    return f"{board.scheme}://{host}{ENTRANCE}?ticket={ticket.sealed(database.vault)}"


def _rest_of_name(database: Database) -> str:
    return f"{database.home.installation}.{database.settings.preview_domain}".lower()
