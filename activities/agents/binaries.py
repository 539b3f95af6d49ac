"""Agent CLIs, fetched from their makers' wheels at pinned versions."""

import asyncio
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from platform import machine

from filelock import AsyncFileLock
from uv import find_uv_bin

from domain.errors import SetupFailed
from domain.network import failure

ARCHITECTURES = ("x86_64", "aarch64")


@dataclass(frozen=True)
class Tool:
    distribution: str
    version: str
    executable: str
    """Its path inside the wheel."""


CLAUDE = Tool("claude-agent-sdk", "0.2.205", "claude_agent_sdk/_bundled/claude")
CODEX = Tool("openai-codex-cli-bin", "0.173.0", "codex_cli_bin/bin/codex")


def cached(tool: Tool, cache_dir: Path, platform: str | None) -> Path | None:
    """The tool's executable, if it has been fetched."""
    executable = _folder(tool, cache_dir, platform) / tool.executable
    return executable if executable.exists() else None


async def fetch(tool: Tool, cache_dir: Path, platform: str | None) -> Path:
    """The tool's executable, somewhere under `cache_dir / "tools"`, which any user may read.

    `platform` is None for this machine, or a Docker engine's architecture for a Linux container on it.
    """
    if executable := cached(tool, cache_dir, platform):
        return executable
    if platform not in (None, *ARCHITECTURES):
        raise SetupFailed(
            f"{tool.distribution} has no build for a Docker engine on {platform}. "
            f"Use an engine on {' or '.join(ARCHITECTURES)}."
        )

    folder = _folder(tool, cache_dir, platform)
    # Locks and half-made copies stay out of the folder that containers see.
    staging = cache_dir / "downloads" / folder.name
    try:
        staging.parent.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(f"{staging}.lock"):
            if not cached(tool, cache_dir, platform):
                try:
                    await asyncio.to_thread(shutil.rmtree, staging, ignore_errors=True)
                    unpacked = await _download(tool, staging, platform)
                    await asyncio.to_thread(_publish, unpacked, folder)
                finally:
                    await asyncio.to_thread(shutil.rmtree, staging, ignore_errors=True)
    except OSError as error:
        raise SetupFailed(
            f"Cannot store {tool.distribution} {tool.version}: {error}. "
            f"Check that {cache_dir} is writable with 1 GB free, or set STOKER_CACHE_DIR."
        ) from error
    return folder / tool.executable


def _linux_architecture(platform: str | None) -> str | None:
    """A Linux host and its containers share one copy."""
    return platform or (machine() if sys.platform == "linux" else None)


def _folder(tool: Tool, cache_dir: Path, platform: str | None) -> Path:
    build = _linux_architecture(platform) or f"{sys.platform}-{machine()}"
    return cache_dir / "tools" / f"{tool.distribution}-{tool.version}-{build}"


async def _download(tool: Tool, staging: Path, platform: str | None) -> Path:
    staging.mkdir()
    unpacked = staging / "unpacked"
    architecture = _linux_architecture(platform)
    process = await asyncio.create_subprocess_exec(
        find_uv_bin(),
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--only-binary=:all:",
        f"--python={sys.executable}",
        f"--cache-dir={staging / 'cache'}",
        f"--target={unpacked}",
        *([f"--python-platform={architecture}-manylinux_2_28"] if architecture else []),
        f"{tool.distribution}=={tool.version}",
        cwd=staging,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode != 0:
        raise failure(
            f"Cannot fetch {tool.distribution} {tool.version}:\n{output.decode(errors='replace').strip()}\n"
            "Check the network. UV_DEFAULT_INDEX names a package mirror, and SSL_CERT_FILE a proxy's certificate."
        )
    if not (unpacked / tool.executable).is_file():
        raise SetupFailed(
            f"{tool.distribution} {tool.version} has no {tool.executable} for this platform. "
            "Install that CLI yourself, in the project's image or on this machine."
        )
    return unpacked


def _publish(unpacked: Path, folder: Path) -> None:
    for path in (unpacked, *unpacked.rglob("*")):
        path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
        if path.is_file():
            with path.open("rb") as file:
                os.fsync(file.fileno())
    folder.parent.mkdir(exist_ok=True)
    folder.parent.chmod(0o755)
    shutil.rmtree(folder, ignore_errors=True)  # a copy that has lost its executable
    unpacked.rename(folder)
