"""Who an OpenID Connect provider says that someone is, and whether that lets them in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from domain.errors import Invalid, Unauthenticated
from domain.limits import MAX_NAME_CHARS
from domain.users import check_email


class Refusal(StrEnum):
    """The sign-in page is sent one of these and never a sentence, so that no link can put words on it."""

    EXPIRED = "expired"
    DECLINED = "declined"
    PROVIDER = "provider"
    UNVERIFIED = "unverified"
    NOT_INVITED = "not_invited"
    TAKEN = "taken"
    DISABLED = "disabled"


class Refused(Unauthenticated):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal)
        self.refusal = refusal


@dataclass(frozen=True, slots=True)
class Identity:
    issuer: str
    subject: str
    # Only one that the provider vouches for.
    email: str | None
    name: str

    @classmethod
    def of(cls, claims: Mapping[str, Any], trust_email: bool) -> "Identity":
        email, verified = str(claims.get("email")).strip().lower(), claims.get("email_verified")
        # Some providers send the word. One that says no is believed, whatever the setting.
        vouched = verified is True or verified == "true" or (trust_email and verified is None)
        try:
            check_email(email)
        except Invalid:
            vouched = False
        # Outside ASCII, lower-casing maps different addresses to one.
        vouched = vouched and str(claims["email"]).isascii()
        name = " ".join("".join(filter(str.isprintable, str(claims.get("name") or ""))).split())
        name = (name or email.partition("@")[0])[: MAX_NAME_CHARS // 2]
        return cls(claims["iss"], str(claims["sub"]), email if vouched else None, name)

    @property
    def key(self) -> str:
        return f"{self.issuer} {self.subject}"

    def may_replace(self, key: str | None) -> bool:
        """A provider may hand an old address to a new person, who must not inherit the user."""
        return key is None or key.partition(" ")[0] != self.issuer

    def may_join(self, domains: Collection[str]) -> bool:
        return self.email is not None and self.email.partition("@")[2] in {each.lower() for each in domains}
