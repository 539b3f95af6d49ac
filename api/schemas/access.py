from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field

from api.schemas.common import Body, Name, View
from domain.access import Grant, Sharing

# A task is made view only on its page, where the preview is.
AtLaunch = Annotated[Literal["private", "shared"], AfterValidator(Sharing)]


class MemberRole(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"role": "developer"}]})

    role: Name


class MemberView(View):
    user_id: str
    name: str
    role: str


class RoleGrants(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"permissions": ["tasks:view", "tasks:approve_any"]}]})

    permissions: Annotated[list[Grant], Field(min_length=1, max_length=100)]


class RoleView(View):
    name: str
    permissions: list[Grant]
    built_in: bool


class SharingChoice(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"sharing": "view_only"}]})

    sharing: Sharing


class SharingView(View):
    sharing: Sharing
    version: int = Field(description="The task's.")
    view_only_refusal: str | None = Field(description="Why this task cannot be shared view only, if it cannot.")
    credentials_warning: str = Field(description="What to tell whoever chooses `shared`.")
    short_secrets_warning: str | None = Field(description="Set if the task was given a value too short to redact.")
