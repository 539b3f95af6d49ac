"""Builds a project's image. A build gets no secret, no argument and no mount, and is on the sandboxes' network."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from activities.sandbox.engine import CONFLICT, INSTALLATION_LABEL, NOT_FOUND, Engine, EngineRefused
from domain.limits import MIB
from store.settings import Settings

if TYPE_CHECKING:
    from docker import APIClient
    from docker.types import CancellableStream

PROJECT_LABEL = "stoker.project"
KEPT_FOR_A_PROJECT = 4
_TELL_SECONDS = 0.2


@dataclass(frozen=True)
class BuiltImage:
    name: str
    project_id: str
    # With those of its base image.
    bytes: int
    built_at: float


def tag(installation: str, project_id: str, digest: str) -> str:
    return f"stoker-{installation}-{project_id}:{digest}"


async def build(
    engine: Engine,
    settings: Settings,
    context: Path,
    dockerfile: str,
    image: str,
    project_id: str,
    tell: Callable[[list[str]], Awaitable[None]],
) -> str | None:
    """The cause, if it fails. Cancelling this ends the build."""
    await engine.ensure_network()
    options = {
        "path": str(context),
        "dockerfile": dockerfile,
        "labels": {INSTALLATION_LABEL: engine.installation, PROJECT_LABEL: project_id},
        "network_mode": engine.network,
        "container_limits": {"memory": settings.sandbox_memory_mb * MIB},
    }
    run = _Build(image, options)
    working = asyncio.ensure_future(engine.call(run.to_the_end))
    try:
        # Ticks and not a clock, so that a machine's sleep does not count.
        for _ in range(round(settings.setup_time_limit_seconds / _TELL_SECONDS)):
            done, _ = await asyncio.wait((working,), timeout=_TELL_SECONDS)
            if lines := run.take_lines(final=bool(done)):
                await tell(lines)
            if done:
                return working.result()
        return f"it ran for more than {settings.setup_time_limit_seconds} s"
    except EngineRefused as refusal:
        return str(refusal).rstrip(".")
    finally:
        run.abandon()
        working.cancel()


async def built_images(engine: Engine) -> list[BuiltImage]:
    labels = {"label": [f"{INSTALLATION_LABEL}={engine.installation}", PROJECT_LABEL]}
    return [
        BuiltImage(name, image["Labels"][PROJECT_LABEL], image["Size"], image["Created"])
        for image in await engine.call(lambda api: api.images(filters=labels)) or ()
        for name in image["RepoTags"] or ()
        # An image that someone has made from one of ours inherits its labels.
        if name.startswith(tag(engine.installation, image["Labels"][PROJECT_LABEL], ""))
    ]


async def retire_old(engine: Engine, project_id: str) -> None:
    images = [each for each in await built_images(engine) if each.project_id == project_id]
    for image in sorted(images, key=lambda each: each.built_at)[:-KEPT_FOR_A_PROJECT]:
        await remove_unless_used(engine, image)


async def remove_unless_used(engine: Engine, image: BuiltImage) -> bool:
    return bool(await engine.call(lambda api: api.remove_image(image.name), ignoring=(NOT_FOUND, CONFLICT)))


class _Build:
    def __init__(self, image: str, options: dict[str, Any]) -> None:
        self._image, self._options = image, options
        self._chunks: list[str] = []
        self._unfinished = ""
        self._stream: CancellableStream[Any] | None = None
        self._abandoned = False

    def to_the_end(self, api: "APIClient") -> str | None:
        api.hooks["response"].append(self._keep_connection)
        try:
            steps: Iterator[Any] = api.build(tag=self._image, rm=True, forcerm=True, decode=True, **self._options)
        finally:
            api.hooks["response"].remove(self._keep_connection)
        for step in steps:
            if self._abandoned:
                self.abandon()
                break
            if "error" in step:
                return str(step["error"]).strip().rstrip(".")
            self._chunks.append(step.get("stream") or ("" if step.get("progress") else f"{step.get('status', '')}\n"))
        return None

    def take_lines(self, *, final: bool) -> list[str]:
        count = len(self._chunks)
        text, self._chunks[:count] = self._unfinished + "".join(self._chunks[:count]), []
        *lines, self._unfinished = (text + "\n" * final).split("\n")
        return [line for line in lines if line.strip() and not line.startswith((" ---> ", "Removing intermediate"))]

    def abandon(self) -> None:
        """The engine ends a build whose client hangs up."""
        self._abandoned = True
        if self._stream:
            with suppress(AttributeError, OSError):  # the connection is gone already
                self._stream.close()

    def _keep_connection(self, response: Any, **_: Any) -> None:
        from docker.types import CancellableStream

        if "/build?" in response.url and self._image.replace(":", "%3A") in response.url:
            self._stream = CancellableStream(iter(()), response)
