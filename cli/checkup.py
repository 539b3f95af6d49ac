"""What `doctor` can find out while the service is down."""

import asyncio
import os
from dataclasses import asdict
from pathlib import Path

from activities.diagnosis import Check, Verdict, diagnose
from cli.client import Json
from cli.service.boot import listen, read_settings
from domain.errors import Unavailable
from store.settings import Settings
from worker.temporal_binary import VERSION, temporal_binary


def check_this_machine(home: Path, port: int | None, sandbox: str | None) -> list[Json]:
    settings = read_settings(home=home, port=port, sandbox=sandbox)
    checks = [
        Check("service", Verdict.WARNING, "It is not running. `stoker run` starts it by itself.", "stoker up"),
        _home(home),
        _port(settings),
        _temporal(settings),
        Check("account", Verdict.WARNING, "Not checked: that needs the service.", "stoker login"),
        *asyncio.run(diagnose(settings, None, None)),
    ]
    return [asdict(check) for check in checks]


def _home(home: Path) -> Check:
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return Check("home", Verdict.OK, str(home))
    return Check("home", Verdict.FAILED, f"{nearest} is not a folder that you can write to.", "stoker up --home DIR")


def _port(settings: Settings) -> Check:
    try:
        listen(settings).close()
    except Unavailable as error:
        return Check("port", Verdict.FAILED, str(error), "stoker up --port 0")
    return Check("port", Verdict.OK, f"{settings.port} is free.")


def _temporal(settings: Settings) -> Check:
    if settings.temporal_address:
        return Check("temporal", Verdict.WARNING, f"Not checked: {settings.temporal_address} needs the service.")
    if not settings.temporal_binary and not (settings.cache_dir / "temporal" / VERSION / "temporal").exists():
        return Check("temporal", Verdict.WARNING, "The first start has to fetch it from conda-forge.", "stoker up")
    try:
        return Check("temporal", Verdict.OK, str(temporal_binary(settings)))
    except Unavailable as error:
        return Check("temporal", Verdict.FAILED, str(error), "unset STOKER_TEMPORAL_BINARY")
