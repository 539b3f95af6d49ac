from datetime import datetime

from sqlmodel import Field, SQLModel

from domain.users import Purpose, TokenKind
from store.tables.columns import choice, random_id, value


class User(SQLModel, table=True):
    id: str = random_id("usr")
    name: str
    administrator: bool
    email: str | None = Field(default=None, unique=True, index=True)
    password_hash: str | None = None
    # The OpenID Connect issuer and subject, with a space between them.
    identity: str | None = Field(default=None, unique=True, index=True)
    # Until they first sign in.
    invited: bool = False
    disabled: bool = False
    signed_in_at: datetime | None = None
    version: int = 1
    created_at: datetime
    # Kept, and disabled, because their tasks name them.
    deleted_at: datetime | None = None


class Token(SQLModel, table=True):
    id: str = random_id("tok")
    user_id: str = Field(foreign_key="user.id")
    kind: TokenKind = choice(TokenKind, default=TokenKind.API)
    # A session's name is the way that it was signed in.
    name: str
    digest: str = Field(unique=True)
    created_at: datetime
    expires_at: datetime | None = None


class Link(SQLModel, table=True):
    """A code that works once."""

    id: str = random_id("lnk")
    user_id: str = Field(foreign_key="user.id")
    purpose: Purpose = choice(Purpose)
    digest: str = Field(unique=True)
    expires_at: datetime
    # When the session that it opens must end, if the token that asked for it expires.
    access_ends_at: datetime | None = None


class Attempt(SQLModel, table=True):
    """A password that was tried, and has not proved right."""

    id: int = Field(default=None, primary_key=True)
    email: str = Field(index=True)
    address: str = Field(index=True)
    at: datetime = Field(index=True)


class AuditEntry(SQLModel, table=True):
    """It holds names, and no foreign key, because it outlives what it speaks of."""

    id: int = Field(default=None, primary_key=True)
    at: datetime
    actor_id: str | None = Field(index=True)
    actor: str | None
    address: str | None
    kind: str = Field(index=True)
    action: str
    subject: str
    details: dict[str, str] = value(dict[str, str], default={})


class Receipt(SQLModel, table=True):
    """The answer given to a request that carried an Idempotency-Key."""

    user_id: str = Field(primary_key=True, foreign_key="user.id")
    key: str = Field(primary_key=True)
    fingerprint: str
    sealed_answer: bytes
    created_at: datetime = Field(index=True)
