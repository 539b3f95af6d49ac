"""Replaces secrets in text.

The text and every form of every secret are squeezed: what wrapping, indenting, diffing and JSON escaping add is
dropped, and case is folded. One Aho-Corasick pass then finds where a squeezed form (a needle) may start.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from string import ascii_lowercase, ascii_uppercase

from ahocorasick_rs import BytesAhoCorasick, Implementation

from domain.secret_forms import OPEN_KEY_BLOCK, Span, credentials_in, forms_of

MIN_SECRET_LENGTH = 6
MAX_HELD_BYTES = 256 * 1024

_REPLACEMENT = b"[redacted]"
_FILLER = b" \t\r\n+-\\"
_FOLD = bytes.maketrans(f"{ascii_uppercase}/".encode(), f"{ascii_lowercase}_".encode())
_KEPT = re.compile(b"[^%b]" % re.escape(_FILLER))
_BACKSLASH = ord("\\")
_RARE_ESCAPES = re.compile(rb"\\[rt]")
_LINE_BREAK = re.compile(rb"\r?\n")
# A full line of `xxd -p`, `openssl base64` or `base64`, where a secret may start in the very last column.
_FULL_WRAPPED_LINE = re.compile(rb"(?<![\w+/-])[+-]?(?=[+/_-]*+[^\W_])[\w+/-]{60}(?:[\w+/-]{4}|[\w+/-]{16})?\r?\n\Z")

_SHORTEST_NEEDLE = 3  # a shorter one would match everywhere
_ANCHOR_LENGTH = 8  # how much of a needle is more than coincidence
_FEW_ANCHORS = 300  # a DFA searches twice as fast, but would double the cost of a small, short-lived redactor
_DISTINCTIVE_LENGTH = 20  # a shorter secret must match to the letter: "pass word" is not "password"


def is_too_short(secret: str) -> bool:
    return len(secret) < MIN_SECRET_LENGTH or secret.isspace()


def short_values_warning(names: Sequence[str]) -> str | None:
    warning = f"A value of fewer than {MIN_SECRET_LENGTH} characters is not redacted. This task was given: "
    return f"{warning}{', '.join(names)}." if names else None


class Redactor:
    """Finds the given secrets, plain or encoded, and whatever has the shape of a credential."""

    def __init__(self, secrets: Iterable[str], known: "Redactor | None" = None) -> None:
        """It also finds whatever `known` does, without working out those secrets' forms again."""
        self._forms: dict[bytes, list[bytes]] = dict(known._forms) if known else {}  # by needle
        self._exact_forms: set[bytes] = set(known._exact_forms if known else ())
        self._unsqueezable_forms: set[bytes] = set(known._unsqueezable_forms if known else ())
        self._short_first_lines: set[bytes] = set(known._short_first_lines if known else ())
        self._lengths: dict[bytes, frozenset[int]] = dict(known._lengths) if known else {}  # by anchor
        inherited = len(self._forms)
        for secret in secrets:
            if not is_too_short(secret):
                trimmed = secret.strip()
                self._learn((trimmed if len(trimmed) >= MIN_SECRET_LENGTH else secret).encode(errors="surrogatepass"))
        learned = sorted(islice(self._forms, inherited, None))
        self._needles: list[bytes] = sorted([*(known._needles if known else ()), *learned])
        self._longest_needle = max(map(len, self._needles), default=0)
        for needle in learned:
            anchor = needle[:_ANCHOR_LENGTH]
            self._lengths[anchor] = self._lengths.get(anchor, frozenset()) | {len(needle)}
        self._lengths_by_anchor = list(self._lengths.values())
        self._anchors = _automaton(tuple(self._lengths))

    def redact(self, text: str) -> str:
        """Replaces each find with "[redacted]", followed by the line breaks that the find spanned."""
        return self.redact_bytes(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def redact_bytes(self, data: bytes) -> bytes:
        """Like `redact`, for bytes that need not be UTF-8."""
        pieces: list[bytes] = []
        done = 0
        for start, end in self._finds(data):
            pieces += data[done:start], _REPLACEMENT, *_LINE_BREAK.findall(data, start, end)
            done = end
        return b"".join([*pieces, data[done:]])

    def holds_known_secret(self, data: bytes) -> bool:
        """Leaves aside what only has the shape of a credential, such as a key made for a test."""
        return any(self._known_secrets_in(data, _blank_escapes(data)))

    def settled(self, data: bytes) -> int:
        """How much of `data`, whole lines of a stream that goes on, can be redacted without seeing what follows.

        The rest, at most MAX_HELD_BYTES, is to be offered again with the next lines, or redacted when the stream ends.
        """
        tail = data[-MAX_HELD_BYTES:]
        offset = len(data) - len(tail)
        unfinished = min(self._unfinished_starts(tail), default=None)
        if unfinished is None:
            return len(data)
        cut = data.rfind(b"\n", 0, offset + unfinished) + 1
        for start, end in reversed(self._finds(data)):
            if start < cut < end:
                cut = data.rfind(b"\n", 0, start) + 1
        return cut if cut >= offset else len(data)

    def _learn(self, secret: bytes) -> None:
        plain = _squeeze(secret)
        is_multiline = b"\n" in secret.strip()
        is_wordlike = len(plain) < _DISTINCTIVE_LENGTH and not is_multiline
        for form in forms_of(secret):
            needle = _squeeze(form)
            if len(needle) < _SHORTEST_NEEDLE:
                if len(form) >= MIN_SECRET_LENGTH:
                    self._unsqueezable_forms.add(form)
                continue
            self._forms[needle] = [*self._forms.get(needle, ()), form]
            if is_wordlike and plain.endswith(needle):
                self._exact_forms.add(form)
            elif is_multiline:
                self._short_first_lines.update(_short_first_lines(form))

    def _finds(self, data: bytes) -> list[Span]:
        """Every span to replace, in order, with those that overlap joined."""
        unescaped = _blank_escapes(data)
        joined: list[Span] = []
        for start, end in sorted([*self._known_secrets_in(data, unescaped), *credentials_in(unescaped)]):
            if joined and start < joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return joined

    def _known_secrets_in(self, data: bytes, unescaped: bytes) -> Iterator[Span]:
        for form in self._unsqueezable_forms:
            yield from (match.span() for match in re.finditer(re.escape(form), data))
        squeezed = unescaped.translate(_FOLD, _FILLER)
        hits = [
            (first, first + len(needle) - 1, self._forms[needle])
            for anchor, first, _ in self._anchors.find_matches_as_indexes(squeezed, overlapping=True)
            for length in self._lengths_by_anchor[anchor]
            if (needle := squeezed[first : first + length]) in self._forms
        ]
        if not hits:
            return
        position = _unsqueezed_positions(unescaped, {index for hit in hits for index in hit[:2]})
        for first, last, forms in hits:
            for form in forms:
                start, end = _with_outer_filler(data, position[first], position[last] + 1, form)
                if form not in self._exact_forms or data[start:end] == form:
                    while start and data[start] == data[start - 1] == _BACKSLASH:  # half an escape would break JSON
                        start -= 1
                    yield start, end

    def _unfinished_starts(self, data: bytes) -> Iterator[int]:
        """Where the finds start that more lines may complete."""
        unescaped = _blank_escapes(data)
        if block := OPEN_KEY_BLOCK.search(unescaped):
            yield block.start()
        squeezed = unescaped.translate(_FOLD, _FILLER)
        tail = squeezed[-self._longest_needle :]
        lengths = [len(tail) - first for _, first, _ in self._anchors.find_matches_as_indexes(tail, overlapping=True)]
        lengths += [len(lines) for lines in self._short_first_lines if tail.endswith(lines)]
        if _FULL_WRAPPED_LINE.search(data[-80:]):
            lengths += range(1, min(_ANCHOR_LENGTH, len(tail) + 1))
        starts = {len(squeezed) - length for length in lengths if self._begins_a_needle(tail[-length:])}
        if starts:
            yield from _unsqueezed_positions(unescaped, starts).values()

    def _begins_a_needle(self, squeezed: bytes) -> bool:
        following = bisect_right(self._needles, squeezed)
        return following < len(self._needles) and self._needles[following].startswith(squeezed)


# Agents' tokens all begin alike, so the tasks of a project have the same anchors, and share one.
@lru_cache(maxsize=16)
def _automaton(anchors: tuple[bytes, ...]) -> BytesAhoCorasick:
    kind = Implementation.DFA if len(anchors) > _FEW_ANCHORS else Implementation.ContiguousNFA
    return BytesAhoCorasick(anchors, implementation=kind)


def _blank_escapes(data: bytes) -> bytes:
    """Turns JSON's escapes for white space into white space of the same length."""
    if _BACKSLASH not in data:
        return data
    return _RARE_ESCAPES.sub(b"  ", data.replace(rb"\n", b" \n"))


def _squeeze(data: bytes) -> bytes:
    return _blank_escapes(data).translate(_FOLD, _FILLER)


def _short_first_lines(form: bytes) -> Iterator[bytes]:
    """The squeezed openings of a multi-line form that end with a line but are too short to hold an anchor."""
    opening = b""
    for line in form.split(b"\n")[:-1]:
        opening += _squeeze(line)
        if len(opening) >= _ANCHOR_LENGTH:
            return
        if opening.strip(b"{[(\"'"):  # too many ordinary lines end in these
            yield opening


def _unsqueezed_positions(unescaped: bytes, indexes: set[int]) -> dict[int, int]:
    """Where the bytes at these indexes of the squeezed text are in the whole text."""
    positions = {}
    position = passed = 0
    for index in sorted(indexes):
        while missing := index + 1 - passed:
            start = next(_KEPT.finditer(unescaped, position)).start()
            position = start + missing
            passed += len(unescaped[start:position].translate(None, _FILLER))
        positions[index] = position - 1
    return positions


def _with_outer_filler(data: bytes, start: int, end: int, form: bytes) -> Span:
    """Widens a needle's span over the filler that its form begins and ends with, where the text has it too."""
    unescaped = _blank_escapes(form)
    before = form[: len(form) - len(unescaped.lstrip(_FILLER))]
    after = form[len(unescaped.rstrip(_FILLER)) :]
    if data.endswith(before, 0, start):
        start -= len(before)
    return start, end + len(after) if data.startswith(after, end) else end
