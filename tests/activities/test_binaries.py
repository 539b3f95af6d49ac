import asyncio
import os
import shutil
import subprocess

import pytest

from activities.agents.binaries import CLAUDE, Tool, cached, fetch
from domain.errors import SetupFailed

ELF_MACHINES = {"x86_64": 62, "aarch64": 183}
SMALL_TOOL = Tool("ruff", "0.17.8", "bin/ruff")


def test_the_pinned_clis_run(claude, codex):
    assert "Claude Code" in subprocess.check_output([claude, "--version"], text=True)
    assert "codex" in subprocess.check_output([codex, "--version"], text=True)


@pytest.mark.parametrize("platform", ELF_MACHINES)
def test_many_callers_get_one_copy_that_anyone_can_run(tmp_path, platform):
    async def fetch_together():
        return await asyncio.gather(*(fetch(SMALL_TOOL, tmp_path, platform) for _ in range(20)))

    assert cached(SMALL_TOOL, tmp_path, platform) is None
    usual = os.umask(0o077)
    try:
        (executable,) = set(asyncio.run(fetch_together()))
    finally:
        os.umask(usual)

    assert cached(SMALL_TOOL, tmp_path, platform) == executable
    assert executable.read_bytes()[18] == ELF_MACHINES[platform]
    assert executable.stat().st_mode & 0o777 == 0o755
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("tools/**/")} == {0o755}
    assert {path.stat().st_mode & 0o066 for path in tmp_path.glob("tools/**/*")} == {0o044}
    shutil.rmtree(tmp_path / "tools")


@pytest.mark.usefixtures("offline")
def test_offline_says_what_to_do(tmp_path):
    with pytest.raises(SetupFailed, match=r"(?s)Cannot fetch claude-agent-sdk.*Check the network"):
        asyncio.run(fetch(CLAUDE, tmp_path, None))
    assert cached(CLAUDE, tmp_path, None) is None


def test_an_unknown_architecture_is_named(tmp_path):
    with pytest.raises(SetupFailed, match="s390x"):
        asyncio.run(fetch(CLAUDE, tmp_path, "s390x"))


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupFailed, match="STOKER_CACHE_DIR"):
        asyncio.run(fetch(CLAUDE, tmp_path / "file", None))
