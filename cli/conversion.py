"""Spares most commands the import of Pydantic, which would be a third of their time.

Typer builds a Pydantic adapter for every parameter, even one that is left out or is plain text. It has no public way to
put that off, so pyproject.toml holds it to the release that this was written for.
"""

from typing import Any

import typer.core
from typer._coercion import TypeDescriptor, build_runtime_param


class _Converter:
    """Builds Typer's own only for a value that has to be converted or checked."""

    def __init__(self, descriptor: TypeDescriptor) -> None:
        self._descriptor = descriptor

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is None or self._is_ready(value):
            return value
        return build_runtime_param(self._descriptor).coerce(value, param, ctx)

    def _is_ready(self, value: object) -> bool:
        """What is typed arrives as text or as a switch, so a number that has its type already is the default."""
        info = self._descriptor.parameter_info
        has_rules = any((info.parser, info.pattern, info.min_length, info.max_length))
        return type(value) is self._descriptor.validation_annotation and not has_rules


def convert_on_demand() -> None:
    typer.core.build_runtime_param = _Converter  # type: ignore[attr-defined, assignment]
