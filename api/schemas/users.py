from datetime import datetime
from typing import Annotated, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from api.schemas.accounts import NewToken
from api.schemas.common import ONE_LINE, Body, Id, Name, View, optional, rule
from domain.users import MAX_PASSWORD_CHARS, UserState, check_email, check_password
from store.tables import User

TypedEmail = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1, max_length=254), ONE_LINE
]
Email = Annotated[TypedEmail, rule(check_email)]
Password = Annotated[str, StringConstraints(min_length=1, max_length=MAX_PASSWORD_CHARS)]
NewPassword = Annotated[Password, rule(check_password)]
Code = Annotated[Id, Field(description="The part of the link after the #.")]


class NewSession(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"code": "..."}, {"email": "name@example.com", "password": "..."}]}
    )

    code: Code | None = None
    email: TypedEmail | None = None
    password: Password | None = None

    @model_validator(mode="after")
    def one_way_in(self) -> Self:
        if (bool(self.email), bool(self.password)) != (not self.code, not self.code):
            raise ValueError("give either `code`, or `email` and `password`.")
        return self


class InvitationCode(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"code": "..."}]})

    code: Code


class Acceptance(InvitationCode):
    model_config = ConfigDict(json_schema_extra={"examples": [{"code": "...", "password": "..."}]})

    password: NewPassword


class NewUser(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "tester", "email": "tester@example.com"}]})

    name: Name
    email: Email
    administrator: bool = False


class ProfileEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "tester"}]})

    name: Name = optional()


class UserEdit(ProfileEdit):
    model_config = ConfigDict(json_schema_extra={"examples": [{"disabled": True}]})

    email: Email = optional()
    administrator: bool = optional()
    disabled: bool = optional()


class PasswordChange(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"current_password": "...", "password": "..."}]})

    current_password: Password | None = Field(None, description="Needed if you have one.")
    password: NewPassword


class TokenByPassword(NewToken):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"name": "laptop", "email": "name@example.com", "password": "..."}]}
    )

    email: TypedEmail
    password: Password


class SingleSignOn(View):
    name: str
    url: str = Field(description="Where to send the browser. `?next=/path` names the page to end on.")


class SignInMethods(View):
    password: bool
    min_password_length: int
    single_sign_on: SingleSignOn | None


class UserView(View):
    id: str
    name: str
    email: str | None
    administrator: bool
    state: UserState
    has_password: bool
    single_sign_on: bool = Field(description="Whether they have signed in through the OpenID Connect provider.")
    signed_in_at: datetime | None
    version: int
    created_at: datetime


class LinkView(View):
    url: str = Field(description="It works once, and is shown only this once.")
    expires_at: datetime


class InvitedUser(UserView):
    invitation: LinkView


def user_view(user: User) -> UserView:
    state = UserState.DISABLED if user.disabled else UserState.INVITED if user.invited else UserState.ACTIVE
    return UserView.of(user, state=state, has_password=bool(user.password_hash), single_sign_on=bool(user.identity))
