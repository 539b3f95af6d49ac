"""What is kept only to save time: results of set-up, and built images."""

import asyncio
import time
from contextlib import suppress

from activities.readiness.shelf import Shelf
from activities.sandbox import builds
from activities.sandbox.engine import Engine
from activities.workspace.files import discard
from activities.workspace.jobs import in_thread
from domain.errors import Unavailable
from domain.projects import SandboxKind
from store import projects
from store.database import Database


async def image_bytes(database: Database) -> int:
    return sum(each.bytes for each in await _images(database, Engine(database.home.installation)))


async def free(database: Database, idle_seconds: float) -> int:
    """Returns about how many bytes that has freed. An image stays while a container is made of it."""
    shelf, engine, since = Shelf(database.home.root), Engine(database.home.installation), time.time() - idle_seconds
    before = sum(each.bytes for each in shelf.summaries())
    await in_thread(lambda: shelf.clear(unused_since=since))
    freed = max(0, before - sum(each.bytes for each in shelf.summaries()))
    for image in await _images(database, engine):
        if image.built_at < since and await builds.remove_unless_used(engine, image):
            freed += image.bytes
    return freed


async def forget_deleted_projects(database: Database) -> None:
    """A result of set-up may hold its project's secrets."""
    shelf = Shelf(database.home.root)
    # Listed first, so that a project that is made meanwhile is not taken for a deleted one.
    folders = list(shelf.root.glob("*"))
    known = {each.id for each in await database.read(projects.everything)}
    for folder in folders:
        if folder.name not in known:
            await asyncio.to_thread(discard, folder)


async def _images(database: Database, engine: Engine) -> list[builds.BuiltImage]:
    if database.settings.sandbox is SandboxKind.DOCKER:
        with suppress(Unavailable):
            return await builds.built_images(engine)
    return []
