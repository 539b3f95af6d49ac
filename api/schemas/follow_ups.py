from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BeforeValidator, ConfigDict, Field, model_validator

from api.schemas.common import AttachmentIds, Body, Id, Name, Prompt, View, optional, rule
from domain.errors import Invalid
from domain.limits import MAX_INSTRUCTION_CHARS
from domain.permissions import Permissions
from domain.scheduling import Preset, time_of, zone_named


def _check_length(text: str) -> None:
    if len(text) > MAX_INSTRUCTION_CHARS:
        raise Invalid(
            f"an instruction may have {MAX_INSTRUCTION_CHARS:,} characters at most, and this has {len(text):,}. "
            "Attach the rest as a file."
        )


def _refuse_numbers(given: object) -> object:
    if not isinstance(given, str) or "-" not in given[1:]:
        raise ValueError("give an RFC 3339 time with its zone, as in 2030-01-31T09:00:00+01:00.")
    return given


Instruction = Annotated[Prompt, rule(_check_length), Field(description="8,000 characters at most.")]
RunId = Annotated[Id | None, Field(description="Refuse it if this run has ended.")]


class Timed(Body):
    send_at: Annotated[AwareDatetime, BeforeValidator(_refuse_numbers)] | None = Field(
        None, description="Up to 30 days ahead."
    )
    preset: Preset | None = Field(None, description="In place of `send_at`.")
    time_zone: Annotated[Name, rule(zone_named)] | None = Field(None, description="The sender's, for a preset.")

    @model_validator(mode="after")
    def check_one_time(self) -> Self:
        if self.send_at and self.preset:
            raise ValueError("give send_at or preset, not both.")
        if self.preset not in (None, Preset.IN_1_HOUR) and not self.time_zone:
            raise ValueError("that preset needs the sender's time_zone, such as Europe/Paris.")
        return self

    def time(self, now: datetime) -> datetime | None:
        return time_of(self.preset, zone_named(self.time_zone or "UTC"), now) if self.preset else self.send_at


class NewFollowUp(Timed):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"text": "Also update the changelog."},
                {"text": "Check the nightly build.", "preset": "tomorrow_morning", "time_zone": "Europe/Paris"},
            ]
        }
    )

    text: Prompt
    model: Name | None = None
    attachment_ids: AttachmentIds = []
    approve: bool = Field(False, description="Approve the run that it starts.")
    run_id: RunId = None


class FollowUpEdit(Timed):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Update the manual too."}, {"before": None}]})

    text: Prompt = optional()
    model: Name | None = None
    attachment_ids: AttachmentIds = optional()
    before: Id | None = Field(None, description="Put it just before this queued follow-up; null puts it last.")


class Redirect(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Leave the schema alone; fix the query."}]})

    text: Instruction
    run_id: RunId = None
    attachment_ids: AttachmentIds = []


class GivenTask(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": "Fix the flaky test\nIt fails one run in ten."}]}
    )

    text: Instruction
    project_id: Id | None = Field(None, description="Needed if the agent is a member of several.")
    attachment_ids: AttachmentIds = []


class Interrupt(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"send_queue": True}]})

    send_queue: bool = Field(False, description="Go on with the queued follow-ups, instead of holding them.")


class Approval(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"later_runs": True}]})

    later_runs: bool = Field(False, description="Also approve every later run of this task by the same agent.")
    permissions: Permissions | None = Field(None, description="As you were shown them. Refuse it if they have changed.")


class NewNote(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "The staging database is read-only."}]})

    text: Prompt


class FollowUpView(View):
    id: str
    author_id: str | None
    from_itself: bool = Field(description="The task's own agent sent it, as a wake-up.")
    state: Literal["scheduled", "queued", "sent"]
    text: str
    model: str | None
    attachment_ids: list[str]
    approved: bool
    send_at: datetime | None = Field(description="Set if it is, or was, scheduled.")
    turn: int | None = Field(description="The turn that took it.")
    version: int
    created_at: datetime


class ListedFollowUp(FollowUpView):
    author: str | None = Field(description="A name. Null for one from an agent, or from Stoker.")
    editable: bool = Field(description="The caller may change its text, attachments, model and time.")
    rewound: bool = Field(description="A rewind has taken its turn out of the conversation.")


class SchedulePreset(View):
    preset: Preset
    send_at: datetime
