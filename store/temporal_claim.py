"""Which Temporal the installation uses. A process that has another asks whether anyone still uses this one."""

from sqlmodel import col, update

from store.database import Tx
from store.tables import Command, TemporalClaim

TOPIC = "temporal-claim"
_ONLY = 1


def current(tx: Tx) -> TemporalClaim | None:
    return tx.get(TemporalClaim, _ONLY)


def ask(tx: Tx, namespace_id: str, place: str) -> TemporalClaim:
    """Its `asked` is the question's number. The first process to come gets the claim instead."""
    if (claim := current(tx)) is None:
        tx.add(claim := TemporalClaim(id=_ONLY, namespace_id=namespace_id, place=place))
    elif claim.namespace_id != namespace_id:
        claim.asked += 1
        tx.topics.add(TOPIC)
    return claim


def answer(tx: Tx, question: TemporalClaim, *, seen: bool) -> None:
    """`seen` says that the caller has reached that Temporal since it read the question."""
    if (claim := current(tx)) and claim.namespace_id == question.namespace_id:
        claim.answered = max(claim.answered, question.asked)
        claim.confirmed = max(claim.confirmed, question.asked if seen else 0)


def take(tx: Tx, question: TemporalClaim, namespace_id: str, place: str) -> None:
    """Does nothing if the question has been answered, or another process has taken the claim."""
    if (claim := current(tx)) and claim.namespace_id == question.namespace_id and claim.answered < question.asked:
        claim.namespace_id, claim.place, claim.answered = namespace_id, place, claim.asked
        signal_again(tx)


def signal_again(tx: Tx) -> None:
    """For the commands that may have gone to a Temporal that nobody listens to."""
    tx.exec(update(Command).where(col(Command.applied_at).is_(None)).values(signalled_at=None))
