"""Which people work in a project, and in what role."""

from sqlmodel import Field, SQLModel

from domain.access import Grant, Sharing
from store.tables.columns import choice, value


class Member(SQLModel, table=True):
    user_id: str = Field(primary_key=True, foreign_key="user.id", ondelete="CASCADE")
    project_id: str = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE", index=True)
    # A built-in role, or one of the project's own.
    role: str


class Role(SQLModel, table=True):
    project_id: str = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE")
    name: str = Field(primary_key=True)
    permissions: frozenset[Grant] = value(frozenset[Grant])


class Erased(SQLModel, table=True):
    """Who could see a task that is gone. What was said of it elsewhere is for them alone."""

    task_id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    project_id: str = Field(foreign_key="project.id", ondelete="CASCADE", index=True)
    owner_id: str = Field(foreign_key="user.id")
    sharing: Sharing = choice(Sharing)
