"""Which people work in a project, and in what role."""

from sqlmodel import Field, SQLModel

from domain.access import Grant
from store.tables.columns import value


class Member(SQLModel, table=True):
    user_id: str = Field(primary_key=True, foreign_key="user.id", ondelete="CASCADE")
    project_id: str = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE", index=True)
    # A built-in role, or one of the project's own.
    role: str


class Role(SQLModel, table=True):
    project_id: str = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE")
    name: str = Field(primary_key=True)
    permissions: frozenset[Grant] = value(frozenset[Grant])
