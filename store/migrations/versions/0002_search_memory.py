"""The full-text index of a project's memory. An entry's text is never edited, so in SQLite two triggers keep it."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE INDEX memory_search ON memory USING gin (to_tsvector('english', text))")
        return
    op.execute(
        "CREATE VIRTUAL TABLE memory_search "
        "USING fts5(text, content=memory, content_rowid=id, tokenize='porter unicode61')"
    )
    op.execute(
        "CREATE TRIGGER memory_added AFTER INSERT ON memory BEGIN "
        "INSERT INTO memory_search(rowid, text) VALUES (new.id, new.text); END"
    )
    op.execute(
        "CREATE TRIGGER memory_removed AFTER DELETE ON memory BEGIN "
        "INSERT INTO memory_search(memory_search, rowid, text) VALUES ('delete', old.id, old.text); END"
    )
