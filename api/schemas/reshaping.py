from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from api.schemas.common import NO_NUL, AttachmentIds, Body, Id, Name, Prose, View, optional
from api.schemas.tasks import Criteria, Effort, TaskView, Title
from domain.forks import Context
from domain.limits import MAX_INSTRUCTION_CHARS
from domain.outcomes import Ending
from domain.variants import MAX_VARIANTS

TurnNumber = Annotated[int, Field(ge=0, lt=2**31, description="0 is the task's own instructions.")]
Remark = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_INSTRUCTION_CHARS), NO_NUL]
AgentIds = Annotated[list[Id], Field(max_length=MAX_VARIANTS, description="One task for each. Several make a group.")]


class NewFork(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"turn": 1, "context": "compact"}]})

    turn: TurnNumber | None = Field(
        None, description="The last turn that it takes. By default all, and the present files."
    )
    context: Context = Context.FULL
    agent_id: Id = optional()
    account_id: Id = optional()
    model: Name = optional()
    effort: Effort = optional()
    title: Title = optional()


class NewRewind(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"turn": 0, "files": True, "reason": "Wrong module"}]})

    turn: TurnNumber
    files: bool = Field(False, description="Also put the files back as that turn left them.")
    reason: Remark | None = Field(None, description="The agent is told it with its next prompt.")


class Undo(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"rewind": 1}]})

    rewind: int | None = Field(None, ge=1, lt=2**31, description="Its number. By default, the latest that stands.")


class Launch(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"agent_ids": ["agt_5f2c9a1e"]}]})

    agent_ids: AgentIds = []
    title: Title = optional()
    description: Prose = optional()
    acceptance_criteria: Criteria = optional()
    attachment_ids: AttachmentIds = Field([], description="Each replaces an earlier file of the same name.")
    start: bool = True


class Resubmission(Launch):
    model_config = ConfigDict(json_schema_extra={"examples": [{"agent_ids": ["agt_1f0c9a7e"], "as_variant": True}]})

    as_variant: bool = Field(False, description="Put them in the task's own group, which is made if it has none.")


class Launched(View):
    tasks: list[TaskView]
    group_id: str | None


class TurnView(View):
    number: int
    follows: int | None = Field(description="The turn before it in its conversation.")
    rewound: bool = Field(description="A rewind has left it out of the conversation.")
    inherited: bool = Field(description="It took place in the task that this one was forked from.")
    prompt: str = Field(description="Its start. The whole is in the `prompt` event.")
    reply: str | None = Field(description="The start of the agent's last reply, or of why the turn ended.")
    ending: Ending | None
    agent_id: str | None
    has_files: bool = Field(description="Its files were saved, so a rewind or a fork can bring them back.")
    started_at: datetime
    ended_at: datetime | None


class RewindView(View):
    number: int
    turn: int
    from_turn: int
    files: bool
    reason: str | None
    by: str
    undoes: int | None = Field(description="Set for an undo, which can itself be undone by its number.")
    undone: bool
    at: datetime


class HandoffView(View):
    text: str
