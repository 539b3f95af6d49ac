from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any

from pydantic import ConfigDict, Field, StringConstraints

from api.schemas.common import NO_NUL, Body, Id, Name, Script, View, optional, rule
from domain.errors import Invalid
from domain.permissions import Permissions
from domain.providers import AccountKind, Provider
from domain.templates import TEMPLATES, Template

Trait = Annotated[str, StringConstraints(max_length=8000), NO_NUL]
Parallel = Annotated[int, Field(ge=1, le=10_000, description="How many turns it may have open at once.")]
Seconds = Annotated[int, Field(ge=1, le=365 * 24 * 3600)]
ProjectIds = Annotated[list[Id], Field(max_length=1000)]


class PermissionsEdit(Body):
    read: bool = optional()
    write: bool = optional()
    shell: bool = optional()
    network: bool = optional()


def _check_template(name: str) -> None:
    if name not in TEMPLATES:
        raise Invalid(f"the templates are {', '.join(TEMPLATES)}.")


class NewAgent(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"name": "Claude", "provider": "claude-code", "project_ids": ["prj_5f2c9a1e"]}]}
    )

    name: Name
    provider: Provider
    project_ids: ProjectIds = []
    template: Annotated[Name, rule(_check_template)] | None = Field(None, description="Fills the fields left out.")
    role: Trait = ""
    expertise: Trait = ""
    job_description: Trait = ""
    model: Name | None = None
    command: Script | None = Field(None, description="For the providers `command` and `acp`: run by `sh -c`.")
    account_id: Id | None = Field(None, description="By default, the task owner's newest account that fits.")
    permissions: PermissionsEdit = PermissionsEdit()
    require_approval: bool = False
    organization_lead: bool = Field(False, description="It leads the projects that have no lead, and takes no tasks.")
    max_parallel: Parallel = 1
    time_limit_seconds: Seconds = Field(4 * 3600, description="For one turn, not counting set-up and pauses.")
    stall_limit_seconds: Seconds = Field(30 * 60, description="How long it may give no sign of life.")

    def columns(self) -> dict[str, Any]:
        template = TEMPLATES.get(self.template or "")
        preset = {name: getattr(template, name) for name in Template.__slots__} if template else {}
        permissions = replace(template.permissions if template else Permissions(), **self.permissions.given())
        others = ("project_ids", "template")
        return self.everything(*others) | preset | self.given(*others) | {"permissions": permissions}


class AgentEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"max_parallel": 4}]})

    name: Name = optional()
    provider: Provider = optional()
    project_ids: ProjectIds = optional()
    role: Trait = optional()
    expertise: Trait = optional()
    job_description: Trait = optional()
    model: Name | None = None
    command: Script | None = None
    account_id: Id | None = None
    permissions: PermissionsEdit = optional()
    require_approval: bool = optional()
    organization_lead: bool = optional()
    max_parallel: Parallel = optional()
    time_limit_seconds: Seconds = optional()
    stall_limit_seconds: Seconds = optional()


class AgentView(View):
    id: str
    name: str
    provider: Provider
    project_ids: list[str]
    assignable_in: list[str] = Field(description="Its projects, but for those that it leads.")
    role: str
    expertise: str
    job_description: str
    model: str | None
    command: str | None
    account_id: str | None
    permissions: Permissions
    require_approval: bool
    organization_lead: bool
    max_parallel: int
    time_limit_seconds: int
    stall_limit_seconds: int
    demo: bool = Field(description="A demo project's agent, which cannot be changed.")
    working_on: list[str] = Field(description="The keys of the tasks in which it has a turn open.")
    version: int
    created_at: datetime


class TemplateView(View):
    name: str
    role: str
    expertise: str
    job_description: str
    permissions: Permissions
    require_approval: bool


class ProviderView(View):
    name: Provider
    accounts: list[AccountKind] = Field(description="The kinds that sign it in. None means that it needs none.")
    needs_command: bool
    redirect: str
