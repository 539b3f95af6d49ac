"""Writes the stoker.toml that a repository's files suggest."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from domain.toolchains import Files, Toolchain, toolchains

_HEADING = "# How Stoker gets this repository ready for an agent. Tasks read it from their base branch."
_NOTHING_FOUND = """\
# No lock file or manifest was recognised. Fill in what applies.
# image = "debian:bookworm"     # any glibc image with sh and git
# setup = "make deps"           # its result is reused until a file in setup_inputs changes
# setup_inputs = ["Makefile"]"""
_DATABASE = """\
# The dependencies include a PostgreSQL driver. For a database beside each sandbox:
# [services.db]
# image = "postgres:17"
# variables = { POSTGRES_PASSWORD = "postgres" }
#
# [variables]
# DATABASE_URL = "postgresql://postgres:postgres@localhost/postgres\""""
_DRIVERS = re.compile(r'psycopg|asyncpg|"pg"|\bpgx\b|lib/pq')


@dataclass(frozen=True)
class Proposal:
    text: str
    # The lock files and manifests that it comes from.
    sources: list[str]
    # Patterns for what set-up and the checks make, which .gitignore should cover.
    products: list[str]


def propose(files: Files) -> Proposal:
    found = toolchains(files)
    checks = {
        name if len(found) == 1 else f"{each.name}-{name}": command
        for each in found
        for name, command in each.checks.items()
    }
    if not checks and re.search(r"^test\s*:", files.text("Makefile"), re.MULTILINE):
        checks = {"test": "make test"}
    lines = [f"{name} = {_quoted(command)}" for name, command in checks.items()] or ['# test = "make test"']
    manifests = files.present("package.json", "pyproject.toml", "requirements.txt", "go.mod")
    parts = [
        _HEADING,
        *(_installation(found) if found else [_NOTHING_FOUND]),
        "\n".join(["# These run after each turn. A failure goes back to the agent.", "[checks]", *lines]),
        *([_DATABASE] if any(_DRIVERS.search(files.text(each)) for each in manifests) else []),
    ]
    products = [pattern for each in found for pattern in each.products]
    return Proposal("\n\n".join(parts) + "\n", [each.found_in for each in found], products)


def _installation(found: Sequence[Toolchain]) -> list[str]:
    image = f"image = {_quoted(found[0].image)}"
    if others := " and ".join(each.name for each in found[1:]):
        image = f'# This image lacks {others}. Name one that has it too, or use dockerfile = "PATH" instead.\n{image}'
    commands = [command for each in found for command in each.setup]
    inputs = list(dict.fromkeys(pattern for each in found for pattern in each.inputs))
    setup = (
        _quoted(commands[0]) if len(commands) == 1 else "[\n" + "".join(f"  {_quoted(c)},\n" for c in commands) + "]"
    )
    reuse = "# The result of set-up is reused until one of these files changes."
    if "." in inputs:
        reuse, inputs = "# Installing builds the sources, so its result is reused until any file changes.", ["."]
    return [image, f"setup = {setup}", f"{reuse}\nsetup_inputs = [{', '.join(map(_quoted, inputs))}]"]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
