import asyncio
import os
import subprocess

from activities.workspace.areas import MOUNTS
from activities.workspace.landing import land
from activities.workspace.workspaces import Workspaces
from domain.projects import LandingMode
from domain.workspace import Prerequisite, Repository, repository_names
from tests.support.repositories import GIT_ENVIRONMENT

ODD_NAMES = [
    "日本語.txt",
    "a space",
    '"quoted"',
    "-rf",
    "new\nline",
    "tab\tbed",
    ":(glob)*",
    "back\\slash",
    '"\\351"',
    "x ",
]


class Task:
    """One task's use of `Workspaces`, as blocking calls."""

    def __init__(self, root, *urls, key="TA-1", branch=None, after=(), **options):
        self.key, self.folder = key, root / key
        self.workspace = self.folder / "workspace"
        self.workspaces = Workspaces(root / "git", **options)
        urls = [str(url) for url in urls]
        self.repositories = [Repository(*pair, branch) for pair in zip(repository_names(urls), urls, strict=True)]
        self.clone = self.workspace / self.repositories[0].name if urls else None
        self.bases, self.latest, self.after = [], None, after
        for mount in MOUNTS:
            (self.folder / mount).mkdir(parents=True, exist_ok=True)

    def creating(self, token=None):
        tokens = {repository.name: token for repository in self.repositories if token}
        after = [Prerequisite(each.key, 1, each.checkpoint().id, each.key, each.bases) for each in self.after]
        return self.workspaces.create(self.key, self.folder, self.repositories, tokens, after)

    def create(self, token=None):
        created = asyncio.run(self.creating(token))
        self.bases, self.warnings = created.bases, created.warnings
        return self

    def checkpoint(self):
        checkpoint = asyncio.run(self.workspaces.checkpoint(self.key, self.folder, self.bases, self.latest))
        self.latest, self.warnings = checkpoint.id, checkpoint.warnings
        return checkpoint

    def changes(self):
        return {change.path: change.status for change in self.checkpoint().changes}

    def diff(self, **which):
        async def read():
            return b"".join([chunk async for chunk in self.workspaces.diff(self.key, self.latest, self.bases, **which)])

        return asyncio.run(read())

    def restore(self, folder=None, checkpoint=None):
        folder = folder or self.folder.with_name("restored")
        asyncio.run(self.workspaces.restore(self.key, folder, checkpoint or self.latest, self.repositories, self.bases))
        return folder

    def land(self, message="Do the work", token=None, mode=LandingMode.AUTO):
        self.checkpoint()
        return asyncio.run(
            land(self.workspaces, self.key, self.latest, self.bases[0], self.repositories[0], message, token, mode)
        )


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def contents(folder):
    """Everything git can hold of a folder: each link's target, and each file's bytes and executable bit."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if ".git" in name.parts:
            continue
        if path.is_symlink():
            found[str(name)] = path.readlink()
        elif path.is_file():
            found[str(name)] = (path.read_bytes(), bool(path.stat().st_mode & 0o100))
    return found


def apply(patch, folder):
    environment = GIT_ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": os.fspath(folder.parent)}
    subprocess.run(["git", "apply"], input=patch, cwd=folder, env=environment, check=True)
