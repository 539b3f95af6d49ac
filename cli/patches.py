"""Prints a task's diff: byte for byte into a pipe, and coloured and harmless on a terminal."""

import codecs
import sys
from collections.abc import Iterable, Iterator

from cli.terminal import Styled, out

_STYLES = (("diff ", "bold"), ("+++ ", "bold"), ("--- ", "bold"), ("@@", "cyan"), ("+", "green"), ("-", "red"))


def print_patch(chunks: Iterable[bytes]) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
        return
    for line in _lines(chunks):
        style = next((style for start, style in _STYLES if line.startswith(start)), "")
        out(Styled(line.removesuffix("\r"), style))


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    begun: list[str] = []
    for text in codecs.iterdecode(chunks, "utf-8", "backslashreplace"):
        *ended, rest = text.split("\n")
        for end in ended:
            yield "".join([*begun, end])
            begun.clear()
        begun.append(rest)
    if last := "".join(begun):
        yield last
