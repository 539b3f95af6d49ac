"""Finds the commands in `cli/commands`."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import typer

GROUPS_HEADING = "Manage"


class Entry(NamedTuple):
    heading: str
    summary: str
    owner: typer.Typer


@cache
def every_entry() -> dict[str, Entry]:
    return _entries_in(_files())


def entry_named(name: str) -> Entry | None:
    """Reading every module is far quicker than importing them, so the likely ones go first."""
    likely = (file for file in _files() if _seems_to_declare(file.read_text("utf-8"), name))
    return _entries_in(likely).get(name) or every_entry().get(name)


def _seems_to_declare(source: str, name: str) -> bool:
    if "Typer(name=" in source:
        return f'Typer(name="{name}"' in source
    return f"def {name}(" in source or f'command("{name}"' in source


def _files() -> list[Path]:
    return sorted(Path(__file__).with_name("commands").glob("[a-z]*.py"))


def _entries_in(files: Iterable[Path]) -> dict[str, Entry]:
    entries = {}
    for file in files:
        owner: typer.Typer = import_module(f"cli.commands.{file.stem}").app
        if isinstance(owner.info.name, str):
            entries[owner.info.name] = Entry(GROUPS_HEADING, str(owner.info.help), owner)
            continue
        for command in owner.registered_commands:
            assert command.callback
            name = command.name or command.callback.__name__
            entries[name] = Entry(str(owner.info.help), str(command.callback.__doc__), owner)
    return entries
