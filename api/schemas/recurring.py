from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field

from api.schemas.common import Body, Id, Name, Prose, Variables, View, optional
from api.schemas.personal import TimeZone
from api.schemas.tasks import BaseBranches, Criteria, Effort, Title
from domain.access import Permission
from domain.projects import Priority

Expression = Annotated[Name, Field(description="Five fields, as in a crontab, or a word such as @daily.")]


class Template(Body):
    title: Title
    description: Prose = ""
    acceptance_criteria: Criteria = []
    agent_id: Id | None = Field(None, description="By default, the first member of the project who is idle.")
    priority: Priority = Priority.NORMAL
    base_branches: BaseBranches = {}
    variables: Variables = {}
    model: Name | None = None
    effort: Effort | None = None


class NewRecurring(Template):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "project_id": "prj_5f2c9a1e",
                    "title": "Update dependencies",
                    "cron": "0 6 * * mon",
                    "time_zone": "UTC",
                }
            ]
        }
    )

    project_id: Id
    cron: Expression
    time_zone: TimeZone
    paused: bool = False


class RecurringEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"paused": True}, {"cron": "30 7 * * mon-fri"}]})

    cron: Expression = optional()
    time_zone: TimeZone = optional()
    paused: bool = optional()
    title: Title = optional()
    agent_id: Id | None = None
    description: Prose = optional()
    priority: Priority = optional()
    acceptance_criteria: Criteria = optional()
    model: Name | None = None
    base_branches: BaseBranches = optional()
    effort: Effort | None = None
    variables: Variables = optional()


class FiringView(View):
    due_at: datetime
    by: str | None = Field(description="Who ran it by hand.")
    task: str | None
    skipped: str | None = Field(description="Why it made no task.")


class ScheduleView(View):
    in_words: str = Field(examples=["At 06:00 on Monday"])
    next_times: list[datetime]


class RecurringView(Template):
    id: str
    project_id: str
    owner_id: str
    cron: str
    time_zone: str
    paused: bool
    in_words: str = Field(examples=["At 06:00 on Monday"])
    next_times: list[datetime] = Field(description="The next five. None while it is paused.")
    allowed: list[Permission] = Field(description="Pausing and running take `tasks:execute`.")
    editable: bool = Field(description="Whether the caller may change more than `paused`.")
    last_firing: FiringView | None
    version: int
    created_at: datetime
