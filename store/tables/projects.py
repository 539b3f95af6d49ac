from datetime import datetime
from enum import StrEnum

from sqlmodel import Field, SQLModel

from domain.accounts import UsageWindow
from domain.checks import Check
from domain.permissions import Permissions
from domain.projects import McpServer, ProjectSettings
from domain.providers import AccountKind, Provider
from domain.workspace import Repository
from store.tables.columns import choice, random_id, value


class Project(SQLModel, table=True):
    id: str = random_id("prj")
    name: str
    repositories: list[Repository] = value(list[Repository], default=[])
    image: str | None = None
    setup_command: str | None = None
    variables: dict[str, str] = value(dict[str, str], default={})
    settings: ProjectSettings = value(ProjectSettings, default=ProjectSettings())
    # Whether autopilot works here, since every finished run asks for it.
    autopilot: bool = Field(default=False, index=True)
    # No foreign key, which would close a cycle of tables. An agent's row is never deleted.
    lead_id: str | None = None
    checks: list[Check] = value(list[Check], default=[])
    mcp_servers: list[McpServer] = value(list[McpServer], default=[])
    archived: bool = False
    # No webhook follows it, so its tasks need not look for one. Any change of a webhook clears it.
    unwatched: bool = False
    demo: bool = False
    version: int = 1
    created_at: datetime


class SecretUse(StrEnum):
    VARIABLE = "variable"
    REPOSITORY = "repository"
    ACCOUNT = "account"
    FILE = "file"
    PERSONAL = "personal"


class Secret(SQLModel, table=True):
    """A replaced or removed secret is retired, not deleted: old files and output must still be redacted."""

    id: str = random_id("sec")
    project_id: str | None = Field(default=None, foreign_key="project.id", ondelete="CASCADE", index=True)
    # Of a personal secret, or a member's own account. A user's row is never deleted.
    owner_id: str | None = None
    use: SecretUse = choice(SecretUse)
    name: str
    sealed: bytes
    created_at: datetime
    retired_at: datetime | None = None


class Account(SQLModel, table=True):
    id: str = random_id("acc")
    name: str
    kind: AccountKind = choice(AccountKind)
    secret_id: str = Field(foreign_key="secret.id")
    base_url: str | None = None
    # With no owner it is a server account, which serves only the projects that it is granted to.
    owner_id: str | None = Field(default=None, foreign_key="user.id")
    project_ids: list[str] = value(list[str], default=[])
    # What the provider has reported.
    windows: list[UsageWindow] = value(list[UsageWindow], default=[])
    expires_at: datetime | None = None
    limited_until: datetime | None = None
    refusal: str | None = None
    version: int = 1
    created_at: datetime


class Agent(SQLModel, table=True):
    id: str = random_id("agt")
    name: str
    role: str = ""
    expertise: str = ""
    job_description: str = ""
    provider: Provider = choice(Provider)
    model: str | None = None
    command: str | None = None
    account_id: str | None = Field(default=None, foreign_key="account.id")
    permissions: Permissions = value(Permissions, default=Permissions())
    require_approval: bool = False
    organization_lead: bool = False
    max_parallel: int = 1
    time_limit_seconds: int
    stall_limit_seconds: int
    demo: bool = False
    version: int = 1
    created_at: datetime
    # Kept, because its runs name it.
    deleted_at: datetime | None = None


class Membership(SQLModel, table=True):
    project_id: str = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE")
    agent_id: str = Field(primary_key=True, foreign_key="agent.id", index=True)


class PauseAll(SQLModel, table=True):
    """While this row exists, everything is paused."""

    id: int = Field(default=1, primary_key=True)
    by: str
    since: datetime
