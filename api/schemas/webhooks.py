from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field, HttpUrl

from api.schemas.common import Body, Id, Line, Name, optional
from api.schemas.deliveries import ReceiverView
from domain.webhooks import WebhookEvent


def _http_url(text: str) -> str:
    try:
        return str(HttpUrl(text))
    except ValueError:
        raise ValueError("give an http or https address, such as https://ci.example.com/stoker.") from None


Url = Annotated[Line, AfterValidator(_http_url), Field(description="Only its scheme, host and port are shown again.")]
Events = Annotated[list[WebhookEvent], Field(max_length=100, description="Empty means all, and any added later.")]
Projects = Annotated[list[Id], Field(max_length=1000, description="Empty means every project.")]


class NewWebhook(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"name": "CI", "url": "https://ci.example.com/stoker", "events": ["task.done"]}]
        }
    )

    name: Name
    url: Url
    events: Events = []
    project_ids: Projects = []


class WebhookEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"enabled": False}]})

    name: Name = optional()
    url: Url = optional()
    events: Events = optional()
    project_ids: Projects = optional()
    enabled: bool = optional()


class Rotation(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"overlap_hours": 24}]})

    overlap_hours: float = Field(24, ge=0, le=720, description="How long the old secret signs too.")


class WebhookView(ReceiverView):
    events: list[WebhookEvent]
    project_ids: list[str]
    old_secret_expires_at: datetime | None


class WebhookWithSecret(WebhookView):
    secret: str = Field(description="It is shown only this once.")
