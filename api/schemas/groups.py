from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field

from api.schemas.common import Body, Id, View, optional
from api.schemas.reshaping import Remark
from api.schemas.tasks import Card, Title
from domain.checks import CheckResult
from domain.variants import MAX_VARIANTS, JudgmentState, Pick
from domain.workspace import Change


class NewGroup(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"name": "Three ways to cache", "tasks": ["TA-4", "TA-7"]}]}
    )

    name: Title | None = Field(None, description="By default, its first variant's title.")
    tasks: Annotated[list[Id], Field(min_length=2, max_length=MAX_VARIANTS)] = Field(
        description="Keys, in the order of their tabs. One that is in another group leaves that."
    )


class GroupEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"tasks": ["TA-7", "TA-4"]}]})

    name: Title = optional()
    tasks: Annotated[
        list[Id],
        Field(min_length=1, max_length=MAX_VARIANTS, description="All its variants, in the order of their tabs."),
    ] = optional()


class Picking(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"pick": "winner"}]})

    pick: Pick | None = Field(description="Null takes the mark off. A new winner takes the mark from the old one.")


class Variant(Card):
    pick: Pick | None
    checkpoint: str | None
    checks: list[CheckResult]


class GroupView(View):
    id: str
    project_id: str
    name: str
    variants: list[Variant] = Field(description="Those that you may see, in the order of their tabs.")
    refusal: str | None = Field(description="Why you may not change the group.")
    version: int
    created_at: datetime


class ComparedFile(View):
    repository: str
    path: str
    changes: dict[str, Change] = Field(description="By the key of each variant that changed it.")


class NewJudgment(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"criteria": "The smallest change that works."}]})

    agent_id: Id | None = Field(None, description="By default the project's lead, or else its first member.")
    criteria: Remark = Field("", description="What the judge should weigh above all.")


class Place(View):
    task: str
    reason: str


class JudgmentView(View):
    id: str
    group_id: str
    agent_id: str
    criteria: str
    state: JudgmentState
    reason: str | None = Field(description="Why it is not moving.")
    judge: str | None = Field(description="The key of the hidden task that puts the question, while it does.")
    tasks: list[str] = Field(description="The variants that it is about.")
    ranking: list[Place] = Field(description="The best first. Empty until it is done.")
    summary: str | None = Field(description="The judge's conclusion, or why there is none.")
    outdated: bool = Field(description="A variant's files have changed since the judge saw them.")
    created_at: datetime
    ended_at: datetime | None
