"""Looks for secrets in Git LFS files, of which a patch shows only the pointers."""

from pathlib import Path

from activities.packages import large_files
from activities.packages.writer import as_text, chunks_of
from activities.workspace.areas import read_entries
from activities.workspace.diffs import Comparison
from activities.workspace.jobs import stop_if_cancelled
from activities.workspace.store import TaskStore
from domain.redaction import MAX_HELD_BYTES, Redactor


def large_files_with_secrets(store: TaskStore, change: Comparison, redactor: Redactor) -> list[str]:
    if not store.lfs.exists():
        return []
    known = {entry[-40:] for entry in read_entries(store.git, change.old).values()}
    new = {path: entry for path, entry in read_entries(store.git, change.new).items() if entry[-40:] not in known}
    return [as_text(path) for file, path in large_files.behind(store, new).items() if holds_secret(file, redactor)]


def holds_secret(file: Path, redactor: Redactor) -> bool:
    before = b""
    for chunk in chunks_of(file):
        stop_if_cancelled()
        # A secret may lie across two chunks.
        if redactor.holds_known_secret(before + chunk):
            return True
        before = chunk[-MAX_HELD_BYTES:]
    return False
