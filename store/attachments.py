"""Attachments: uploaded first, then given to a task or a follow-up."""

import asyncio
import hashlib
import os
import secrets
import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, func, select

from domain.access import Permission, Person, Sharing, refuse, require_administrator, why_not
from domain.errors import Invalid, TooLarge
from domain.limits import MAX_ATTACHMENTS
from store import access, attachment_files
from store.database import Database, Tx
from store.home import Home, sync_folder
from store.rows import find
from store.tables import Attachment, ChatMessage, FollowUp, Objective, Task

UNUSED_KEPT_FOR = timedelta(days=1)
_OF_TASK = select(Attachment).where(Attachment.task_id == bindparam("task")).order_by(col(Attachment.created_at))


@dataclass(frozen=True)
class Upload:
    path: Path
    size: int
    digest: bytes
    blob: str = field(default_factory=lambda: f"att_{secrets.token_hex(8)}")


@asynccontextmanager
async def receive(database: Database, content: AsyncIterable[bytes]) -> AsyncIterator[Upload]:
    """Put the bytes safely on disk, and in the bucket. They are dropped again unless `create` keeps them."""
    digest = hashlib.sha256()
    with tempfile.NamedTemporaryFile(dir=database.home.blobs) as draft:
        async for chunk in content:
            draft.write(chunk)
            digest.update(chunk)
        draft.flush()
        await asyncio.to_thread(os.fsync, draft.fileno())
        upload = Upload(Path(draft.name), draft.tell(), digest.digest())
        await asyncio.to_thread(attachment_files.send, database, upload.blob, upload.path)
        yield upload


def create(tx: Tx, home: Home, person: Person, name: str, upload: Upload) -> Attachment:
    attachment = Attachment(
        id=upload.blob, blob=upload.blob, owner_id=person.id, name=name, size=upload.size, created_at=tx.now
    )
    os.link(upload.path, home.blobs / upload.blob)
    sync_folder(home.blobs)
    tx.add(attachment)
    return attachment


def give(tx: Tx, person: Person, task: Task, ids: Sequence[str], follow_up_id: str | None = None) -> None:
    if not ids:
        return
    for attachment in _unused(tx, person, ids):
        attachment.task_id, attachment.follow_up_id = task.id, follow_up_id
    if tx.exec(select(func.count()).where(Attachment.task_id == task.id)).one() > MAX_ATTACHMENTS:
        raise TooLarge(f"A task takes at most {MAX_ATTACHMENTS} attachments. Remove some, or send an archive.")


def give_to_message(tx: Tx, person: Person, message: ChatMessage, ids: Sequence[str]) -> list[Attachment]:
    files = _unused(tx, person, ids)
    for file in files:
        file.message_id = message.id
    return files


def of_message(tx: Tx, message_id: int | None) -> Sequence[Attachment]:
    return tx.exec(
        select(Attachment).where(Attachment.message_id == message_id).order_by(col(Attachment.created_at))
    ).all()


def pass_on(tx: Tx, files: Sequence[Attachment], task: Task) -> None:
    for file in files:
        tx.add(copy_of(file, task_id=task.id))


def copy_of(file: Attachment, **place: Any) -> Attachment:
    return Attachment(**file.model_dump(include={"owner_id", "blob", "name", "size", "created_at"}), **place)


def give_to_objective(tx: Tx, person: Person, objective_id: str, ids: Sequence[str]) -> None:
    for file in _unused(tx, person, ids):
        file.objective_id = objective_id


def replace(tx: Tx, person: Person, task: Task, follow_up: FollowUp, ids: Sequence[str]) -> None:
    """Make these the follow-up's attachments."""
    present = {file.id: file for file in of_task(tx, task.id) if file.follow_up_id == follow_up.id}
    for dropped in present.keys() - set(ids):
        tx.delete(present[dropped])
    give(tx, person, task, [each for each in ids if each not in present], follow_up.id)


def of_task(tx: Tx, task_id: int) -> Sequence[Attachment]:
    return tx.all(_OF_TASK, task=task_id)


def get(tx: Tx, person: Person, attachment_id: str, permission: Permission) -> Attachment:
    """It is as open as what it is attached to."""
    file = find(tx, Attachment, attachment_id)
    if file.task_id:
        access.require(tx, person, permission, tx.get_one(Task, file.task_id))
    elif file.message_id:
        message = tx.get_one(ChatMessage, file.message_id)
        refuse(why_not(access.permissions_by_audience(tx, person, message.project_id, message.private_to), permission))
    elif file.objective_id:
        objective = tx.get_one(Objective, file.objective_id)
        held = access.permissions_as_if(tx, person, objective.project_id, objective.owner_id, Sharing.SHARED)
        refuse(why_not(held, permission))
    elif file.owner_id != person.id:
        require_administrator(person)
    return file


def remove(tx: Tx, person: Person, attachment_id: str) -> None:
    tx.delete(get(tx, person, attachment_id, Permission.CHANGE))


def in_use(tx: Tx, blobs: Collection[str]) -> set[str]:
    return set(tx.exec(select(Attachment.blob).where(col(Attachment.blob).in_(blobs)))) if blobs else set()


def all_in_use(tx: Tx) -> set[str]:
    return set(tx.exec(select(Attachment.blob)))


def collect_garbage(tx: Tx, home: Home) -> None:
    """Drop uploads that were never used, and blobs that no row names."""
    cutoff = tx.now - UNUSED_KEPT_FOR
    named = all_in_use(tx)
    for unused in tx.exec(
        select(Attachment).where(
            col(Attachment.task_id).is_(None),
            col(Attachment.message_id).is_(None),
            col(Attachment.objective_id).is_(None),
            Attachment.created_at < cutoff,
        )
    ):
        tx.delete(unused)
    for entry in os.scandir(home.blobs):
        if entry.name not in named and (entry.name.startswith("att_") or entry.stat().st_mtime < cutoff.timestamp()):
            Path(entry).unlink()


def _unused(tx: Tx, person: Person, ids: Sequence[str]) -> list[Attachment]:
    files = [find(tx, Attachment, attachment_id, Invalid) for attachment_id in dict.fromkeys(ids)]
    for file in files:
        if file.task_id or file.message_id or file.objective_id or file.owner_id != person.id:
            raise Invalid(f"attachment_ids: {file.id} is already in use. Upload the file again.")
    return files
