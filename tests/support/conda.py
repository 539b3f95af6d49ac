"""Programs from conda-forge that need nothing beside them."""

import asyncio
import tempfile
from pathlib import Path

from filelock import FileLock

from tests.support.environment import CACHE


def fetch_program(package, version, program):
    folder = CACHE / f"{package}-{version}"
    folder.mkdir(parents=True, exist_ok=True)

    async def install(work):
        import rattler

        client = rattler.Client()
        records = await rattler.solve(
            ["conda-forge"],
            [f"{package}=={version}"],
            gateway=rattler.Gateway(cache_dir=work / "index", client=client),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, work / "prefix", work / "packages", client=client, show_progress=False)
        (work / "prefix/bin" / program).rename(folder / program)

    with FileLock(folder / "lock"):
        if not (folder / program).exists():
            with tempfile.TemporaryDirectory(dir=folder) as work:
                asyncio.run(install(Path(work)))
    return folder / program
