"""A project's settings, and the rules for what reaches its sandboxes as variables."""

import re
from dataclasses import dataclass
from enum import StrEnum

from domain.access import Sharing
from domain.budgets import Amounts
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


class TaskKind(StrEnum):
    WORK = "work"
    # Questions to a lead.
    PLAN = "plan"
    REVIEW = "review"
    # Questions to any agent.
    HANDOFF = "handoff"
    JUDGE = "judge"
    SIDE_CHAT = "side_chat"
    ASK = "ask"


# One user's questions. They take no slot, and no route gives out the task that puts one, to anybody.
ASIDES = (TaskKind.SIDE_CHAT, TaskKind.ASK)


class LandingMode(StrEnum):
    # Merge into a local repository, and push a branch to a remote one.
    AUTO = "auto"
    BRANCH = "branch"
    PULL_REQUEST = "pull_request"


@dataclass(frozen=True, slots=True)
class McpServer:
    """Another MCP server for a project's agents, over streamable HTTP."""

    name: str
    url: str
    # The name of the project secret that is its bearer token.
    token_secret: str | None = None


@dataclass(frozen=True, slots=True)
class ProjectSettings:
    autopilot: bool = False
    lead_review: bool = False
    hold_when_lost: bool = False
    # A silent worker's tasks go on elsewhere without waiting for a person.
    takeover: bool = False
    reuse_setup: bool = True
    # Autopilot starts nothing while this many tasks are under way, or wait in review.
    max_running: int | None = None
    max_in_review: int | None = None
    # How often in a row failed checks go back to the agent.
    check_retries: int = 2
    landing: LandingMode = LandingMode.AUTO
    land_approved: bool = False
    # How often a pull request's failed checks and reviews go to the agent by themselves, and whether its answer lands.
    feedback_rounds: int = 0
    push_fixes: bool = False
    default_sharing: Sharing = Sharing.PRIVATE
    # The app server, for people to try a task's work.
    app_command: str | None = None
    app_port: int = 3000
    # What agents may set going by themselves, below one root task.
    max_child_depth: int = 3
    max_children: int = 20
    max_self_wakes: int = 10
    family_budget: Amounts = Amounts(cost_usd=50, tokens=100_000_000, seconds=24 * 3600)  # noqa: RUF009  (it is frozen)


def check_variable_name(name: str) -> str:
    if not _VARIABLE_NAME.fullmatch(name):
        raise Invalid("A variable's name is made of letters, digits and underscores, and does not start with a digit.")
    if name.startswith("STOKER_") or name == "HOME":
        raise Invalid("Stoker sets HOME and every STOKER_ variable itself. Choose another name.")
    return name
