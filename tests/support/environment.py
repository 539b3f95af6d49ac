"""What tests and the processes they start may know of this machine."""

import asyncio
import os
from pathlib import Path

from activities.agents import binaries
from store.settings import Settings
from worker.temporal_binary import temporal_binary

CACHE = Path(__file__).parents[2] / ".cache"
STOKER_CACHE = CACHE / "stoker"
PATH = "/usr/bin:/bin"
ADMIN_PATH = "/usr/local/sbin:/usr/sbin:/sbin:/usr/bin:/bin:/usr/local/bin"
NEEDED_TO_FETCH = {
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "UV_DEFAULT_INDEX",
    "NODE_EXTRA_CA_CERTS",
    "NPM_CONFIG_REGISTRY",
}


def cleared_environment(root):
    """An environment that leads to nothing outside `root`, and to no Docker engine."""
    for folder in ("user", "tmp"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    return {
        "PATH": PATH,
        "LANG": "C.UTF-8",
        "HOME": str(root / "user"),
        "TMPDIR": str(root / "tmp"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "DOCKER_HOST": f"unix://{root}/no-engine",
    }


def fetching_environment():
    return {name: value for name, value in os.environ.items() if name.upper() in NEEDED_TO_FETCH}


def prefetch_temporal():
    return temporal_binary(Settings(cache_dir=STOKER_CACHE, temporal_binary=None))


def prefetch_tool(tool):
    return asyncio.run(binaries.fetch(tool, STOKER_CACHE, None))
