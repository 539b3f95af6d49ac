"""What a project remembers, and how much of it an agent is told."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum

from domain.access import Permission, Permitted, why_not
from domain.limits import cut

MAX_STORED_CHARS = 20_000
MAX_RECALLED_CHARS = 6000
# Ranking takes time for each entry that matches, and a task's start waits for it.
MAX_RANKED = 500
_MAX_ENTRY_CHARS = 1500
_MAX_WORDS = 32
_WORD = re.compile(r"[^\W_]+")
_TOO_COMMON = re.compile(
    "a|an|and|are|as|at|be|but|by|can|do|for|from|has|have|if|in|into|is|it|its|make|not|of|on|or|should|so|that|the|"
    "then|this|to|use|was|we|when|which|will|with|you"
)


class MemoryKind(StrEnum):
    SUMMARY = "summary"
    REVIEW = "review"
    DECISION = "decision"


class DecisionState(StrEnum):
    PROPOSED = "proposed"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class MemoryAction(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    FORGET = "forget"


def why_not_decide(kind: MemoryKind, state: DecisionState | None, wanted: DecisionState) -> str | None:
    if state is None:
        return f"That is a {kind}, and only a decision is accepted or rejected."
    return f"The decision is already {state}." if state is wanted else None


def refusals(kind: MemoryKind, state: DecisionState | None, held: Permitted) -> dict[MemoryAction, str | None]:
    may_not_decide = why_not(held, Permission.APPROVE)
    return {
        MemoryAction.ACCEPT: may_not_decide or why_not_decide(kind, state, DecisionState.ACCEPTED),
        MemoryAction.REJECT: may_not_decide or why_not_decide(kind, state, DecisionState.REJECTED),
        MemoryAction.FORGET: why_not(held, Permission.CHANGE),
    }


def search_words(text: str) -> list[str]:
    words = dict.fromkeys(word for word in _WORD.findall(text[:10_000].lower()) if not _TOO_COMMON.fullmatch(word))
    return list(words)[:_MAX_WORDS]


def rarest(entries_with: Mapping[str, int]) -> list[str]:
    """The words that tell entries apart best: as many as match few enough together, and always one that matches."""
    words: list[str] = []
    matched = 0
    for word in sorted(filter(entries_with.get, entries_with), key=entries_with.__getitem__):
        matched += entries_with[word]
        if words and matched > MAX_RANKED:
            break
        words.append(word)
    return words


def recollection(entries: Iterable[tuple[str, str]]) -> str:
    """Each entry is a label and a text, the most important first. Those that do not fit are left out."""
    heading = "From this project's memory. It may be out of date:"
    lines, room = [], MAX_RECALLED_CHARS - len(heading)
    for label, text in entries:
        line = f"\n- {label}: {cut(text, _MAX_ENTRY_CHARS)}"
        if len(line) <= room:
            lines.append(line)
            room -= len(line)
    return "".join((heading, *lines)) if lines else ""
