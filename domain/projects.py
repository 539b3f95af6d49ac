"""A project's settings, and the rules for what reaches its sandboxes as variables."""

import re
from dataclasses import dataclass
from enum import StrEnum

from domain.errors import Invalid

_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,199}")


class SandboxKind(StrEnum):
    DOCKER = "docker"
    HOST = "host"


class Priority(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"
    URGENT = "urgent"

    @property
    def rank(self) -> int:
        """Lower goes first."""
        return -list(Priority).index(self)


@dataclass(frozen=True, slots=True)
class ProjectSettings:
    autopilot: bool = False
    lead_review: bool = False
    hold_when_lost: bool = False


def check_variable_name(name: str) -> str:
    if not _VARIABLE_NAME.fullmatch(name):
        raise Invalid("A variable's name is made of letters, digits and underscores, and does not start with a digit.")
    if name.startswith("STOKER_") or name == "HOME":
        raise Invalid("Stoker sets HOME and every STOKER_ variable itself. Choose another name.")
    return name
