"""Drafts the next migration from the tables: python -m store.migrations.draft "What it adds"."""

import sys

from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from store.revisions import MIGRATIONS

if __name__ == "__main__":
    with create_engine("sqlite://").begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "head")
        number = len(list(MIGRATIONS.glob("versions/*.py"))) + 1
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
