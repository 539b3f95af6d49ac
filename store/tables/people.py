from datetime import datetime

from sqlmodel import Field, SQLModel

from store.tables.columns import random_id


class User(SQLModel, table=True):
    id: str = random_id("usr")
    name: str
    administrator: bool
    created_at: datetime


class Token(SQLModel, table=True):
    id: str = random_id("tok")
    user_id: str = Field(foreign_key="user.id")
    name: str
    digest: str = Field(unique=True)
    created_at: datetime
    expires_at: datetime | None = None


class Receipt(SQLModel, table=True):
    """The answer given to a request that carried an Idempotency-Key."""

    user_id: str = Field(primary_key=True, foreign_key="user.id")
    key: str = Field(primary_key=True)
    fingerprint: str
    sealed_answer: bytes
    created_at: datetime = Field(index=True)
