"""The results of set-up that are kept for reuse.

Each is an archive that no sandbox can reach, so a task only ever gets a copy. One spare copy is unpacked ahead of
time, and the next task takes it by renaming it.
"""

import asyncio
import json
import os
import subprocess
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import psutil
import structlog

from activities.readiness.products import Products
from activities.workspace.files import discard, locked, scratch, sync, write_atomically
from activities.workspace.git import nul_joined
from activities.workspace.jobs import in_thread, supervised
from domain.errors import Unavailable

KEPT_FOR_A_PROJECT = 4
_RECORD, _ARCHIVE = "record.json", "files.tar"

log = structlog.get_logger()


@dataclass(frozen=True)
class Kept:
    folder: Path
    products: Products
    # Set if set-up changed committed files besides its inputs: then it fits only these very commits.
    only_for: str | None


@dataclass(frozen=True)
class Summary:
    project_id: str
    used_at: datetime
    bytes: int


class Shelf:
    def __init__(self, home: Path) -> None:
        self.root = home / "setups"
        # For set-up that runs apart from its task. The name is as long as "sandboxes", so that paths can be swapped.
        self.workshop = home / "preparing"
        self._restocking: set[asyncio.Task[None]] = set()

    def find(self, project_id: str, key: str) -> Kept | None:
        folder = self.root / project_id / key
        with suppress(FileNotFoundError, ValueError):
            record = json.loads((folder / _RECORD).read_text())
            return Kept(folder, Products(**record["products"]), record["only_for"])
        return None

    def keep(self, project_id: str, key: str, source: Path, products: Products, only_for: str | None) -> Kept:
        folder = self.root / project_id / key
        self.root.mkdir(mode=0o700, exist_ok=True)
        with locked(folder), scratch(folder) as work:
            names = work / "names"
            names.write_bytes(nul_joined([*products.added, *products.changed]))
            # BSD tar refuses to make an archive of nothing.
            (work / _ARCHIVE).touch()
            if names.stat().st_size:
                _tar("-cf", work / _ARCHIVE, "-C", source, "--null", "-T", names)
            sync(work / _ARCHIVE)
            _empty(folder, but=work)
            (work / _ARCHIVE).rename(folder / _ARCHIVE)
            write_atomically(folder / _RECORD, json.dumps({"products": asdict(products), "only_for": only_for}))
        for old in sorted(self._folders(project_id), key=_used_at)[:-KEPT_FOR_A_PROJECT]:
            self.drop(old)
        return Kept(folder, products, only_for)

    def unpack(self, kept: Kept, target: Path) -> bool:
        """False if it has been dropped or replaced meanwhile, or is damaged."""
        folder = kept.folder
        try:
            with locked(folder):
                if self.find(folder.parent.name, folder.name) != kept:
                    return False
                os.utime(folder / _RECORD)
                with suppress(OSError):
                    _spare(folder).rename(target)
                    return True
                archive = (folder / _ARCHIVE).open("rb")
            with archive:
                _extract(archive, target)
        except (Unavailable, FileNotFoundError) as error:
            log.warning("a kept set-up cannot be unpacked", cause=str(error))
            return False
        return True

    def restock(self, kept: Kept) -> None:
        """In the background. If it fails, the next task unpacks its own copy."""

        def unpack_spare() -> None:
            with locked(folder := kept.folder), scratch(folder) as work:
                if not _spare(folder).exists() and (folder / _RECORD).exists():
                    for stale in folder.glob("spare-*"):
                        discard(stale)
                    with (folder / _ARCHIVE).open("rb") as archive:
                        _extract(archive, work / "spare")
                    (work / "spare").rename(_spare(folder))

        async def run() -> None:
            with suppress(Unavailable):
                await in_thread(unpack_spare)

        job = asyncio.create_task(run())
        self._restocking.add(job)
        job.add_done_callback(self._restocking.discard)

    def summaries(self, project_id: str = "*") -> list[Summary]:
        found = []
        for folder in self._folders(project_id):
            with suppress(FileNotFoundError):
                size = (folder / _ARCHIVE).stat().st_size * (1 + _spare(folder).exists())
                found.append(Summary(folder.parent.name, datetime.fromtimestamp(_used_at(folder), UTC), size))
        return sorted(found, key=lambda each: each.used_at, reverse=True)

    def clear(self, project_id: str = "*", unused_since: float = float("inf")) -> None:
        for folder in self._folders(project_id):
            if _used_at(folder) < unused_since:
                self.drop(folder)

    def drop(self, folder: Path) -> None:
        with locked(folder):
            _empty(folder)
            discard(folder)

    def _folders(self, project_id: str) -> list[Path]:
        return list(self.root.glob(f"{project_id}/*"))


def _empty(folder: Path, but: Path | None = None) -> None:
    """The record goes first: without it, the rest counts for nothing."""
    for name in (_RECORD, _ARCHIVE):
        (folder / name).unlink(missing_ok=True)
    for each in folder.iterdir():
        if each != but:
            discard(each)


def _used_at(folder: Path) -> float:
    for path in (folder / _RECORD, folder):
        with suppress(FileNotFoundError):
            return path.stat().st_mtime
    return 0


def _spare(folder: Path) -> Path:
    """A spare is not synced to disk, so one from before the machine last started is not trusted."""
    return folder / f"spare-{psutil.boot_time() // 10:.0f}"


def _extract(archive: IO[bytes], target: Path) -> None:
    target.mkdir()
    if os.fstat(archive.fileno()).st_size:
        _tar("-xpf", "-", "-C", target, stdin=archive)


def _tar(*arguments: str | Path, stdin: IO[bytes] | int = subprocess.DEVNULL) -> None:
    child = subprocess.Popen(
        ["tar", "--numeric-owner", *arguments],
        env={name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ} | {"COPYFILE_DISABLE": "1"},
        stdin=stdin,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    with supervised(child):
        _, errors = child.communicate()
    if child.returncode:
        raise Unavailable(f"tar failed: {errors[:300].decode(errors='replace').strip()}")
