"""Runs the service, whose slow imports the other commands must not pay for."""

from typing import Any

from cli.exits import Failed
from domain.errors import StokerError


def serve(**arguments: Any) -> None:
    from cli.service import boot

    try:
        boot.serve(**arguments)
    except StokerError as error:
        raise Failed(str(error)) from None
