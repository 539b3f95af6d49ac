"""Starts a recipe's services, waits until they are ready, and seeds them."""

import asyncio
import hashlib

from activities.live_turn import Halted, LiveTurn
from activities.readiness.images import pull
from activities.readiness.notes import Notes
from activities.readiness.stages import LogTail, Stage, run_command, wire
from activities.sandbox.engine import EngineRefused
from activities.sandbox.services import Services
from domain.errors import SetupFailed
from domain.events import EventType
from domain.projects import SandboxKind
from domain.recipes import RECIPE_FILE, Service
from domain.workspace import some_of

_LOOK_SECONDS, _PATIENCE_SECONDS = 0.1, 120
_NOT_SEEDED = "The project's seed command was not run: the agent has no shell, and the host sandbox isolates nothing."


def require_docker_for_services(turn: LiveTurn) -> None:
    """On the host, the project's tests would find whatever else listens there, such as the user's own database."""
    if turn.service_names and turn.brief.sandbox is not SandboxKind.DOCKER:
        raise SetupFailed(
            f"{RECIPE_FILE} asks for services ({some_of(turn.service_names)}), and the host sandbox has none. "
            "Start Stoker with `--sandbox docker`, and make the task again."
        )


async def serve(turn: LiveTurn, incarnation: str) -> None:
    """Leaves the sandbox with the network that its agent is to have."""
    permissions, sandbox = turn.brief.agent.permissions, turn.sandbox
    # An agent with no shell is kept off the network by its tools, and may need it to reach its model.
    online = permissions.network or not permissions.shell
    await wire(turn, sandbox, online=online)
    containers = await _start_services(turn, incarnation)
    note, seeded = Notes(sandbox.folder).seeded, hashlib.sha256(repr((incarnation, containers)).encode()).hexdigest()
    if not (seed := turn.recipe.seed) or note.read() == seeded:
        return
    if turn.brief.sandbox is SandboxKind.HOST and not permissions.shell:
        turn.emit(EventType.WARNING, _NOT_SEEDED)
    else:
        # Like a check, it runs what the agent may have written.
        await wire(turn, sandbox, online=permissions.network)
        await run_command(turn, sandbox, seeded, "seed", seed, turn.environment)
        await wire(turn, sandbox, online=online)
        await _start_services(turn, incarnation)
    note.write(seeded)


async def _start_services(turn: LiveTurn, incarnation: str) -> list[str]:
    """Returns their containers' ids."""
    if not (wanted := turn.recipe.services):
        return []
    services = Services(turn.sandbox.name, turn.sandbox.folder, turn.machine.settings, turn.machine.engine)
    found = [await services.inspect(each) for each in wanted]
    if stopped := [each for each, old in zip(wanted, found, strict=True) if not old or not old["State"]["Running"]]:
        for service in stopped:
            await pull(turn, service.image)
        async with Stage(turn, "services", f"Starting the services: {some_of([each.name for each in stopped])}."):
            for service in stopped:
                await _start(turn, services, service, incarnation)
            return [await _await_ready(turn, services, each) for each in wanted]
    return [await _await_ready(turn, services, each) for each in wanted]


async def _start(turn: LiveTurn, services: Services, service: Service, incarnation: str) -> None:
    try:
        async with turn.gate():
            await services.start(service, incarnation)
    except EngineRefused as refusal:
        await services.remove_one(service)
        raise SetupFailed(f"The service {service.name} does not start. {refusal}") from None


async def _await_ready(turn: LiveTurn, services: Services, service: Service) -> str:
    seconds = min(_PATIENCE_SECONDS, turn.machine.settings.setup_time_limit_seconds)
    looks_left = seconds / _LOOK_SECONDS
    while (container := await services.inspect(service)) and container["State"]["Running"] and looks_left > 0:
        began = asyncio.get_running_loop().time()
        if await turn.unless_halted(services.is_ready(service, container)):
            return str(container["Id"])
        await asyncio.sleep(_LOOK_SECONDS)
        # A look takes a few seconds at most, unless the machine slept.
        looks_left -= 0 if turn.status.pausers else min(asyncio.get_running_loop().time() - began, 11) / _LOOK_SECONDS
    await turn.commit()
    if turn.status.halt:
        raise Halted
    log = LogTail(turn)
    log.add(await services.log(service))
    # Its data may be what it cannot start with.
    await services.remove_one(service)
    what = f"was not ready within {seconds} s"
    if not container or not container["State"]["Running"]:
        what = f"ended with exit status {container['State']['ExitCode']}" if container else "was removed"
    raise SetupFailed(f"The service {service.name} {what}. Mend it in {RECIPE_FILE}. {log.ending}")
