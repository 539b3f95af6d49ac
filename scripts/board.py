"""Builds web/ into api/static, unless that is up to date. With a name, it runs that script of web/package.json.

It runs before Stoker is installed, so it imports nothing of Stoker's.
"""

import asyncio
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WEB = ROOT / "web"
BUILT_FROM = ROOT / "api" / "static" / "sources.sha256"
NODE = "22"
FETCHED_NODE = ROOT / ".cache" / f"node-{NODE}"


def build() -> None:
    with _one_at_a_time():
        if not up_to_date():
            sources = _sources_digest()
            _run_script("build")
            BUILT_FROM.write_text(sources)


def up_to_date() -> bool:
    return _holds(BUILT_FROM, _sources_digest())


def has_node() -> bool:
    """One that Vite supports: ^20.19 or >=22.12."""
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    # A version manager's shim fails when no version is chosen.
    said = subprocess.run(["node", "--version"], capture_output=True, text=True)
    version = () if said.returncode else tuple(map(int, said.stdout.removeprefix("v").split(".")[:2]))
    return (20, 19) <= version < (21, 0) or version >= (22, 12)


def _run_script(name: str) -> None:
    # The scripts call this Python.
    path = [str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]
    if not has_node():
        path.insert(0, str(_fetch_node()))

    def npm(*arguments: str) -> None:
        environment = os.environ | {"PATH": os.pathsep.join(path), "NPM_CONFIG_UPDATE_NOTIFIER": "false"}
        if subprocess.run(["npm", *arguments], cwd=WEB, env=environment, stdout=sys.stderr).returncode:
            raise SystemExit(f"`npm {' '.join(arguments)}` failed in {WEB}. Its output above says why.")

    modules, locked = WEB / "node_modules", _digest([WEB / "package-lock.json"])
    installed_from = modules / ".lock.sha256"
    # A link leads to a folder that something else looks after, and `npm ci` would empty it.
    if not (modules.is_symlink() or _holds(installed_from, locked)):
        npm("ci", "--include=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund")
        installed_from.write_text(locked)
    npm("run", name)


def install_from_conda_forge(package: str, folder: Path) -> None:
    """Into `prefix` in the folder, with the downloads beside it."""
    import rattler

    async def install() -> None:
        client = rattler.Client()
        records = await rattler.solve(
            ["conda-forge"],
            [package],
            gateway=rattler.Gateway(cache_dir=folder / "index", client=client),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, folder / "prefix", folder / "packages", client=client, show_progress=False)

    asyncio.run(install())


def _fetch_node() -> Path:
    prefix, whole = FETCHED_NODE / "prefix", FETCHED_NODE / "whole"
    if not whole.exists():
        print(f"Fetching Node {NODE} from conda-forge, to build the board; this happens once.", file=sys.stderr)
        shutil.rmtree(FETCHED_NODE, ignore_errors=True)
        try:
            install_from_conda_forge(f"nodejs>={NODE}.12,<{int(NODE) + 1}", FETCHED_NODE)
        except Exception as error:  # rattler's errors share no base class
            raise SystemExit(f"Cannot fetch Node: {error}\nCheck the network, or install Node {NODE}.") from None
        shutil.rmtree(FETCHED_NODE / "index")
        whole.touch()
    return prefix / "bin"


def _sources_digest() -> str:
    sources = []
    for folder, folders, names in os.walk(WEB):
        folders[:] = [name for name in folders if name != "node_modules" and not name.startswith(".")]
        # Type declarations are generated, and leave no trace in the build.
        sources += [Path(folder, name) for name in names if not name.startswith(".") and not name.endswith(".d.ts")]
    return _digest(sorted(sources))


def _digest(files: list[Path]) -> str:
    each = (f"{hashlib.sha256(file.read_bytes()).hexdigest()} {file.relative_to(WEB)}\n" for file in files)
    return hashlib.sha256("".join(each).encode()).hexdigest()


def _holds(file: Path, text: str) -> bool:
    return file.exists() and file.read_text() == text


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    with Path(__file__).open() as this:
        fcntl.flock(this, fcntl.LOCK_EX)
        yield


if __name__ == "__main__":
    if sys.argv[1:]:
        with _one_at_a_time():
            _run_script(sys.argv[1])
    else:
        build()
