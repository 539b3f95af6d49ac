"""Finds the people that a comment names with @."""

import re
from collections.abc import Sequence

from ahocorasick_rs import AhoCorasick

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
# A full stop or a hyphen ends a name only if no word goes on from it.
_GOES_ON = re.compile(r"[-.@]?\w")
_WITHIN_A_WORD = re.compile(r"[\w/]")


def mentioned(text: str, names: Sequence[str]) -> list[str]:
    """In order, once each. Case is ignored, the longest name wins, and code, links and email addresses name nobody."""
    if "@" not in text or not names:
        return []
    prose = _CODE.sub(" ", text).casefold()
    finder = AhoCorasick([f"@{name.casefold()}" for name in names])
    found: dict[int, str] = {}
    # Matches come in the order of their ends, so a longer one replaces a shorter.
    for index, start, end in finder.find_matches_as_indexes(prose, overlapping=True):
        if not _GOES_ON.match(prose, end) and not (start and _WITHIN_A_WORD.match(prose, start - 1)):
            found[start] = names[index]
    return [*dict.fromkeys(found[start] for start in sorted(found))]
