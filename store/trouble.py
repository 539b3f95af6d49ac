"""What follows when a provider turns a turn away: the task is not to blame, and takes the turn up again later."""

from dataclasses import replace
from datetime import timedelta

from sqlmodel import col, select

from domain import lifecycle
from domain.accounts import gateway_advice
from domain.outcomes import PROVIDER_TROUBLE, Ending, Outcome
from domain.status import Status
from store import controls
from store.database import Tx
from store.tables import Account, Agent, Task, Turn


def absorb(tx: Tx, task: Task, turn: Turn, outcome: Outcome) -> tuple[Outcome, Status]:
    """Returns the outcome and the status to settle the turn with."""
    status = task.status
    if outcome.ending not in PROVIDER_TROUBLE:
        return outcome, status
    account = tx.get(Account, turn.account_id) if turn.account_id else None
    if outcome.ending is Ending.SIGN_IN and account is None:
        # The agent signs itself in, so there is nothing here whose mending could be noticed.
        return replace(outcome, ending=Ending.FAILED), status
    if not status.halt:
        task.needs_continuing = True
    if account and account.version != turn.account_version:
        return outcome, status
    if account and outcome.ending is Ending.SIGN_IN:
        _sign_out(tx, task, account, outcome.text)
    elif account and outcome.ending is Ending.USAGE_LIMIT and outcome.retry_at and outcome.retry_at > tx.now:
        account.limited_until = outcome.retry_at
    elif status.in_progress:
        provider = tx.get_one(Agent, turn.agent_id).provider
        if account and (advice := gateway_advice(account.base_url, provider, task.sandbox)):
            outcome = replace(outcome, text=f"{outcome.text.rstrip('.')}. {advice}")
        worked, first_wait = timedelta(seconds=turn.active_seconds), timedelta(seconds=tx.settings.backoff_seconds)
        status = lifecycle.back_off(status, outcome, worked, first_wait, tx.now)
    return outcome, status


def _sign_out(tx: Tx, task: Task, account: Account, refusal: str) -> None:
    """The other turns end too, instead of freezing: each holds the old key, and must start again with the new."""
    account.refusal = refusal
    others = (
        select(Task).join(Turn).where(Turn.account_id == account.id, col(Turn.ended_at).is_(None), Task.id != task.id)
    )
    for other in tx.exec(others).all():
        controls.suspend(tx, other, f"The provider refused the account {account.name}.")
