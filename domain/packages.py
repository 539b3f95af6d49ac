"""What a task's package may hold, and how it is brought in."""

import math
from dataclasses import dataclass
from enum import StrEnum

from domain.errors import TooLarge
from domain.limits import MIB
from domain.status import Column, Hold, State, Status

MAX_DELTA_BYTES = 256 * MIB
MAX_DELTA_FILES = 20_000
MAX_PACKAGE_FILES = 250_000
# A package may unpack to this many times the limit on its own size.
MOST_TIMES_UNPACKED = 4


class WorkspaceMode(StrEnum):
    DELTA = "delta"
    FULL = "full"
    NONE = "none"


class ImportMode(StrEnum):
    PRESERVE = "preserve"
    OBJECTIVE = "objective"
    STAGED = "staged"
    RUNNING = "running"


@dataclass(frozen=True, slots=True)
class Provenance:
    """Where an imported task came from."""

    # Its key there, or else what it was, such as "a folder".
    source: str
    workspace: WorkspaceMode
    # How the project's repositories differ from those that it was exported from.
    differences: tuple[str, ...]
    warnings: tuple[str, ...]


def why_too_large(files: int, size: int) -> str | None:
    """Of a delta, which is carried whole or not at all."""
    if files > MAX_DELTA_FILES:
        return f"The delta has {files:,} files, and may have {MAX_DELTA_FILES:,} at most."
    if size > MAX_DELTA_BYTES:
        return f"The delta has {math.ceil(size / MIB):,} MB, and may have {MAX_DELTA_BYTES // MIB} MB at most."
    return None


def check_size(size: int, limit_mb: int) -> None:
    if size > limit_mb * MIB:
        raise TooLarge(
            f"A package may be {limit_mb:,} MB at most. Export a delta, or have an administrator raise "
            "STOKER_IMPORT_LIMIT_MB."
        )


def finished_status(column: str, state: str, cause: str | None, *, may_accept: bool) -> Status | None:
    """Where a task stands that was finished when it was exported. None for any other."""
    if state == State.COMPLETED:
        return Status(Column.DONE if column == Column.DONE and may_accept else Column.IN_REVIEW, State.COMPLETED)
    if state in (State.FAILED, State.INTERRUPTED):
        # Held, or autopilot would run it unasked.
        return Status(Column.TODO, State(state), Hold.STOPPED, cause)
    return None
