from datetime import datetime
from typing import Annotated

from pydantic import AwareDatetime, ConfigDict, Field, HttpUrl, StringConstraints, ValidationError

from api.schemas.agents import ProjectIds
from api.schemas.common import NO_NUL, ONE_LINE, Body, Name, View, optional, rule
from domain.accounts import UsageWindow
from domain.errors import Invalid
from domain.providers import AccountKind


def _check_base_url(url: str) -> None:
    try:
        parsed = HttpUrl(url)
    except ValidationError:
        raise Invalid("give a whole http or https URL, such as https://gateway.example.com/v1.") from None
    if parsed.username or parsed.password or "://" not in url:
        raise Invalid("give an http or https URL, with no user or password in it.")


Credential = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000), NO_NUL]
BaseUrl = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000), ONE_LINE, rule(_check_base_url)]


class NewAccount(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"name": "work", "kind": "anthropic_api_key", "secret": "sk-ant-..."}]}
    )

    name: Name
    kind: AccountKind
    secret: Credential = Field(
        description="An API key, the token that `claude setup-token` prints, or the text of Codex's auth.json."
    )
    base_url: BaseUrl | None = Field(None, description="A gateway or compatible server, as the agent reaches it.")
    server: bool = Field(False, description="A server account serves everyone's tasks in `project_ids`.")
    project_ids: ProjectIds = []


class AccountEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"secret": "sk-ant-..."}]})

    name: Name = optional()
    secret: Credential = optional()
    base_url: BaseUrl | None = None
    project_ids: ProjectIds = optional()


class AccountView(View):
    id: str
    name: str
    kind: AccountKind
    base_url: str | None
    server: bool
    project_ids: list[str]
    windows: list[UsageWindow] = Field(description="Its usage, where the provider reports it.")
    expires_at: datetime | None
    limited_until: datetime | None = Field(description="When its latest usage limit ends, or ended.")
    refusal: str | None = Field(description="Why the provider refused it. Any edit clears this and `limited_until`.")
    version: int
    created_at: datetime


class NewToken(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "ci", "expires_at": "2030-01-01T00:00:00Z"}]})

    name: Name
    expires_at: AwareDatetime | None = None


class TokenView(View):
    id: str
    name: str
    created_at: datetime
    expires_at: datetime | None


class IssuedToken(TokenView):
    token: str = Field(description="Shown only this once.")
