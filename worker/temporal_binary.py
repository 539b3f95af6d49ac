"""The Temporal server's executable: the one a setting names, else a pinned package fetched on first use."""

import os
import platform
import shutil
import sys
from pathlib import Path

from domain.errors import Unavailable
from store.settings import Settings

PACKAGE = "temporalio-cli"
VERSION = "1.7.0"
# What the pinned build names as its interpreter.
_LOADERS = {("Linux", "x86_64"): "/lib64/ld-linux-x86-64.so.2"}


def temporal_binary(settings: Settings) -> Path:
    if named := settings.temporal_binary:
        if not (named.is_file() and os.access(named, os.X_OK)):
            raise Unavailable(
                f"STOKER_TEMPORAL_BINARY names {named}, which is not an executable file. "
                "Point it at the `temporal` program, or unset it to let Stoker fetch one."
            )
        return named

    binary = settings.cache_dir / "temporal" / VERSION / "temporal"
    if not binary.exists():
        try:
            _fetch_once(binary)
        except Exception as error:  # rattler's errors share no base class
            raise Unavailable(
                f"Cannot fetch the Temporal server ({PACKAGE} {VERSION} from conda-forge): {error}\n"
                f"Check the network and that {settings.cache_dir} is writable with 1 GB free, "
                "or set STOKER_TEMPORAL_BINARY to a `temporal` program that you already have."
            ) from error
    return binary


def temporal_command(settings: Settings, folder: Path) -> list[Path]:
    """At each start the server hashes its own executable, which takes a second for the pinned build's 600 MB.

    Started through the loader, it hashes that instead. The link in `folder` keeps the process's name.
    """
    binary = temporal_binary(settings)
    loader = _LOADERS.get((platform.system(), platform.machine()))
    if settings.temporal_binary or not loader:
        return [binary]
    link = folder / binary.name
    link.unlink(missing_ok=True)
    link.symlink_to(loader)
    return [link, binary]


def _fetch_once(binary: Path) -> None:
    from concurrent.futures import ThreadPoolExecutor

    from filelock import FileLock

    binary.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(binary.with_name("lock")):
        if binary.exists():
            return
        print(f"Fetching the Temporal server ({PACKAGE} {VERSION}); this happens once.", file=sys.stderr)
        staging = binary.with_name("partial")
        shutil.rmtree(staging, ignore_errors=True)
        try:
            # The download needs an event loop, and the caller's thread may already run one.
            with ThreadPoolExecutor(1) as thread:
                fetched = thread.submit(_download, staging).result()
            with fetched.open("rb") as file:
                os.fsync(file.fileno())
            fetched.rename(binary)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _download(staging: Path) -> Path:
    import asyncio

    import rattler

    async def install() -> None:
        client = rattler.Client()
        records = await rattler.solve(
            ["conda-forge"],
            [f"{PACKAGE}=={VERSION}"],
            gateway=rattler.Gateway(cache_dir=staging / "index", client=client, show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, staging / "prefix", staging / "packages", client=client, show_progress=True)

    asyncio.run(install())
    return staging / "prefix" / "bin" / "temporal"
