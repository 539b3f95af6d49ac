"""What the rules need to know about each provider."""

from dataclasses import dataclass
from enum import StrEnum


class Provider(StrEnum):
    CLAUDE_CODE = "claude-code"
    COMMAND = "command"
    DEMO = "demo"


class AccountKind(StrEnum):
    ANTHROPIC_API_KEY = "anthropic_api_key"
    CLAUDE_SUBSCRIPTION = "claude_subscription"


@dataclass(frozen=True, slots=True)
class Traits:
    # Any of these signs it in; none means that it needs no account.
    accounts: tuple[AccountKind, ...] = ()
    # It remembers earlier turns, so it can be resumed after a loss and is worth keeping warm.
    converses: bool = True
    needs_command: bool = False


TRAITS = {
    Provider.CLAUDE_CODE: Traits(accounts=(AccountKind.ANTHROPIC_API_KEY, AccountKind.CLAUDE_SUBSCRIPTION)),
    Provider.COMMAND: Traits(converses=False, needs_command=True),
    Provider.DEMO: Traits(),
}
