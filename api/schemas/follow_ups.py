from datetime import datetime

from pydantic import ConfigDict, Field

from api.schemas.common import AttachmentIds, Body, Id, Name, Prompt, View


class NewFollowUp(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Also update the changelog."}]})

    text: Prompt
    model: Name | None = None
    attachment_ids: AttachmentIds = []


class Redirect(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Leave the schema alone; fix the query."}]})

    text: Prompt
    run_id: Id | None = Field(None, description="Refuse it if the task has moved on to another run.")
    attachment_ids: AttachmentIds = []


class Interrupt(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"send_queue": True}]})

    send_queue: bool = Field(False, description="Go on with the queued follow-ups, instead of holding them.")


class NewNote(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "The staging database is read-only."}]})

    text: Prompt


class FollowUpView(View):
    id: str
    author_id: str | None
    text: str
    model: str | None
    version: int
    created_at: datetime
