"""Everything that the command prints goes through here, so that no one's text can steer the terminal."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

_COLOURING = re.compile(r"\x1b\[[0-9;]*m")
# Control characters but for tab and line feed, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_NARROWEST_COLUMN = 20


class Styled(NamedTuple):
    text: str
    style: str = ""


Part = str | Styled


def visible(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def uncoloured(text: str) -> str:
    """A program's output without its colours and carriage returns, which would be noise once made visible."""
    return _COLOURING.sub("", text).replace("\r\n", "\n").removesuffix("\r")


def out(*parts: Part) -> None:
    """A line of the command's result."""
    _write(sys.stdout, parts)


def say(*parts: Part) -> None:
    """A line about the command's progress, which a pipe does not get."""
    _write(sys.stderr, parts)


def out_json(value: Any, *, indent: int | None = 2) -> None:
    out(json.dumps(value, indent=indent))


def report(value: Any, as_json: bool, *parts: Part) -> None:
    if as_json:
        out_json(value)
    else:
        out(*parts)


def interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def table(rows: Sequence[Mapping[str, Part | None]], empty: str) -> None:
    """On a terminal, the last column is cut to fit."""
    import shutil

    from rich.cells import cell_len, set_cell_size

    if not rows:
        say(empty)
        return
    lines = [[Styled(name.upper(), "bold") for name in rows[0]], *([*map(_cell, row.values())] for row in rows)]
    widths = [max(cell_len(cell.text) for cell in column) for column in zip(*lines, strict=True)][:-1]
    room = max(_NARROWEST_COLUMN, shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths))
    for *cells, last in lines:
        if sys.stdout.isatty() and cell_len(last.text) > room:
            last = Styled(set_cell_size(last.text, room - 1) + "…", last.style)
        padded = zip(cells, widths, strict=True)
        out(*(Styled(set_cell_size(text, width + 2), style) for (text, style), width in padded), last)


def facts(pairs: Mapping[str, Part | None]) -> None:
    """One name and value a line, leaving out those with no value."""
    width = max(map(len, pairs)) + 2
    for name, value in pairs.items():
        if value:
            out(Styled(name.ljust(width), "dim"), _cell(value))


def _cell(part: Part | None) -> Styled:
    text, style = _styled(part or "-")
    return Styled(visible(re.sub(r"[\t\n]+", " ", text)), style)


def _styled(part: Part) -> Styled:
    return Styled(part) if isinstance(part, str) else part


def _write(stream: TextIO, parts: Iterable[Part]) -> None:
    colours = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    pieces = (
        f"\x1b[{_STYLES[style]}m{visible(text)}\x1b[0m" if colours and style else visible(text)
        for text, style in map(_styled, parts)
    )
    stream.write("".join(pieces) + "\n")
    stream.flush()
