"""The connection to the Docker engine, and what its errors mean for a task."""

import asyncio
import threading
from collections.abc import Callable
from ipaddress import ip_network
from typing import TYPE_CHECKING, Any, TypeVar

from domain.errors import Unavailable
from domain.network import failure

if TYPE_CHECKING:
    from docker import APIClient

T = TypeVar("T")

INSTALLATION_LABEL = "stoker.installation"
TASK_LABEL = "stoker.task"
# Every process that Stoker starts in a sandbox has this variable, which tells it from an editor's.
OWN_PROCESS = {"STOKER_WORKSPACE": "/workspace"}
NO_ENGINE = (
    "No sandbox is available: Docker cannot be reached, and the host sandbox is off. "
    "Start Docker, or run `stoker down` and `stoker up --sandbox host`, which isolates nothing."
)
BAD_REQUEST, NOT_FOUND, CONFLICT = 400, 404, 409
GONE_OR_DONE = (NOT_FOUND, CONFLICT)


class Engine:
    def __init__(self, installation: str) -> None:
        self.installation = installation
        self.network = f"stoker-{installation}"
        self._lock = threading.Lock()
        self._api: APIClient | None = None
        self._facts: dict[str, Any] = {}
        # Where each image keeps each agent CLI, or "" if it lacks it.
        self.programs: dict[tuple[str, str], str] = {}

    async def call(self, request: "Callable[[APIClient], T]", *, ignoring: tuple[int, ...] = ()) -> T | None:
        """Returns None if the engine answers with one of the statuses in `ignoring`."""
        return await asyncio.to_thread(self._call, request, ignoring)

    async def facts(self) -> dict[str, Any]:
        self._facts = self._facts or await self.call(lambda api: api.info()) or {}
        return self._facts

    async def has_image(self, image: str) -> bool:
        found = await self.call(lambda api: api.inspect_image(image), ignoring=(NOT_FOUND, BAD_REQUEST))  # type: ignore[no-untyped-call]
        return found is not None

    async def pull(self, image: str) -> None:
        if problem := await self.call(lambda api: _pull(api, image)):
            raise failure(
                f"Cannot pull the image {image}: {problem}. Check its name, the network and `docker login`, "
                "or give the project another image."
            )

    async def ensure_network(self) -> None:
        await self.call(self._ensure_network, ignoring=(CONFLICT,))

    async def bridge(self) -> tuple[str, str] | None:
        """The address that `host-gateway` stands for, which is the default bridge's, and the sandboxes' subnet."""

        def look(api: "APIClient") -> tuple[str, str] | None:
            default, own = (_ipv4_range(api, network) for network in ("bridge", self.network))
            if not (default and own):
                return None
            # Some engines leave out a gateway that they chose themselves.
            return default.get("Gateway") or str(ip_network(default["Subnet"])[1]), own["Subnet"]

        return await self.call(look, ignoring=(NOT_FOUND,))

    def _ensure_network(self, api: "APIClient") -> None:
        # Older engines let two networks have one name, so check and create must not interleave.
        with self._lock:
            if not any(network["Name"] == self.network for network in api.networks(names=[self.network])):
                api.create_network(
                    self.network,
                    driver="bridge",
                    check_duplicate=True,
                    options={"com.docker.network.bridge.enable_icc": "false"},
                    labels={INSTALLATION_LABEL: self.installation},
                )

    def _call(self, request: "Callable[[APIClient], T]", ignoring: tuple[int, ...]) -> T | None:
        # Slow to import, and the host sandbox never needs it.
        import docker
        from docker.errors import APIError, DockerException
        from requests import RequestException

        try:
            self._api = self._api or docker.from_env(max_pool_size=64).api
            return request(self._api)
        except APIError as error:
            if error.status_code in ignoring:
                return None
            raise EngineRefused(f"Docker answered: {error.explanation}.", error.status_code) from None
        except (DockerException, RequestException):
            # The context is read again, since starting an engine may have changed it.
            self._api, self._facts = None, {}
            raise Unavailable(NO_ENGINE) from None


class EngineRefused(Unavailable):
    def __init__(self, message: str, status: int | None) -> None:
        super().__init__(message)
        self.status = status


def _ipv4_range(api: "APIClient", network: str) -> dict[str, str] | None:
    ranges = api.inspect_network(network)["IPAM"]["Config"] or ()
    return next((each for each in ranges if "." in each.get("Subnet", "")), None)


def _pull(api: "APIClient", image: str) -> str | None:
    """The cause, if it fails. The engine reports some failures as a status and others inside the stream."""
    from docker.errors import APIError

    try:
        return next((step["error"] for step in api.pull(image, stream=True, decode=True) if "error" in step), None)
    except APIError as error:
        return str(error.explanation)
