from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field

from api.schemas.common import Body, Branch, Line, Name, Script, Value, Variables, View, optional, rule
from domain.limits import MAX_REPOSITORIES
from domain.projects import ProjectSettings
from domain.workspace import Repository, check_url, repository_names


class NewRepository(Body):
    url: Annotated[Line, rule(check_url), Field(description="An https or ssh URL, or an absolute path.")]
    branch: Branch | None = Field(None, description="By default, the repository's own default branch.")
    token: Line | None = Field(None, description="For an https URL. Stored encrypted, and never given to a sandbox.")


Repositories = Annotated[list[NewRepository], Field(max_length=MAX_REPOSITORIES)]


def _refuse_lead_review(wanted: bool) -> bool:
    if wanted:
        raise ValueError("this version of Stoker has no leads, so a person reviews each task. Leave it off.")
    return wanted


class SettingsEdit(Body):
    autopilot: bool = optional()
    lead_review: Annotated[bool, AfterValidator(_refuse_lead_review)] = optional()
    hold_when_lost: bool = optional()


class NewProject(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"name": "shop", "repositories": [{"url": "/srv/git/shop"}], "setup_command": "npm ci"}]
        }
    )

    name: Name
    repositories: Repositories = []
    image: Line | None = Field(None, description="Any glibc image with sh and git. By default, the service's.")
    setup_command: Script | None = Field(None, description="Runs once in each new sandbox.")
    variables: Variables = {}
    settings: SettingsEdit = SettingsEdit()


class ProjectEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"setup_command": "uv sync"}]})

    name: Name = optional()
    repositories: Repositories = optional()
    image: Line | None = None
    setup_command: Script | None = None
    variables: Variables = optional()
    settings: SettingsEdit = optional()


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
    demo: bool
    version: int
    created_at: datetime


class SecretValue(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"value": "s3cr3t-t0ken"}]})

    value: Value


class SecretView(View):
    name: str
    created_at: datetime
    warning: str | None = None
