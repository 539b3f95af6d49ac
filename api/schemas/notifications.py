from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field

from api.schemas.common import Body, Line, Name, View, optional
from api.schemas.deliveries import ReceiverView
from domain.notifications import MAX_UNREAD_COUNTED, Occasion

Number = Annotated[int, Field(ge=1, lt=2**31)]
Occasions = Annotated[list[Occasion], AfterValidator(lambda given: [each for each in Occasion if each in given])]


def _examples(*examples: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [*examples]})


class NotificationView(View):
    id: int
    occasion: Occasion
    task: str
    headline: str = Field(examples=["TA-12 is ready for review"])
    title: str = Field(description="The task's. A viewer gets its redacted name.")
    excerpt: str | None = Field(description="The start of the comment that mentions you. A viewer gets none.")
    read: bool
    at: datetime


class Unread(View):
    count: int = Field(description=f"It stops at {MAX_UNREAD_COUNTED}.")
    tasks: list[str] = Field(description="The keys of their tasks. `POST /tasks/{key}/read` reads those of one.")


class Reading(Body):
    """With neither field, all of them."""

    model_config = _examples({"ids": [12]})

    ids: Annotated[list[Number], Field(max_length=1000)] | None = None
    up_to: Number | None = Field(None, description="This id, and all older ones.")


class PreferencesEdit(Body):
    model_config = _examples({"in_app": ["approval", "mention"]})

    in_app: Occasions


class Preferences(View):
    in_app: list[Occasion]
    email_refusal: str | None = Field(description="Why you cannot add the channel `email`, or null.")


class NewChannel(Body):
    model_config = _examples({"address": "email", "occasions": ["approval", "mention"]})

    address: Line = Field(description="An Apprise URL, or `email` for your own address. It is never shown again.")
    name: Name | None = Field(None, description="By default, its service's.")
    occasions: Occasions = [*Occasion]


class ChannelEdit(Body):
    model_config = _examples({"occasions": ["mention"]})

    name: Name = optional()
    occasions: Occasions = optional()
    enabled: bool = optional()


class ChannelView(ReceiverView):
    occasions: list[Occasion]


class Mentionable(View):
    name: str
    viewer: bool = Field(description="They have only the viewer's page, so their notification has no text.")
