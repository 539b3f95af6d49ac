"""Ends what an installation that is off for good has left running on this machine."""

from pathlib import Path

from activities.sandbox.census import Census
from activities.sandbox.engine import CONFLICT, INSTALLATION_LABEL, NOT_FOUND, Engine, EngineRefused
from activities.sandbox.host import HostSandbox
from domain.errors import Unavailable
from domain.keys import sandbox_name
from store.settings import Settings


async def end_agents(settings: Settings, installation: str) -> bool:
    """Their folders stay. False if no Docker engine could be reached."""
    for name in Census().sandboxes():
        if name.startswith(sandbox_name(installation, "")):
            await HostSandbox(name, Path(), settings).kill()
    engine, theirs = Engine(installation), {"label": f"{INSTALLATION_LABEL}={installation}"}
    try:
        containers = await engine.call(lambda api: api.containers(all=True, filters=theirs))
    except EngineRefused:
        raise
    except Unavailable:
        return False
    for container in (each["Id"] for each in containers or ()):
        await engine.call(lambda api: api.remove_container(container, v=True, force=True), ignoring=(NOT_FOUND,))  # noqa: B023
    for network in await engine.call(lambda api: api.networks(filters=theirs)) or ():
        await engine.call(lambda api: api.remove_network(network["Id"]), ignoring=(NOT_FOUND, CONFLICT))  # noqa: B023
    return True
