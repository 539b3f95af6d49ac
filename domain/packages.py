"""What a task's package may hold, and how it is brought in."""

from dataclasses import dataclass
from enum import StrEnum

from domain.limits import MIB

MAX_DELTA_BYTES = 256 * MIB
MAX_DELTA_FILES = 20_000
MAX_PACKAGE_FILES = 250_000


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

    # Its key there, or the name of a folder.
    source: str
    workspace: WorkspaceMode
    # What the package came to. While this is the task's checkpoint, the package is what an export gives.
    checkpoint: str | None = None
    # How the project's repositories differ from those that it was exported from.
    differences: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
