"""What the rules need to know about each provider."""

from dataclasses import dataclass
from enum import StrEnum


class Provider(StrEnum):
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    ANTHROPIC = "anthropic"
    OPENAI = "openai"
    ACP = "acp"
    COMMAND = "command"
    DEMO = "demo"


class AccountKind(StrEnum):
    ANTHROPIC_API_KEY = "anthropic_api_key"
    CLAUDE_SUBSCRIPTION = "claude_subscription"
    OPENAI_API_KEY = "openai_api_key"
    CHATGPT_SUBSCRIPTION = "chatgpt_subscription"


@dataclass(frozen=True, slots=True)
class Traits:
    # How a redirect goes on, in words for the person who sends one.
    redirect: str
    # Any of these signs it in; none means that it needs no account.
    accounts: tuple[AccountKind, ...] = ()
    # It remembers earlier turns, so it can be resumed after a loss and is worth keeping warm.
    converses: bool = True
    needs_command: bool = False
    # Stoker can take its tools away one by one.
    separate_tools: bool = True
    # It reaches its model from inside the sandbox, which therefore needs the network.
    model_from_sandbox: bool = False


_RESUMES = "Ends the process and its commands, then resumes the same conversation with the instruction."
_ASKS_AGAIN = "Ends the request or command in flight, then asks again with what was said so far and the instruction."

TRAITS = {
    Provider.CLAUDE_CODE: Traits(
        _RESUMES, (AccountKind.ANTHROPIC_API_KEY, AccountKind.CLAUDE_SUBSCRIPTION), model_from_sandbox=True
    ),
    Provider.CODEX: Traits(
        _RESUMES,
        (AccountKind.OPENAI_API_KEY, AccountKind.CHATGPT_SUBSCRIPTION),
        separate_tools=False,
        model_from_sandbox=True,
    ),
    Provider.ANTHROPIC: Traits(_ASKS_AGAIN, (AccountKind.ANTHROPIC_API_KEY,)),
    Provider.OPENAI: Traits(_ASKS_AGAIN, (AccountKind.OPENAI_API_KEY,)),
    Provider.ACP: Traits(
        "Ends the process, then loads the same session if the agent can, or else tells a new one the history.",
        needs_command=True,
        separate_tools=False,
        model_from_sandbox=True,
    ),
    Provider.COMMAND: Traits(
        "Ends the command, then runs it again with the instruction as its input.",
        converses=False,
        needs_command=True,
        separate_tools=False,
    ),
    Provider.DEMO: Traits("Ends the step in flight, then starts its script again with the instruction."),
}
