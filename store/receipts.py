"""Makes a request safe to repeat: its answer is stored in the transaction that carries it out."""

from datetime import timedelta

from sqlmodel import col, delete

from domain.errors import Conflict, Invalid
from store.database import Tx
from store.tables import Receipt

KEPT_FOR = timedelta(days=7)
# An answer is JSON, which never begins so.
_REFUSED = "!"


def earlier_answer(tx: Tx, user_id: str, key: str, request: bytes) -> str | None:
    receipt = tx.get(Receipt, (user_id, key))
    if receipt is None:
        return None
    if receipt.fingerprint != tx.vault.sign(request):
        raise Invalid("Idempotency-Key: this key was already used for a different request. Use a new key.")
    if (answer := tx.vault.unseal(receipt.sealed_answer)).startswith(_REFUSED):
        raise Conflict(answer.removeprefix(_REFUSED))
    return answer


def keep_answer(tx: Tx, user_id: str, key: str, request: bytes, answer: str) -> None:
    fingerprint = tx.vault.sign(request)
    tx.add(
        Receipt(
            user_id=user_id, key=key, fingerprint=fingerprint, sealed_answer=tx.vault.seal(answer), created_at=tx.now
        )
    )


def keep_refusal(tx: Tx, user_id: str, key: str, request: bytes, reason: str) -> str | None:
    """Returns the answer instead, if a copy of the request has been carried out meanwhile."""
    if (answer := earlier_answer(tx, user_id, key, request)) is None:
        keep_answer(tx, user_id, key, request, f"{_REFUSED}{reason}")
    return answer


def forget_old(tx: Tx) -> None:
    tx.exec(delete(Receipt).where(col(Receipt.created_at) < tx.now - KEPT_FOR))
