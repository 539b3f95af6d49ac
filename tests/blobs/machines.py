"""Roots that share nothing but a bucket."""

from contextlib import contextmanager

from store.bucket import Bucket
from store.settings import Settings
from tests.workspace.rig import Task


class WatchedBucket(Bucket):
    """It notes each request's key, and first calls `before` with it."""

    def __init__(self, **settings):
        super().__init__(settings["blob_url"], Settings(**settings))
        self.requests, self.before = [], lambda key: None

    @contextmanager
    def _explained(self, key):
        self.requests.append(key)
        self.before(key)
        with super()._explained(key):
            yield

    def once_before(self, prefix, action, skip=0):
        """Holds up one request for as long as `action` takes, as a freeze would."""
        waiting = iter(range(skip, -1, -1))

        def before(key):
            if key.startswith(prefix) and next(waiting, None) == 0:
                action()

        self.before = before

    def sizes(self, prefix=""):
        return {each.key: each.size for each in self.list(prefix)}


class Machines:
    def __init__(self, root, settings):
        self.root, self.settings, self.bucket = root, settings, WatchedBucket(**settings)

    def task(self, machine, *sources, **options):
        task = Task(self.root / machine, *sources, bucket=WatchedBucket(**self.settings), **options)
        task.store = task.workspaces.store(task.key)
        task.bucket = task.workspaces._bucket
        return task

    def elsewhere(self, machine, task):
        """The task as another machine knows it from SQL, with no files."""
        there = self.task(machine, *(each.url for each in task.repositories), key=task.key)
        there.bases, there.latest = task.bases, task.latest
        return there

    def moved(self, machine, task):
        there = self.elsewhere(machine, task)
        there.restore(there.folder)
        return there
