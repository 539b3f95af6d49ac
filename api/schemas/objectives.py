from datetime import datetime
from typing import Any

from pydantic import ConfigDict, Field

from api.schemas.common import AttachmentIds, Body, Id, Name, Prose, Variables, View, optional
from api.schemas.personal import MarkView
from api.schemas.reshaping import AgentIds
from api.schemas.tasks import AttachmentView, BaseBranches, Criteria, Effort, Links, Metadata, Title
from domain.access import Permission


class ObjectiveFields(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"title": "Update the dependencies"}]})

    title: Title = optional()
    description: Prose = optional()
    acceptance_criteria: Criteria = optional()
    agent_ids: AgentIds = optional()
    base_branches: BaseBranches = optional()
    variables: Variables = optional()
    model: Name | None = Field(None, description="For the agents that have the first one's provider.")
    effort: Effort | None = None
    metadata: Metadata = optional()
    links: Links = optional()


class ObjectiveEdit(ObjectiveFields):
    attachment_ids: AttachmentIds = optional()
    before: Id | None = Field(None, description="Put it just before this objective in the list; null puts it last.")


class NewObjective(ObjectiveFields):
    title: Title
    attachment_ids: AttachmentIds = optional()


class ObjectiveView(View):
    id: str
    project_id: str
    owner_id: str
    title: str
    description: str
    acceptance_criteria: list[str]
    agent_ids: list[str]
    base_branches: dict[str, str]
    variables: dict[str, str]
    model: str | None
    effort: str | None
    metadata: dict[str, Any]
    links: list[str]
    attachments: list[AttachmentView]
    starting_files: int = Field(description="How many changed files its tasks begin with, if it came from an import.")
    launches: int = Field(description="How many of its tasks you may see.")
    mark: MarkView
    allowed: list[Permission]
    refusal: str | None = Field(description="Why you may not change it.")
    version: int
    created_at: datetime
