"""Reads what users hand over: prompts, secrets, variables and files."""

import io
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import typer

from cli.client import Client, Json
from cli.names import task_key
from cli.terminal import say, uncoloured
from cli.times import moment
from domain.errors import Invalid, TooLarge
from domain.limits import MAX_ATTACHMENT_BYTES, MAX_PROMPT_CHARS, MIB

STDIN = Path("-")
# For a command that asks for a secret. The parser's own refusal of an extra argument would repeat it.
TAKES_A_SECRET = {"allow_extra_args": True}
_TITLE_CHARS = 200
_CONTROL = re.compile(r"[\x00-\x1f]")


def read_bytes(file: Path) -> bytes:
    """No more than an attachment may have, which is more than any text may."""
    try:
        with open(sys.stdin.fileno() if file == STDIN else file, "rb", closefd=file != STDIN) as opened:
            return opened.read(MAX_ATTACHMENT_BYTES + 1)
    except OSError as error:
        raise Invalid(f"Cannot read {_name(file)}: {error.strerror}.") from None


def decoded(content: bytes, file: Path) -> str:
    """With Unix line ends and no byte-order mark."""
    name = _name(file)
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read(MAX_PROMPT_CHARS + 1)
    except UnicodeDecodeError:
        raise Invalid(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise Invalid(f"{name} holds a NUL byte, as binary and UTF-16 files do. Save it as UTF-8 text.")
    if len(text) > MAX_PROMPT_CHARS:
        raise TooLarge(f"{name} has more than {MAX_PROMPT_CHARS:,} characters. Hand it over with --attach.")
    return text


def read_text(file: Path) -> str:
    return decoded(read_bytes(file), file)


def send_time(at: str | None) -> str | None:
    return None if at is None else moment(at, datetime.now(UTC)).isoformat()


def title_and_description(prompt: str) -> Json:
    """The agent reads the title, then the description, so nothing is said twice unless the first line is no title."""
    first, _, rest = prompt.strip().partition("\n")
    if len(first) <= _TITLE_CHARS and not _CONTROL.search(first.strip()):
        return {"title": first.strip(), "description": rest.lstrip("\n")}
    words = _CONTROL.sub(" ", uncoloured(first)[:_TITLE_CHARS]).split()
    return {"title": " ".join(words) + "…", "description": prompt.strip()}


def read_secret(question: str, file: Path | None) -> str:
    """Never from an argument, which the shell's history and the process list would keep."""
    if file is None and sys.stdin.isatty():
        return ask_hidden(question).removeprefix("\ufeff")
    secret = read_text(file or STDIN).rstrip("\n")
    if not secret.strip():
        raise Invalid("The value is empty. Pipe it in, give --file, or run this in a terminal to be asked for it.")
    return secret


def refuse_secret_argument(given: object) -> None:
    if given:
        raise Invalid(
            "A key, password or other secret is never an argument, which the shell's history keeps. "
            "Leave it out to be asked for it, or pipe it in."
        )


def ask_hidden(question: str, *, twice: bool = False) -> str:
    """Typer's prompt shows the question before it turns the echo off, so a quick paste would be shown, and lost."""
    from getpass import getpass

    try:
        while True:
            answer = getpass(f"{question}: ")
            if answer and (not twice or answer == getpass("Once more: ")):
                return answer
            if answer:
                say("The two differ.")
    except EOFError:
        raise typer.Abort from None


def pairs(option: str, assignments: Iterable[str] | None) -> dict[str, str] | None:
    if assignments is None:
        return None
    split = [each.partition("=") for each in assignments]
    if not all(name and equals for name, equals, _ in split):
        raise Invalid(f"{option} takes NAME=VALUE.")
    return {name: value for name, _, value in split}


def revised_variables(present: Json, assignments: list[str] | None, unset: list[str] | None) -> Json | None:
    if not assignments and not unset:
        return None
    variables = present | (pairs("--var", assignments) or {})
    return {name: value for name, value in variables.items() if name not in (unset or ())}


def given(**options: Any) -> Json:
    """The options that were given, as a request's fields. An empty one clears its field."""
    return {name: None if value == "" else value for name, value in options.items() if value is not None}


def conditions(depends_on: Sequence[str] | None, criteria: Sequence[str] | None) -> Json:
    """What a task waits for, and what it must meet. One empty value clears a list."""
    lists = {"depends_on": [*map(task_key, depends_on or ())], "acceptance_criteria": criteria}
    return {name: [*filter(None, values)] for name, values in lists.items() if values}


def edit(client: Client, path: str, changes: Json) -> Json:
    if not changes:
        raise Invalid("Nothing to change. The command's --help lists what can be.")
    return client.call("PATCH", path, changes)


def upload(client: Client, files: Iterable[Path] | None, path: str = "/attachments") -> list[Json]:
    return [client.call("POST", path, _attachment(file), name=file.name) for file in files or ()]


def attachment_ids(client: Client, files: Iterable[Path] | None) -> list[str]:
    return [each["id"] for each in upload(client, files)]


def _attachment(file: Path) -> bytes:
    content = read_bytes(file.absolute())
    if len(content) > MAX_ATTACHMENT_BYTES:
        raise TooLarge(f"{file} is over {MAX_ATTACHMENT_BYTES // MIB} MiB, the most that an attachment may be.")
    return content


def _name(file: Path) -> str:
    return "Standard input" if file == STDIN else str(file)
