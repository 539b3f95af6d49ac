"""A sandbox that is a container: not root, no capabilities, limited, and cut off from other sandboxes."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from activities.agents import binaries
from activities.agents.binaries import Tool
from activities.sandbox.base import Announce, Places, Sandbox
from activities.sandbox.engine import (
    CONFLICT,
    GONE_OR_DONE,
    INSTALLATION_LABEL,
    NOT_FOUND,
    OWN_PROCESS,
    TASK_LABEL,
    Engine,
    EngineRefused,
)
from activities.sandbox.listener import CONTAINER_HOST, LOOPBACK, agent_listener
from activities.sandbox.services import Services
from domain.errors import SetupFailed, Unavailable
from store.settings import Settings

if TYPE_CHECKING:
    from docker import APIClient

_TOOLS = PurePosixPath("/stoker/tools")
_APART_LABEL = "stoker.apart"
_ADDED = 1
_ABSENT = "absent"
_MOUNT_POINTS = ("/workspace", "/task-output", "/stoker", "/docker-init")
_UNPRIVILEGED = (1000, 1000)
# The engine's own network of loopback alone. A container that is on no network rejoins its first when it restarts.
_NO_NETWORK = "none"


class DockerSandbox(Sandbox):
    inside = Places(
        *map(
            PurePosixPath,
            ("/workspace", "/task-output", "/stoker/transcript", "/stoker/home", "/stoker/in", "/stoker/out"),
        )
    )
    # The container ends with its first process.
    end_all = "kill 1"
    freeze_others = "kill -STOP -1"
    host_name = CONTAINER_HOST

    def __init__(self, name: str, folder: Path, settings: Settings, engine: Engine) -> None:
        super().__init__(name, folder)
        self._settings = settings
        self._engine = engine
        self._services = Services(name, folder, settings, engine)
        self._tools = settings.cache_dir / "tools"
        # The service's own user, so that it can read what the agent writes, unless that is root.
        self._user = (os.getuid(), os.getgid()) if os.getuid() else _UNPRIVILEGED
        # As last inspected.
        self._networks: set[str] = set()

    @property
    def _apart(self) -> str:
        """Marks a container whose mounts are not the task's own, and which must never be taken for its sandbox."""
        return "" if self.work_folder == self.folder else "yes"

    def make_folders(self) -> None:
        super().make_folders()
        for place in vars(self.outside).values():
            os.chown(place, *self._user)

    async def can_start(self, image: str) -> bool:
        return bool(await self._inspect()) or await self._engine.has_image(image)

    async def start(self, image: str, aliases: Sequence[str] = ()) -> str:
        # An engine that has crashed can spoil one container. Only a new one's failure is the image's.
        with suppress(SetupFailed):
            return await self._start_or_remove(image, aliases)
        return await self._start_or_remove(image, aliases)

    async def _start_or_remove(self, image: str, aliases: Sequence[str]) -> str:
        container = await self._inspect()
        if container and container["Config"]["Labels"].get(_APART_LABEL, "") != self._apart:
            await self.remove()
            container = None
        if container and container["State"]["Running"]:
            return str(container["Id"])
        self._tools.mkdir(mode=0o755, parents=True, exist_ok=True)
        await self._engine.ensure_network()
        if bridge := await self._engine.bridge():
            agent_listener.join_bridge(*bridge)
        facts = await self._engine.facts()
        try:
            if not container:
                await self._engine.call(lambda api: self._create(api, image, facts, aliases), ignoring=(CONFLICT,))
            await self._engine.call(lambda api: api.start(self.name))
        except EngineRefused as refusal:
            await self.remove()
            raise SetupFailed(f"Cannot start a container from {image}. {refusal}") from None
        container = await self._inspect()
        # The engine's init starts even where there is no shell for it to run.
        if not container or not container["State"]["Running"] or not await self._has_shell(container["Image"]):
            await self.remove()
            raise SetupFailed(f"A container from {image} ends at once. Use an image with glibc, sh and git.")
        return str(container["Id"])

    def needs_rewiring(self, *, online: bool) -> bool:
        return self._networks != {self._network(online)}

    async def rewire(self, *, online: bool) -> None:
        wanted = self._network(online)
        await self._inspect()
        leaving, joining = self._networks - {wanted}, {wanted} - self._networks

        def move(api: "APIClient") -> None:
            for network in leaving:
                api.disconnect_container_from_network(self.name, network)
            for network in joining:
                api.connect_container_to_network(self.name, network)
            if online:
                api.start(self.name)

        if online:
            await self.kill()
        await self._engine.call(move)
        self._networks = {wanted}

    async def files_in_itself(self) -> list[str]:
        changes = await self._engine.call(lambda api: api.diff(self.name)) or ()
        added = {change["Path"] for change in changes if change["Kind"] == _ADDED}
        tops = (path for path in added if path.rpartition("/")[0] not in added)
        return sorted(path for path in tops if not path.endswith(_MOUNT_POINTS))

    async def locate(self, tool: Tool, announce: Announce) -> str:
        if (own := await self._find_in_image(Path(tool.executable).name)) is None:
            raise Unavailable("The container ended while it was being prepared.")
        if own:
            return own
        architecture = (await self._engine.facts())["Architecture"]
        if not binaries.cached(tool, self._settings.cache_dir, architecture):
            await announce(f"Fetching {tool.distribution} {tool.version}.")
        fetched = await binaries.fetch(tool, self._settings.cache_dir, architecture)
        return str(_TOOLS / fetched.relative_to(self._tools))

    async def spawn(self, argv: Sequence[str], environment: Mapping[str, str]) -> None:
        def run(api: "APIClient") -> None:
            variables = {**OWN_PROCESS, **environment}
            created = api.exec_create(self.name, list(argv), stdout=False, stderr=False, environment=variables)
            api.exec_start(created["Id"], detach=True)

        try:
            await self._engine.call(run)
        except EngineRefused as refusal:
            # After its own crash, an engine may list a container as running, and launch nothing there until it ends.
            if refusal.status == HTTPStatus.INTERNAL_SERVER_ERROR:
                await self.kill()
            raise

    async def runs(self, arguments: Sequence[str], likely_id: int | None = None) -> bool:
        container = await self._inspect()
        for exec_id in (container and container["State"]["Running"] and container["ExecIDs"]) or ():
            process = await self._engine.call(lambda api: api.exec_inspect(exec_id), ignoring=GONE_OR_DONE)  # noqa: B023
            if process and process["Running"]:
                line = [process["ProcessConfig"]["entrypoint"], *process["ProcessConfig"]["arguments"]]
                if line[: len(arguments)] == list(arguments):
                    return True
        return False

    async def kill(self) -> None:
        # A frozen process would keep the namespace that they share from ending.
        await self._services.kill()
        await self._engine.call(lambda api: api.kill(self.name), ignoring=GONE_OR_DONE)
        await self._engine.call(lambda api: api.wait(self.name, timeout=30), ignoring=(NOT_FOUND,))

    async def freeze(self) -> None:
        if await self._status() == "running":
            await self._engine.call(lambda api: api.pause(self.name), ignoring=GONE_OR_DONE)
        await self._services.freeze()

    async def thaw(self) -> None:
        await self._services.thaw()
        if await self._status() == "paused":
            await self._engine.call(lambda api: api.unpause(self.name), ignoring=GONE_OR_DONE)

    async def continue_all(self) -> None:
        if await self._status() == "running":
            await self.spawn(["sh", "-c", "kill -CONT -1"], {})

    async def remove(self) -> None:
        await self._services.remove()
        await self._engine.call(lambda api: api.remove_container(self.name, v=True, force=True), ignoring=(NOT_FOUND,))

    async def _inspect(self) -> dict[str, Any] | None:
        container = await self._engine.call(lambda api: api.inspect_container(self.name), ignoring=(NOT_FOUND,))
        self._networks = set(container["NetworkSettings"]["Networks"] or ()) if container else set()
        self.platform = container["Image"] if container else ""
        return container

    def _network(self, online: bool) -> str:
        return self._engine.network if online else _NO_NETWORK

    async def _status(self) -> str | None:
        container = await self._inspect()
        return container["State"]["Status"] if container else None

    async def _has_shell(self, image_id: str) -> bool:
        with suppress(EngineRefused):
            return bool(self._engine.programs.get((image_id, "sh")) or await self._find_in_image("sh"))
        return False

    async def _find_in_image(self, program: str) -> str | None:
        """Empty if the image lacks it. None if no shell answered, as when the container is killed at that moment."""

        def look(api: "APIClient") -> bytes:
            script = f'command -v "$1" || echo {_ABSENT}'
            argv = ["sh", "-c", script, "sh", program]
            created = api.exec_create(self.name, argv, stderr=False, environment=OWN_PROCESS)
            return bytes(api.exec_start(created["Id"]))

        key = ((await self._inspect() or {}).get("Image", ""), program)
        if key not in self._engine.programs:
            found = (await self._engine.call(look) or b"").decode(errors="replace").strip()
            if found.startswith("/") or found == _ABSENT:
                self._engine.programs[key] = found.removeprefix(_ABSENT)
        return self._engine.programs.get(key)

    def _create(self, api: "APIClient", image: str, facts: Mapping[str, Any], aliases: Sequence[str]) -> None:
        from docker.types import LogConfig, Mount

        mounts = [
            Mount(str(inside), str(outside), type="bind", read_only=inside == self.inside.inbox)
            for inside, outside in zip(vars(self.inside).values(), vars(self.outside).values(), strict=True)
        ]
        memory = f"{self._settings.sandbox_memory_mb}m"
        api.create_container(
            image,
            name=self.name,
            entrypoint=["sh", "-c", "while sleep 86400 || sleep 1; do :; done"],
            # In a rootless engine, the service's own user is the container's root.
            user="0:0" if "name=rootless" in (facts["SecurityOptions"] or ()) else "{}:{}".format(*self._user),
            working_dir="/",
            # For an editor that attaches itself, and installs its server there.
            environment={"HOME": str(self.inside.home)},
            labels={
                INSTALLATION_LABEL: self._engine.installation,
                TASK_LABEL: self.folder.name,
                _APART_LABEL: self._apart,
            },
            healthcheck={"test": ["NONE"]},
            host_config=api.create_host_config(
                init=True,
                mounts=[*mounts, Mount(str(_TOOLS), str(self._tools), type="bind", read_only=True)],
                cap_drop=["ALL"],
                security_opt=["no-new-privileges"],
                mem_limit=memory,
                memswap_limit=memory,
                nano_cpus=int(min(self._settings.sandbox_cpus, facts["NCPU"]) * 1e9),
                pids_limit=self._settings.sandbox_processes,
                network_mode=self._engine.network,
                extra_hosts={CONTAINER_HOST: "host-gateway"} | dict.fromkeys(aliases, LOOPBACK),
                log_config=LogConfig(type="none"),
            ),
        )
