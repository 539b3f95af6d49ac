"""The account that signs a turn's agent in to its provider."""

from activities.live_turn import LiveTurn
from domain.errors import SetupFailed
from store.tables import Account
from store.tables.projects import SecretUse


def account_and_key(turn: LiveTurn) -> tuple[Account, str]:
    if (account := turn.brief.account) is None:
        raise SetupFailed("The agent's account has been removed. Run `stoker login` to store another.")
    return account, turn.brief.keyring.values(SecretUse.ACCOUNT)[account.id]
