"""Spares most commands the import of Pydantic, which would be a third of their time.

Typer builds a Pydantic adapter for every parameter, even one that is left out or is plain text. It has no public way to
put that off, so pyproject.toml holds it to the release that this was written for.
"""

import re
from enum import EnumType
from typing import Any, Literal, get_args, get_origin

import typer.core
from typer._coercion import TypeDescriptor, build_runtime_param


class _Converter:
    """Builds Typer's own only for a value that has to be converted or checked."""

    def __init__(self, descriptor: TypeDescriptor) -> None:
        self._descriptor = descriptor

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is None or self._is_ready(value):
            return value
        kind: Any = self._descriptor.annotation
        if isinstance(value, str) and (isinstance(kind, EnumType) or get_origin(kind) is Literal):
            return _chosen(value, get_args(kind) or tuple(kind), param, ctx)
        return build_runtime_param(self._descriptor).coerce(value, param, ctx)

    def _is_ready(self, value: object) -> bool:
        """What is typed arrives as text or as a switch, so a number that has its type already is the default."""
        info = self._descriptor.parameter_info
        has_rules = any((info.parser, info.pattern, info.min_length, info.max_length))
        return type(value) is self._descriptor.validation_annotation and not has_rules


def _chosen(typed: str, choices: tuple[str, ...], param: Any, ctx: Any) -> str:
    """Also as Stoker shows it, such as `In review` for `in_review`."""
    for choice in choices:
        if _letters(choice) == _letters(typed):
            return choice
    raise typer.BadParameter(f"{typed!r} is not one of {', '.join(choices)}.", ctx, param)


def _letters(text: str) -> str:
    return re.sub("[-_ ]", "", text).casefold()


def convert_on_demand() -> None:
    typer.core.build_runtime_param = _Converter  # type: ignore[attr-defined, assignment]
