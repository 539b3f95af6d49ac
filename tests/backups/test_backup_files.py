"""What changes while a backup is taken, and the files that a restore refuses. No service runs."""

import asyncio
import io
import os
import random
import shutil
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlmodel import select

from activities.backups.restoring import Restore
from activities.backups.taking import Backup
from activities.blobs.moving import join_bucket
from activities.workspace.copies import copy_store, tree_of_files
from activities.workspace.jobs import in_thread
from activities.workspace.mirrors import Snapshot
from activities.workspace.workspaces import Workspaces
from domain.errors import Conflict, Invalid, Unavailable
from domain.landing import LandingStatus
from domain.workspace import Base
from store.backups.envelope import CHUNK_BYTES, Envelope, seal
from store.database import Database
from store.home import Home
from store.settings import Settings
from store.tables import Attachment, Landing, Task
from tests.backups.earlier_home import make_earlier_home
from tests.backups.offline import PASSPHRASE, UNSEEN, write
from tests.store.test_schema import prepared
from tests.support.environment import cleared_environment
from tests.support.service import STOKER
from tests.support.waiting import eventually


@pytest.fixture
def original(tmp_path):
    settings = Settings(home=tmp_path / "original")
    make_earlier_home(settings, tmp_path / "shop", follow_up_in_days=-1)
    return settings


def job(work, *arguments):
    return asyncio.run(in_thread(lambda: work(*arguments)))


def checkpoint(store, folder, content, previous=None):
    def commit():
        with store.writing():
            return store.commit(tree_of_files(store, {"file": folder / "file"}), previous)

    (folder / "file").write_bytes(content)
    return job(commit)


def restore(folder, content, **settings):
    return Restore(Settings(home=folder, **settings), io.BytesIO(content)).run(lambda: None, lambda: None)


def attach(tx, name):
    tx.add(Attachment(id=name, blob=name, name=name, size=0, owner_id=tx.get(Task, 1).owner_id, created_at=tx.now))


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_checkpoints_stay_whole_through_a_repack_and_a_shared_pack_is_stored_once(original, tmp_path):
    store, fork = map(Workspaces(original.home / "git").store, ("TA-1", "TA-2"))
    commits = [checkpoint(store, tmp_path, random.Random(1).randbytes(CHUNK_BYTES))]
    job(store._pack)
    job(copy_store, store, fork)
    commits.append(checkpoint(store, tmp_path, b"loose", commits[-1]))

    content = b""
    for piece in Backup(original).content(UNSEEN):
        content += piece
        if b'"git/checkpoints/TA-1/objects"' in piece or b'"git/checkpoints/TA-1/refs"' in piece:
            checkpoint(store, tmp_path, piece, commits[-1])
        if b'"git/checkpoints/TA-1/objects"' in piece:
            job(store._pack)
    settled = restore(tmp_path / "new", content)

    assert len(content) < 1.5 * CHUNK_BYTES
    store, fork = map(Workspaces(tmp_path / "new" / "git").store, ("TA-1", "TA-2"))
    job(store.git.run, "fsck", "--full")
    assert job(store.git.run, "show", f"{commits[1]}:file") == b"loose"
    assert {pack.stat().st_nlink for pack in fork.packs.glob("*.pack")} == {2}
    assert (settled.held, settled.overdue) == (["TA-2"], ["TA-1"])
    first = write(Settings(home=tmp_path / "new"), lambda tx: tx.get(Task, 1))
    assert (first.additions, first.status.queue_held, first.sandbox) == (3, True, None)


def test_no_repositorys_name_keeps_its_base_out_of_a_fork_or_a_backup(original, tmp_path):
    store, fork = map(Workspaces(original.home / "git").store, ("TA-1", "TA-2"))
    bases = [Base(name, "main", None) for name in ("parts-shop", "caches", "tmp_tools")]
    checkpoint(store, tmp_path, b"work")
    for base in bases:
        store.keep_base(base, Snapshot(default_branch="main"))
    job(copy_store, store, fork)

    restore(tmp_path / "new", b"".join(Backup(original).content(UNSEEN)))

    restored = Workspaces(tmp_path / "new" / "git").store("TA-2")
    assert [restored.snapshot_of(base).default_branch for base in bases] == ["main"] * 3


def test_what_is_deleted_meanwhile_is_deleted_and_what_is_lost_is_named(original, tmp_path):
    def prepare(tx):
        task = tx.get(Task, 1)
        tx.add(landing := Landing(task_id=1, checkpoint=task.checkpoint, message="Land", actor="admin"))
        task.landing = LandingStatus(landing.id)
        for name in ("att_kept", "att_deleted", "att_lost"):
            attach(tx, name)

    def delete(tx):
        tx.get(Task, 2).deleted_at = datetime.now(UTC)
        tx.delete(tx.get(Attachment, "att_deleted"))

    write(original, prepare)
    (original.home / "blobs" / "att_kept").touch()
    backup = Backup(original)
    pieces = backup.content(UNSEEN)
    begun = next(pieces)
    write(original, delete)
    settled = restore(tmp_path / "new", begun + b"".join(pieces))

    assert (backup.missing, settled.landings) == (["TA-1", "att_lost"], ["TA-1"])
    first, second, attachments = write(
        Settings(home=tmp_path / "new"),
        lambda tx: (tx.get(Task, 1), tx.get(Task, 2), {*tx.exec(select(Attachment.id))}),
    )
    assert "may have finished this landing" in first.landing.reason
    assert second.deleted_at and second.tended_since
    assert attachments == {"att_kept", "att_lost"}


