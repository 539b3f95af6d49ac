from sqlmodel import Field, SQLModel


class Installation(SQLModel, table=True):
    """One row, by which a process on a new machine learns whom it has joined, and whether it has the right key."""

    id: str = Field(primary_key=True)
    key_signature: str


class TemporalClaim(SQLModel, table=True):
    """One row: the Temporal namespace that the installation's processes share."""

    id: int = Field(primary_key=True)
    namespace_id: str
    # For people: how the process that made the claim reached it.
    place: str
    # Questions are numbered: the last, the last that was answered, and the last answered with Temporal in reach.
    asked: int = 0
    answered: int = 0
    confirmed: int = 0
