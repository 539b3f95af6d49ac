"""A sandbox's service containers.

They share its network, so it reaches them at localhost, nobody else reaches them, and they are offline when it is.
They also share its process namespace, so the kernel ends them with it, even while Stoker is down.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from activities.sandbox.engine import (
    GONE_OR_DONE,
    INSTALLATION_LABEL,
    NOT_FOUND,
    OWN_PROCESS,
    TASK_LABEL,
    Engine,
    EngineRefused,
)
from domain.recipes import Service
from store.settings import Settings

if TYPE_CHECKING:
    from docker import APIClient

SERVICE_LABEL = "stoker.service"
_SHAPE_LABEL = "stoker.shape"
# What official images need to make their data folder and then give up root.
_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "SETGID", "SETUID"]
_LISTENING = "0A"
_LOG_LINES = 30
# PostgreSQL and Redis listen while they still read their data. pg_isready says so with the status 1.
_STILL_LOADING = "pg_isready -q -h 127.0.0.1; [ $? != 1 ] || echo LOADING; redis-cli ping; true"


class Services:
    def __init__(self, sandbox: str, folder: Path, settings: Settings, engine: Engine) -> None:
        self._sandbox, self._settings, self._engine = sandbox, settings, engine
        self._labels = {INSTALLATION_LABEL: engine.installation, TASK_LABEL: folder.name}
        # It saves the sandboxes that have none a question to the engine at every turn's end.
        self._in_use = folder / "has-services"

    async def inspect(self, service: Service) -> dict[str, Any] | None:
        return await self._engine.call(lambda api: api.inspect_container(self._name(service)), ignoring=(NOT_FOUND,))

    async def start(self, service: Service, sandbox_id: str) -> None:
        """Its data lasts until it, or the sandbox's container, is made anew."""
        self._in_use.touch()
        shape = hashlib.sha256(repr((service, sandbox_id)).encode()).hexdigest()
        container = await self.inspect(service)
        if not container or container["Config"]["Labels"].get(_SHAPE_LABEL) != shape:
            await self.remove_one(service)
            await self._engine.call(lambda api: self._create(api, service, sandbox_id, shape))
        await self._engine.call(lambda api: api.start(self._name(service)))

    async def is_ready(self, service: Service, container: dict[str, Any]) -> bool:
        """By its own command, else once it listens on a port that its image exposes, and has loaded its data."""
        if service.ready:
            return (await self._run(self._name(service), service.ready))[0] == 0
        exposed = {int(port[:-4]) for port in container["Config"].get("ExposedPorts") or () if port.endswith("/tcp")}
        if not exposed:
            return True
        _, sockets = await self._run(self._sandbox, "cat /proc/net/tcp /proc/net/tcp6")
        rows = [line.split() for line in sockets.splitlines()]
        if not any(row[3:4] == [_LISTENING] and int(row[1].rpartition(":")[2], 16) in exposed for row in rows):
            return False
        with suppress(EngineRefused):  # its image has no shell
            return "LOADING" not in (await self._run(self._name(service), _STILL_LOADING))[1]
        return True

    async def log(self, service: Service) -> list[str]:
        text = await self._engine.call(
            lambda api: api.logs(self._name(service), tail=_LOG_LINES), ignoring=(NOT_FOUND,)
        )
        return (text or b"").decode(errors="replace").splitlines()

    async def remove_one(self, service: Service) -> None:
        name = self._name(service)
        await self._engine.call(lambda api: api.remove_container(name, v=True, force=True), ignoring=(NOT_FOUND,))

    async def kill(self) -> None:
        await self._each(("running", "paused"), lambda api, name: api.kill(name))

    async def freeze(self) -> None:
        await self._each(("running",), lambda api, name: api.pause(name))

    async def thaw(self) -> None:
        await self._each(("paused",), lambda api, name: api.unpause(name))

    async def remove(self) -> None:
        await self._each((), lambda api, name: api.remove_container(name, v=True, force=True))

    async def _each(self, states: tuple[str, ...], action: "Callable[[APIClient, str], object]") -> None:
        if states and not self._in_use.exists():
            return
        labels = [SERVICE_LABEL, *(f"{name}={value}" for name, value in self._labels.items())]
        for container in await self._engine.call(lambda api: api.containers(all=True, filters={"label": labels})) or ():
            # Another worker on this engine may have taken the task over, and its services have the same labels.
            is_ours = any(name.startswith(f"/{self._sandbox}-") for name in container["Names"])
            if is_ours and (not states or container["State"] in states):
                await self._engine.call(lambda api: action(api, container["Id"]), ignoring=GONE_OR_DONE)  # noqa: B023

    async def _run(self, container: str, command: str) -> tuple[int | None, str]:
        def run(api: "APIClient") -> tuple[int | None, str]:
            # The limit is inside, since the engine cannot end a command that hangs.
            bounded = 'sh -c "$1" & job=$!; (sleep 10; kill -9 $job) >/dev/null 2>&1 & wait $job'
            created = api.exec_create(container, ["sh", "-c", bounded, "sh", command], environment=OWN_PROCESS)["Id"]
            output = api.exec_start(created)
            return api.exec_inspect(created)["ExitCode"], output.decode(errors="replace")

        return await self._engine.call(run, ignoring=GONE_OR_DONE) or (None, "")

    def _name(self, service: Service) -> str:
        return f"{self._sandbox}-{service.name}"

    def _create(self, api: "APIClient", service: Service, sandbox_id: str, shape: str) -> None:
        from docker.types import LogConfig

        memory = f"{self._settings.sandbox_memory_mb}m"
        api.create_container(
            service.image,
            list(service.command) or None,
            name=self._name(service),
            environment=service.variables,
            labels=self._labels | {SERVICE_LABEL: service.name, _SHAPE_LABEL: shape},
            healthcheck={"test": ["NONE"]},
            use_config_proxy=False,
            host_config=api.create_host_config(
                network_mode=f"container:{sandbox_id}",
                pid_mode=f"container:{sandbox_id}",
                cap_drop=["ALL"],
                cap_add=_CAPABILITIES,
                security_opt=["no-new-privileges"],
                mem_limit=memory,
                memswap_limit=memory,
                nano_cpus=int(min(self._settings.sandbox_cpus, api.info()["NCPU"]) * 1e9),
                pids_limit=self._settings.sandbox_processes,
                log_config=LogConfig(type="json-file", config={"max-size": "5m"}),
            ),
        )
