"""Reads a TOML file that people write, so that every refusal names a line and a cause."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Any, TypeVar

from domain.errors import Invalid
from domain.limits import KIB, cut

T = TypeVar("T")

MAX_BYTES = 64 * KIB
_LINES_TRIED = 40
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_HINTS = (
    (r"^(<{7}|={7}|>{7})", "It is a merge conflict's marker. Resolve the conflict."),
    (r"^\s*```", "It is a Markdown fence, copied with the text. Remove it."),
    (r"[\u2018\u2019\u201c\u201d]", 'Replace its curly quotes with straight ones (").'),
    (r"[\xa0\u2000-\u200b\u202f\ufeff]", "It holds a non-breaking or invisible space. Type the line again."),
    (r"^\s*(//|;|--)", "A comment starts with #."),
    (r"^\s*[\w-]+\s*:", 'Write name = "value", with an equals sign.'),
    (r"=\s*(?!true|false)(?i:true|false|yes|no)\s*$", "Write true or false, in lower case."),
    (r"=\s*[^\s\"'\[{]", 'Put text in quotes: name = "value".'),
    (r'=\s*"[^"]*\\[^"\\nt]', "Between double quotes a backslash is an escape. Use single quotes, or double it."),
    (r'=\s*".*[^\\]".*"', "For text that holds double quotes, put single quotes around it."),
)


@dataclass(frozen=True)
class Table:
    file: str
    source: str
    path: tuple[str, ...]
    values: dict[str, Any]

    @classmethod
    def parse(cls, file: str, content: bytes) -> "Table":
        if len(content) > MAX_BYTES:
            raise Invalid(f"{file} is larger than {MAX_BYTES // KIB} KiB. Move long commands into a script.")
        try:
            source = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise Invalid(f"{file}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from None
        try:
            return cls(file, source, (), tomllib.loads(source))
        except tomllib.TOMLDecodeError as error:
            raise Invalid(f"{file}, {_explained(source, str(error))}") from None
        except (RecursionError, ValueError):
            raise Invalid(f"{file} has a value that is too deeply nested or too long. Simplify it.") from None

    def refusal(self, key: str | None, cause: str) -> Invalid:
        """About one key, or about the table itself."""
        line = _line_of(self.source, self.path if key is None else (*self.path, key))
        return Invalid(f"{self.file}, line {line}: {cause}")

    def allow_only(self, known: Sequence[str]) -> None:
        for key in self.values:
            if key not in known:
                close = get_close_matches(key.lower(), known, 1)
                fix = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
                raise self.refusal(key, f"there is no setting {cut(key, 60)!r} here. {fix}")

    def get(self, key: str, read: Callable[[Any], T]) -> T | None:
        """`read` raises Invalid with the end of a sentence that begins with the key."""
        try:
            return read(self.values[key]) if key in self.values else None
        except Invalid as cause:
            raise self.refusal(key, f"{cut(key, 60)} {cause}") from None

    def table(self, key: str) -> "Table":
        path = (*self.path, key)
        if not isinstance(values := self.values.get(key, {}), dict):
            raise self.refusal(key, f"write the heading [{'.'.join(path)}], with name = value lines below it.")
        return Table(self.file, self.source, path, values)


def _explained(source: str, error: str) -> str:
    lines = source.rstrip().split("\n")
    position = _POSITION.search(error)
    number = min(int(position[1]), len(lines)) if position and position[1] else _last_statement(lines)
    line, cause = lines[number - 1].rstrip("\r"), _POSITION.sub("", error)
    if "\0" in line or "\r" in line:
        return f"line {number}: it holds control characters. Save the file as UTF-8, with LF or CRLF line ends."
    if cause.startswith(("Cannot overwrite", "Cannot declare")):
        return f"line {number}: this is set twice. Keep one."
    if cause == "Illegal character '\\n'":
        return f"line {number}: the closing quote is missing. Text of several lines goes between triple quotes."
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line[:500])), "")
    return f"line {number} is not valid TOML ({cause}). {hint}".rstrip()


def _last_statement(lines: Sequence[str]) -> int:
    """Where the quote or bracket that is never closed was opened."""
    numbers = [number for number, line in enumerate(lines, 1) if "=" in line]
    whole = (number for number in reversed(numbers[-_LINES_TRIED:]) if _has("\n".join([*lines[: number - 1], ""]), ()))
    return next(whole, len(lines))


def _line_of(source: str, path: tuple[str, ...]) -> int:
    """The parser keeps no positions. The key's line is the one where changing the word makes the key disappear."""
    word = re.compile(rf"(?<![\w-]){re.escape(path[-1])}(?![\w-])")
    found = [match.start() for match in islice(word.finditer(source), _LINES_TRIED)]
    at = next((at for at in found if not _has(f"{source[:at]}_{source[at:]}", path)), found[0] if found else 0)
    return source.count("\n", 0, at) + 1


def _has(source: str, path: tuple[str, ...]) -> bool:
    try:
        values = tomllib.loads(source)
        for key in path:
            values = values[key]
    except (tomllib.TOMLDecodeError, KeyError, TypeError):
        return False
    return True
