"""What is each user's own: pins, snoozes, and the indexes that find what waits for them."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from store.tables.columns import partial_index, task_id
from store.tables.tasks import FollowUp, Task


class Mark(SQLModel, table=True):
    """One user's pin, read state and snooze of one task."""

    task_id: int = task_id(primary_key=True)
    user_id: str = Field(primary_key=True, foreign_key="user.id", index=True)
    pinned: bool = False
    unread: bool = False
    # Set while it is snoozed. With `until_done`, the time is the latest at which it returns.
    snooze_id: str | None = Field(default=None, unique=True)
    snoozed_until: datetime | None = Field(default=None, index=True)
    until_done: bool = False
    # Why its snooze ended, until that has been read.
    returned: str | None = None


class ObjectivePin(SQLModel, table=True):
    """One user has pinned one objective."""

    objective_id: str = Field(primary_key=True, foreign_key="objective.id", ondelete="CASCADE")
    user_id: str = Field(primary_key=True, foreign_key="user.id")
    # Nothing clears it: a snooze is over once this has passed.
    snoozed_until: datetime | None = None


# A query gets a partial index only by repeating its condition. `IS TRUE` keeps a broader index from serving a part.
HELD = """status NOT LIKE '%"hold"_null%'"""
HALTED = """("column" IN ('todo', 'in_progress') AND (state IN ('failed', 'interrupted')
    OR state = 'idle' AND revision_note IS NOT NULL)) IS TRUE"""
REFUSED = """landing LIKE '%"state"_"refused"%'"""
UNLANDED = """("column" = 'done' AND changed_files > 0 AND bases != '[]'
    AND checkpoint != coalesce(landed_checkpoint, '')) IS TRUE"""
QUEUED = "(turn IS NULL AND due_at IS NULL) IS TRUE"

for _table, _name, _column, _condition in (
    (Task, "held", "position", HELD),
    (Task, "halted", "position", HALTED),
    (Task, "refused", "position", REFUSED),
    (Task, "unlanded", "position", UNLANDED),
    (FollowUp, "queued", "task_id", QUEUED),
):
    SQLModel.metadata.tables[str(_table.__tablename__)].append_constraint(
        partial_index(f"ix_{_table.__tablename__}_{_name}", _column, where=" ".join(_condition.split()))
    )