def test_a_file_that_is_not_a_whole_backup_is_refused_with_the_cause():
    plain = random.Random(2).randbytes(2 * CHUNK_BYTES)
    whole = b"".join(seal([plain[:5], plain[5:]], PASSPHRASE))
    assert Envelope(io.BytesIO(whole)).open(PASSPHRASE).read() == plain

    for content, passphrase, cause in (
        (b"", PASSPHRASE, "not a Stoker backup"),
        (b"SQLite format 3\0", PASSPHRASE, "not a Stoker backup"),
        (whole.replace(b" 1\n", b" 2\n", 1), PASSPHRASE, "newer Stoker"),
        (whole[:30], PASSPHRASE, "cut short"),
        # At the very end of a chunk.
        (whole[:-16], PASSPHRASE, "cut short"),
        (whole, "another passphrase", "not the backup's passphrase"),
    ):
        with pytest.raises(Invalid, match=cause):
            Envelope(io.BytesIO(content)).open(passphrase)
    with pytest.raises(Invalid, match="damaged, about 2 MB in"):
        Envelope(io.BytesIO(whole[:-100] + bytes(8) + whole[-92:])).open(PASSPHRASE).read()


def test_a_refused_restore_leaves_nothing_behind(original, tmp_path, postgres):
    content, home, url = b"".join(Backup(original).content(UNSEEN)), tmp_path / "new", postgres.new_database()
    start, end = content[: (last := content.rindex(b'{"record":"deleted"'))], content[last:]

    for path in ("blobs/../../escaped", str(tmp_path / "escaped"), "secret.key"):
        with pytest.raises(Invalid, match="outside the folders"):
            restore(home, start + b'{"record":"file","path":"%s","mode":384}\n0\n' % os.fsencode(path) + end)
    with pytest.raises(Invalid, match="outside the folders"):
        restore(home, start + b'{"record":"link","path":"blobs/a","to":"../original/token"}\n0\n', database_url=url)
    with pytest.raises(Invalid, match="A newer Stoker took"):
        restore(home, content.replace(b'"revision":"0002"', b'"revision":"9999"'))
    with pytest.raises(Invalid, match="STOKER_SECRET_KEY is not the key"):
        restore(home, content, secret_key="1" * 64)
    assert not files_in(home) and not (tmp_path / "escaped").exists()

    restore(home, content, database_url=url)
    with pytest.raises(Conflict, match="is in use"):
        restore(home, content)
    with pytest.raises(Conflict, match="There are tables in"):
        restore(tmp_path / "other", content, database_url=url)


def test_a_restore_that_is_killed_cannot_be_started_and_can_be_repeated(original, tmp_path):
    checkpoint(Workspaces(original.home / "git").store("TA-1"), tmp_path, random.Random(3).randbytes(3 * CHUNK_BYTES))
    content, home = b"".join(Backup(original).content(UNSEEN)), tmp_path / "new"
    environment = cleared_environment(tmp_path) | {"STOKER_BACKUP_PASSPHRASE": PASSPHRASE, "STOKER_HOME": str(home)}

    with subprocess.Popen([STOKER, "restore", "-"], env=environment, stdin=subprocess.PIPE) as restoring:
        # Without the end, it waits with most of its work done.
        restoring.stdin.write(b"".join(seal([content], PASSPHRASE))[:-100])
        restoring.stdin.flush()
        eventually(lambda: files_in(home / "git"))
        restoring.kill()

    with pytest.raises(Unavailable, match="run `stoker restore` again"):
        prepared(home)
    restore(home, content)
    assert write(Settings(home=home), lambda tx: tx.get(Task, 1).changed_files) == 1
    assert Home(home).installation != Home(original.home).installation


def test_a_backup_of_a_bucket_is_whole_whatever_the_home_has_cached(original, tmp_path, s3):
    commit = checkpoint(Workspaces(original.home / "git").store("TA-1"), tmp_path, b"the work")
    write(original, lambda tx: setattr(tx.get(Task, 1), "checkpoint", commit))
    write(original, lambda tx: attach(tx, "att_plan"))
    for path in ("blobs/att_plan", "git/landings/0a/0b"):
        (original.home / path).parent.mkdir(parents=True, exist_ok=True)
        (original.home / path).write_text(path)
    in_bucket = Settings(home=original.home, **s3.new_bucket())

    async def upload():
        with closing(Database(in_bucket, Home(original.home))) as database:
            await join_bucket(database)

    asyncio.run(upload())
    for cache in ("git", "blobs"):
        shutil.rmtree(original.home / cache)
    with pytest.raises(Invalid, match="keeps its files in a bucket"):
        Backup(original)
    backup = Backup(in_bucket)
    restore(home := tmp_path / "new", b"".join(backup.content(UNSEEN)))

    assert backup.missing == files_in(original.home / "transfers") == []
    assert job(Workspaces(home / "git").store("TA-1").git.run, "show", f"{commit}:file") == b"the work"
    assert all((home / path).read_text() == path for path in ("blobs/att_plan", "git/landings/0a/0b"))
