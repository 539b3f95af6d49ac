from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, ConfigDict, Field

from api.schemas.access import AtLaunch
from api.schemas.accounts import BaseUrl
from api.schemas.common import Body, Branch, Id, Line, Name, Script, Value, Variables, View, optional, rule
from api.schemas.spending import BudgetEdit
from domain.access import Permission
from domain.budgets import Amounts
from domain.checks import Check
from domain.errors import Invalid
from domain.limits import MAX_REPOSITORIES
from domain.projects import LandingMode, McpServer, ProjectSettings
from domain.redaction import MIN_SECRET_LENGTH
from domain.workspace import Repository, check_url, repository_names


class NewRepository(Body):
    url: Annotated[Line, rule(check_url), Field(description="An https or ssh URL, or an absolute path.")]
    branch: Branch | None = Field(None, description="By default, the repository's own default branch.")
    token: Line | None = Field(None, description="For an https URL. Stored encrypted, and never given to a sandbox.")


Repositories = Annotated[list[NewRepository], Field(max_length=MAX_REPOSITORIES)]


Named = TypeVar("Named", "NewCheck", "NewMcpServer")


def _refuse_own_name(name: str) -> None:
    if name == "stoker":
        raise Invalid("that is the name of Stoker's own server.")


Count = Annotated[int, Field(ge=0, le=10_000)]
Limit = Annotated[int, Field(ge=1, le=1_000_000)]


class SettingsEdit(Body):
    autopilot: bool = optional()
    lead_review: bool = optional()
    hold_when_lost: bool = optional()
    takeover: bool = optional()
    reuse_setup: bool = optional()
    max_running: Limit | None = Field(None, description="Autopilot starts nothing while this many tasks are under way.")
    max_in_review: Limit | None = Field(None, description="Autopilot starts nothing while this many wait in review.")
    check_retries: Count = optional()
    landing: LandingMode = optional()
    land_approved: bool = optional()
    feedback_rounds: Count = optional()
    push_fixes: bool = optional()
    default_sharing: AtLaunch = optional()
    app_command: Script | None = Field(None, description="Runs the app in a task's sandbox, in the foreground.")
    app_port: Annotated[int, Field(ge=1, le=65535)] = optional()
    max_child_depth: Count = optional()
    max_children: Count = optional()
    max_self_wakes: Count = optional()
    family_budget: BudgetEdit = optional()

    def values(self) -> dict[str, Any]:
        budget = self.family_budget
        return self.given() | (
            {"family_budget": Amounts(budget.max_cost_usd, budget.max_tokens, budget.max_seconds)} if budget else {}
        )


class NewCheck(Body):
    name: Name
    command: Script


class NewMcpServer(Body):
    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,19}$"), rule(_refuse_own_name)]
    url: BaseUrl
    token_secret: Name | None = Field(None, description="The project secret that is its bearer token.")


def _distinct(named: list[Named]) -> list[Named]:
    if len({each.name for each in named}) < len(named):
        raise ValueError("each needs a name of its own.")
    return named


Checks = Annotated[list[NewCheck], Field(max_length=50), AfterValidator(_distinct)]
McpServers = Annotated[list[NewMcpServer], Field(max_length=20), AfterValidator(_distinct)]


class NewProject(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"name": "shop", "repositories": [{"url": "/srv/git/shop"}], "setup_command": "npm ci"}]
        }
    )

    name: Name
    repositories: Repositories = []
    image: Line | None = Field(None, description="Any glibc image with sh and git. By default, the service's.")
    setup_command: Script | None = Field(
        None, description="Runs before a task's first turn, unless its result can be reused."
    )
    variables: Variables = {}
    settings: SettingsEdit = SettingsEdit()
    lead_id: Id | None = Field(None, description="By default, the organization's lead.")
    checks: Checks = []
    mcp_servers: McpServers = []


class ProjectEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"setup_command": "uv sync"}]})

    name: Name = optional()
    repositories: Repositories = optional()
    image: Line | None = None
    setup_command: Script | None = None
    variables: Variables = optional()
    settings: SettingsEdit = optional()
    lead_id: Id | None = None
    checks: Checks = optional()
    mcp_servers: McpServers = optional()
    archived: bool = optional()


def as_values(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The domain's values, in place of the request's."""
    kinds = {"checks": Check, "mcp_servers": McpServer}
    return {
        name: [kinds[name](**each.everything()) for each in given] if name in kinds else given
        for name, given in fields.items()
    }


def named(repositories: Sequence[NewRepository]) -> list[Repository]:
    names = repository_names([each.url for each in repositories])
    return [Repository(name, each.url, each.branch) for name, each in zip(names, repositories, strict=True)]


def tokens_in(repositories: Sequence[NewRepository]) -> dict[str, Any]:
    return {each.url: each.token for each in repositories if each.token}


class ProjectView(View):
    id: str
    name: str
    repositories: list[Repository]
    image: str | None
    setup_command: str | None
    variables: dict[str, str]
    settings: ProjectSettings
    lead_id: str | None
    checks: list[Check]
    mcp_servers: list[McpServer]
    archived: bool
    demo: bool
    allowed: list[Permission] = Field(description="What the caller may do here, to a task of their own.")
    version: int
    created_at: datetime


class SecretValue(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"value": "s3cr3t-t0ken"}]})

    value: Value

    @property
    def warning(self) -> str | None:
        short = len(self.value.strip()) < MIN_SECRET_LENGTH
        return f"A value of fewer than {MIN_SECRET_LENGTH} characters is not redacted from output." if short else None


class SecretView(View):
    name: str
    created_at: datetime
    warning: str | None = None
