from sqlmodel import Field, SQLModel


class Installation(SQLModel, table=True):
    """One row, by which a process on a new machine learns whom it has joined, and whether it has the right key."""

    id: str = Field(primary_key=True)
    key_signature: str
