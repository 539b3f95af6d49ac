"""Programs from conda-forge that need nothing beside them."""

import tempfile
from pathlib import Path

from filelock import FileLock

from scripts.board import install_from_conda_forge
from tests.support.environment import CACHE


def fetch_program(package, version, program):
    folder = CACHE / f"{package}-{version}"
    folder.mkdir(parents=True, exist_ok=True)

    with FileLock(folder / "lock"):
        if not (folder / program).exists():
            with tempfile.TemporaryDirectory(dir=folder) as work:
                install_from_conda_forge(f"{package}=={version}", Path(work))
                Path(work, "prefix/bin", program).rename(folder / program)
    return folder / program
