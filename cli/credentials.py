"""Reads a provider's key or sign-in, and tells which kinds of account it can be."""

import json
from pathlib import Path
from typing import NamedTuple

from cli.inputs import read_secret
from domain.errors import Invalid
from domain.providers import AccountKind

_PREFIXES = {
    "sk-ant-oat": AccountKind.CLAUDE_SUBSCRIPTION,
    "sk-ant-": AccountKind.ANTHROPIC_API_KEY,
    "sk-proj-": AccountKind.OPENAI_API_KEY,
    "sk-svcacct-": AccountKind.OPENAI_API_KEY,
}
_API_KEYS = (AccountKind.ANTHROPIC_API_KEY, AccountKind.OPENAI_API_KEY)
_TYPED = {
    AccountKind.ANTHROPIC_API_KEY: "Anthropic API key",
    AccountKind.OPENAI_API_KEY: "OpenAI API key",
    AccountKind.CLAUDE_SUBSCRIPTION: "token from `claude setup-token`",
}
_HAND_IT_OVER = "Run `codex login`, sign in with ChatGPT, and give the auth.json that it writes with --file."


class Credential(NamedTuple):
    secret: str
    # Several when its form does not tell, as with a gateway's key.
    kinds: tuple[AccountKind, ...]


def read_credential(file: Path | None, wanted: tuple[AccountKind, ...]) -> Credential:
    question = " or ".join(words for kind, words in _TYPED.items() if kind in wanted) or "auth.json, on one line"
    found = _recognised(read_secret(f"Your {question} (hidden)", file).strip())
    # A compatible server takes the other maker's key, so an API key is whichever it is said to be.
    if len(wanted) == 1 and {*wanted, *found.kinds} <= {*_API_KEYS}:
        return Credential(found.secret, wanted)
    if fitting := tuple(kind for kind in found.kinds if kind in wanted):
        return Credential(found.secret, fitting)
    advice = _HAND_IT_OVER if wanted == (AccountKind.CHATGPT_SUBSCRIPTION,) else f"Give your {question}."
    raise Invalid(f"That is of the kind {' or '.join(found.kinds)}, not {' or '.join(wanted)}. {advice}")


def _recognised(text: str) -> Credential:
    if text.startswith("{"):
        return Credential(_on_one_line(text), (AccountKind.CHATGPT_SUBSCRIPTION,))
    if not (text.isascii() and text.isprintable()) or set(text) & set(" \"'") or not text:
        raise Invalid(
            "A key is one word, with no spaces, quotes or line breaks in it. Copy the key alone, "
            "or give the whole of Codex's auth.json with --file."
        )
    told = ((kind,) for prefix, kind in _PREFIXES.items() if text.startswith(prefix))
    return Credential(text, next(told, _API_KEYS))


def _on_one_line(text: str) -> str:
    try:
        auth = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"That is not valid JSON ({error}). {_HAND_IT_OVER}") from None
    match auth:
        case {"tokens": {"id_token": str(who), "access_token": str(access), "refresh_token": str()}} if who and access:
            return json.dumps(auth, separators=(",", ":"))
        case {"OPENAI_API_KEY": str()}:
            raise Invalid("That file holds an API key, not a ChatGPT sign-in. Give the key alone.")
    raise Invalid(f"That JSON lacks the tokens of a ChatGPT sign-in. {_HAND_IT_OVER}")
