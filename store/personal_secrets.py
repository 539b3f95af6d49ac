"""A user's own secrets, which only the tasks that they own are given."""

from collections.abc import Sequence

from domain.errors import NotFound
from domain.projects import check_variable_name
from store import secrets
from store.database import Tx
from store.tables import Secret
from store.tables.projects import SecretUse


def of(tx: Tx, user_id: str) -> Sequence[Secret]:
    return secrets.current(tx, None, SecretUse.PERSONAL, user_id)


def put(tx: Tx, user_id: str, name: str, value: str) -> Secret:
    return secrets.put(tx, None, SecretUse.PERSONAL, check_variable_name(name), value, user_id)


def remove(tx: Tx, user_id: str, name: str) -> None:
    if not secrets.retire(tx, None, SecretUse.PERSONAL, name, user_id):
        raise NotFound("You have no personal secret of that name.")
