"""The format of stoker.toml. Whoever can commit writes it, so nothing in it reaches past the sandbox."""

import posixpath
import re
import shlex
from typing import Any

from domain.checks import Check
from domain.errors import Invalid
from domain.limits import MAX_NAME_CHARS, MAX_VARIABLE_CHARS
from domain.projects import check_variable_name
from domain.recipes import RECIPE_FILE, Dockerfile, Recipe, Service
from domain.toml_tables import Table

MAX_SERVICES = 10

_PLAIN_KEYS = ("image", "dockerfile", "context", "setup", "setup_inputs", "reuse_setup", "seed")
_GRANTS = re.compile(r"secrets?|accounts?|tokens?|files|copy.*|env_file|mounts?|volumes?|privileged|sandbox|network")
_AGENTS_OWN = ("ANTHROPIC_", "CLAUDE_", "OPENAI_", "CODEX_")
_IMAGE = re.compile(r"[a-z0-9][\w.:/-]{0,250}(@sha256:[0-9a-f]{64})?", re.ASCII)
_SERVICE_NAME = re.compile(r"[a-z][a-z0-9_-]{0,29}")


def read_recipe(content: bytes, repository: str) -> Recipe:
    """Raises Invalid, with the line and the cause."""
    top = Table.parse(RECIPE_FILE, content)
    _allow_only(top, (*_PLAIN_KEYS, "variables", "checks", "services"))
    checks, services = top.table("checks"), top.table("services")
    if len(services.values) > MAX_SERVICES:
        raise services.refusal(None, f"there are more than {MAX_SERVICES} services.")
    inputs = top.get("setup_inputs", _patterns)
    return Recipe(
        image=top.get("image", _image),
        dockerfile=_dockerfile(top, repository),
        setup=top.get("setup", _command),
        setup_inputs={} if inputs is None else {repository: inputs},
        reuse_setup=top.get("reuse_setup", _switch) is not False,
        seed=top.get("seed", _command),
        variables=_sandbox_variables(top.table("variables")),
        checks=tuple(_check(checks, name) for name in checks.values),
        services=tuple(_service(services, name) for name in services.values),
    )


def path_inside(path: str) -> str:
    """A path from the top of a folder, in its shortest form. The refusal ends a sentence."""
    shortest = posixpath.normpath(path)
    if "\\" in path:
        raise Invalid("has a backslash. Separate folders with /.")
    if path.startswith(("/", "~")) or ".." in shortest.split("/") or not path.isprintable():
        raise Invalid("must be a path inside the repository, from its top.")
    return shortest


def _allow_only(table: Table, known: tuple[str, ...]) -> None:
    for key in table.values:
        if _GRANTS.fullmatch(key):
            grants = "grants no secret, account or access to the host"
            raise table.refusal(key, f"this file {grants}. See `stoker secret set` and `stoker file add`.")
        if table.path and key == "ports":
            raise table.refusal(key, "a service needs no ports: the sandbox reaches all of them at localhost.")
        if key not in known:
            _refuse_if_misplaced(table, key)
    table.allow_only(known)


def _refuse_if_misplaced(table: Table, key: str) -> None:
    if table.path and key in _PLAIN_KEYS:
        heading = ".".join(table.path)
        raise table.refusal(key, f"{key} is below the heading [{heading}]. Move it above the file's first heading.")


def _dockerfile(top: Table, repository: str) -> Dockerfile | None:
    path, context = top.get("dockerfile", _path), top.get("context", _path)
    if path and "image" in top.values:
        raise top.refusal("dockerfile", "give image or dockerfile, not both.")
    if context and not path:
        raise top.refusal("context", "context goes with dockerfile, which is missing.")
    return Dockerfile(repository, path, context or posixpath.dirname(path) or ".") if path else None


def _check(checks: Table, name: str) -> Check:
    _refuse_if_misplaced(checks, name)
    if not name.strip() or len(name) > MAX_NAME_CHARS or not name.isprintable():
        raise checks.refusal(name, f"a check's name is one line of 1 to {MAX_NAME_CHARS} characters.")
    if not (command := checks.get(name, _command)):
        raise checks.refusal(name, f"{name} is empty. Give a command, or remove the line.")
    return Check(name, command)


def _service(services: Table, name: str) -> Service:
    _refuse_if_misplaced(services, name)
    table = services.table(name)
    if not _SERVICE_NAME.fullmatch(name) or name == "localhost":
        raise table.refusal(None, "a service's name is its host name: up to 30 small letters, digits and dashes.")
    _allow_only(table, ("image", "command", "variables", "ready"))
    if not (image := table.get("image", _image)):
        raise table.refusal(None, f'the service {name} needs an image, such as image = "postgres:17".')
    words, ready = table.get("command", _words) or (), table.get("ready", _command)
    return Service(name, image, words, _variables(table.table("variables")), ready)


def _sandbox_variables(table: Table) -> dict[str, str]:
    for name in table.values:
        if name.startswith(_AGENTS_OWN):
            raise table.refusal(name, f"{name} could redirect the agent's account. Set it on the project instead.")
        if name == "PATH" and "$" in str(table.values[name]):
            raise table.refusal(name, "variables are not expanded. Write PATH out in full, or set it in the image.")
    return _variables(table)


def _variables(table: Table) -> dict[str, str]:
    for name in table.values:
        _refuse_if_misplaced(table, name)
        try:
            check_variable_name(name)
        except Invalid as cause:
            raise table.refusal(name, str(cause)) from None
    return {name: table.get(name, _value) or "" for name in table.values}


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise Invalid('takes text in quotes: name = "value".')
    if "\0" in value or len(value) > MAX_VARIABLE_CHARS:
        raise Invalid(f"holds a NUL character, or more than {MAX_VARIABLE_CHARS:,} characters.")
    return value


def _texts(value: Any) -> list[str]:
    return [_text(each) for each in (value if isinstance(value, list) else [value])]


def _value(value: Any) -> str:
    """Not a fraction, since 3.10 would arrive as 3.1."""
    return str(value).lower() if isinstance(value, int) else _text(value)


def _command(value: Any) -> str | None:
    """Several lines, or a list, stop at the first that fails."""
    command = _text("\n".join(_texts(value))).strip()
    return f"set -e\n{command}" if "\n" in command else command or None


def _words(value: Any) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(_text(value)) if isinstance(value, str) else _texts(value))
    except ValueError:
        raise Invalid("has a quote that is never closed.") from None


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise Invalid("is true or false, without quotes.")
    return value


def _image(value: Any) -> str:
    if not _IMAGE.fullmatch(image := _text(value).strip()):
        raise Invalid('is not the name of an image, such as "python:3.13-bookworm".')
    return image


def _path(value: Any) -> str:
    return path_inside(_text(value).strip())


def _patterns(value: Any) -> tuple[str, ...]:
    return tuple(map(_path, _texts(value)))
