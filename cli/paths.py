"""Paths as people type them."""

import os
from pathlib import Path


def whole_path(typed: str | Path) -> Path:
    """Path's own methods raise RuntimeError for the `~` of an unknown user, and for a loop of links."""
    return Path(os.path.realpath(os.path.expanduser(typed)))  # noqa: PTH111
