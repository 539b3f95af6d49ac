"""Carries out a landing, one repository after another."""

import structlog

from activities import patches
from activities.machine import Machine
from activities.workspace import diffs
from activities.workspace.jobs import in_thread
from activities.workspace.landing import land
from domain.errors import Conflict, StokerError, Unavailable
from domain.landing import Destination
from domain.workspace import Base, some_of
from store import landings
from store.landings import LandingBrief
from store.tables.projects import SecretUse

log = structlog.get_logger()


async def land_task(machine: Machine, landing_id: str) -> None:
    """Safe to repeat: a repository that has the commit already gets no second one."""
    brief = await machine.database.read(landings.load, landing_id)
    if brief is None:
        return
    bases = [base for base in brief.task.bases or () if base.repository in brief.repositories]
    destinations: list[Destination] = []
    refusal = None
    try:
        for base in bases:
            await _refuse_secrets(machine, brief, base)
        for base in bases:
            destinations.append(await _land(machine, brief, base))
    except Unavailable:
        raise
    except StokerError as error:
        refusal = str(error)
    except Exception as error:
        log.exception("the landing broke", task=brief.task.key)
        refusal = f"Stoker could not land it ({error}). Landing again is safe."
    await machine.database.write(landings.conclude, landing_id, destinations, refusal)


async def _refuse_secrets(machine: Machine, brief: LandingBrief, base: Base) -> None:
    store = machine.workspaces.store(brief.task.key)
    [changes] = await in_thread(lambda: diffs.select(store, brief.landing.checkpoint, [base], base.repository, None))
    patch = store.git.stream(*changes.command("--patch", "--text", "--unified=0"))
    if names := await patches.files_gaining_secrets(patch, brief.keyring.redactor):
        raise Conflict(f"A secret is written in {some_of(names)}. Have the agent take it out, and land again.")


async def _land(machine: Machine, brief: LandingBrief, base: Base) -> Destination:
    repository = next((each for each in brief.project.repositories if each.name == base.repository), None)
    if repository is None:
        raise Conflict(f"The project no longer has the repository {base.repository}. Add it again.")
    token = brief.keyring.values(SecretUse.REPOSITORY).get(repository.url)
    landing = brief.landing
    landed = await land(
        machine.workspaces, brief.task.key, landing.checkpoint, base, repository, landing.message, token
    )
    return Destination(base.repository, landed.branch, landed.commit)
