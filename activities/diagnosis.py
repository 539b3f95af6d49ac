"""Checks that this machine has what tasks need, and says how to get what it lacks."""

import asyncio
import secrets
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from activities.blobs.moving import check_bucket
from activities.sandbox.docker import DockerSandbox
from activities.sandbox.engine import Engine
from domain.errors import StokerError, Unavailable
from domain.projects import SandboxKind
from store.bucket import Bucket
from store.settings import Settings

_GIB = 1 << 30
_LITTLE_SPACE, _NO_SPACE = 5 * _GIB, _GIB // 4
_MAC = sys.platform == "darwin"
_GET_GIT = "xcode-select --install" if _MAC else "sudo apt-get install git (or your system's like)"
_GET_DOCKER = "brew install --cask docker" if _MAC else "sudo apt-get install docker.io (or your system's like)"
_START_DOCKER = "open -a Docker" if _MAC else "sudo systemctl start docker"
_WITHOUT_DOCKER = "Or go without isolation: stoker down; stoker up --sandbox host"

# Every image has git, which traces its first packet only once it has connected. A firewall may leave it waiting.
_PROBE = """
git --version || exit
GIT_TRACE_PACKET=1 git ls-remote "git://host.docker.internal:$1/" 2>&1 & probe=$!
(sleep 5; kill $probe) >/dev/null 2>&1 &
wait $probe
"""
_HAS_GIT, _CONNECTED = b"git version", b"git-upload-pack"


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    detail: str
    fix: str | None = None
    # On many machines, whose finding it is.
    worker: str | None = None


async def diagnose(
    settings: Settings, installation: str | None, temporal_port: int | None, *, sandboxes: bool = True
) -> list[Check]:
    """`temporal_port` is that of the home's own embedded server, while it runs."""
    checks = [await asyncio.to_thread(_git), _disk(settings.home)]
    if settings.blob_url:
        checks.append(await asyncio.to_thread(_bucket, settings, settings.blob_url, installation))
    if not sandboxes:
        return checks
    if settings.sandbox is SandboxKind.HOST:
        advice = "With Docker installed: stoker up --sandbox docker"
        return [*checks, Check("sandbox", Verdict.WARNING, "Agents run on the host, with no isolation.", advice)]
    engine, image = Engine(installation or ""), settings.default_image
    try:
        version = await engine.call(lambda api: api.version()["Version"])
        has_image = await engine.has_image(image)
    except Unavailable as error:
        return [*checks, _no_docker(error)]
    checks.append(Check("docker", Verdict.OK, f"Engine {version}"))
    if has_image:
        checks.append(Check("image", Verdict.OK, image))
    else:
        checks.append(Check("image", Verdict.WARNING, f"The first task has to pull {image}.", f"docker pull {image}"))
    if has_image and temporal_port:
        return [*checks, await _isolation(settings, engine, temporal_port)]
    unchecked = "Not checked: that needs the image, and a running service with its embedded Temporal server."
    return [*checks, Check("isolation", Verdict.WARNING, unchecked)]


def _git() -> Check:
    try:
        version = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return Check("git", Verdict.FAILED, "git is not installed, or not on the PATH.", _GET_GIT)
    return Check("git", Verdict.OK, version.strip())


def _disk(home: Path) -> Check:
    free = shutil.disk_usage(next(folder for folder in (home, *home.parents) if folder.exists())).free
    detail = f"{free / _GIB:,.1f} GiB free for {home}"
    if free >= _LITTLE_SPACE:
        return Check("disk", Verdict.OK, detail)
    fix = "Free some space, as with `stoker delete KEY`, or set STOKER_HOME to a folder on a larger disk."
    return Check("disk", Verdict.WARNING if free >= _NO_SPACE else Verdict.FAILED, detail, fix)


def _bucket(settings: Settings, url: str, installation: str | None) -> Check:
    try:
        check_bucket(Bucket(url, settings), installation)
    except StokerError as error:
        return Check("bucket", Verdict.FAILED, str(error), "See docs/blobs.md for the settings and permissions.")
    return Check("bucket", Verdict.OK, url)


def _no_docker(error: Unavailable) -> Check:
    if "PermissionError" in str(error.__context__):
        detail, fix = "This user may not use Docker's socket.", 'sudo usermod -aG docker "$USER", then log in again'
    elif shutil.which("docker"):
        detail, fix = "The Docker engine does not answer.", f"{_START_DOCKER}, and check DOCKER_HOST"
    else:
        detail, fix = "No Docker engine answers, and `docker` is not on the PATH.", _GET_DOCKER
    return Check("docker", Verdict.FAILED, detail, f"{fix}. {_WITHOUT_DOCKER}")


async def _isolation(settings: Settings, engine: Engine, port: int) -> Check:
    try:
        output = await _probe(settings, engine, port)
    except StokerError as error:
        return Check("isolation", Verdict.FAILED, str(error), "Mend Docker, or set STOKER_DEFAULT_IMAGE to another.")
    if _HAS_GIT not in output:
        fix = "Set STOKER_DEFAULT_IMAGE to an image with glibc, sh and git."
        return Check("isolation", Verdict.FAILED, f"Cannot check it: {settings.default_image} has no git.", fix)
    if _CONNECTED in output:
        return Check(
            "isolation",
            Verdict.FAILED,
            f"A sandbox can reach Temporal's port {port}, which has no authentication.",
            "Use an engine that keeps containers from the host's loopback, such as Docker Engine on Linux.",
        )
    return Check("isolation", Verdict.OK, "A sandbox cannot reach Temporal.")


async def _probe(settings: Settings, engine: Engine, port: int) -> bytes:
    with tempfile.TemporaryDirectory(prefix="doctor-", dir=settings.home) as folder:
        sandbox = DockerSandbox(f"stoker-{engine.installation}-{secrets.token_hex(4)}", Path(folder), settings, engine)
        sandbox.make_folders()
        command = ["sh", "-c", _PROBE, "sh", str(port)]
        try:
            await sandbox.start(settings.default_image)
            return await engine.call(lambda api: api.exec_start(api.exec_create(sandbox.name, command)["Id"])) or b""
        finally:
            await sandbox.remove()
