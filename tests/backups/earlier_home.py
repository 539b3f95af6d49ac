"""The rows that a release with the schema 0002 stored, and what its API answered for them.

TA-1 has finished, with a comment and a scheduled follow-up. TA-2 waits for approval.
"""

import json
import re
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path
from secrets import token_hex

from store import schema
from store.backups.tables import Contents, Target
from store.engines import open_engine
from store.home import Home

_RECORDED = Path(__file__).with_name("home_at_0002.json").read_text()
_DAY_OF_THE_FOLLOW_UP = re.search(r'"due_at": "([\d-]+)', _RECORDED)[1]


def make_earlier_home(settings, repository, follow_up_in_days=2):
    """Returns the answers, by path."""
    day = (datetime.now(UTC) + timedelta(days=follow_up_in_days)).date().isoformat()
    recorded = json.loads(_RECORDED.replace("REPOSITORY", str(repository)).replace(_DAY_OF_THE_FOLLOW_UP, day))
    home = Home(settings.home)
    (home.root / "installation").write_text(token_hex(4))
    (home.root / "secret.key").write_text("0" * 64)
    home.token.write_text("stoker_made-up-token-of-an-earlier-release\n")
    sql = open_engine(settings, home)
    with schema.transaction(sql, sql.begin_upkeep) as connection:
        target = Target(connection, "0002")
        for name, named_rows in groupby(recorded["rows"], lambda each: each[0]):
            rows = [row for _, row in named_rows]
            target.fill(Contents(name, list(rows[0]), None, [list(row.values()) for row in rows]))
    sql.engine.dispose()
    return recorded["answers"]
