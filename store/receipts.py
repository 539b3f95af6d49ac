"""Makes a request safe to repeat: its answer is stored in the transaction that carries it out."""

from datetime import timedelta

from sqlmodel import col, delete

from domain.errors import Invalid
from store.database import Tx
from store.tables import Receipt

KEPT_FOR = timedelta(days=7)


def earlier_answer(tx: Tx, user_id: str, key: str, request: bytes) -> str | None:
    receipt = tx.get(Receipt, (user_id, key))
    if receipt is None:
        return None
    if receipt.fingerprint != tx.vault.sign(request):
        raise Invalid("Idempotency-Key: this key was already used for a different request. Use a new key.")
    return tx.vault.unseal(receipt.sealed_answer)


def keep_answer(tx: Tx, user_id: str, key: str, request: bytes, answer: str) -> None:
    fingerprint = tx.vault.sign(request)
    tx.add(
        Receipt(
            user_id=user_id, key=key, fingerprint=fingerprint, sealed_answer=tx.vault.seal(answer), created_at=tx.now
        )
    )


def forget_old(tx: Tx) -> None:
    tx.exec(delete(Receipt).where(col(Receipt.created_at) < tx.now - KEPT_FOR))
