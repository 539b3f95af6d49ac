"""Carries out a landing, one repository after another."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import structlog

from activities import patches
from activities.github.opening import PullRequests
from activities.large_changes import large_files_with_secrets
from activities.machine import Machine
from activities.workspace import diffs
from activities.workspace.jobs import in_thread
from activities.workspace.landing import MergeConflict, land
from activities.workspace.store import TaskStore
from domain.errors import BucketUnavailable, Conflict, StokerError, Unavailable
from domain.landing import ConflictedFile, Destination
from domain.projects import LandingMode
from domain.redaction import Redactor
from domain.workspace import Base, Layer, Repository, some_of
from store import landings, pulls
from store.database import Tx
from store.landings import LandingBrief
from store.tables.projects import SecretUse

_WAIT_SECONDS = 0.2
# The error's own words name a new scratch folder at each attempt, and each new reason is an event.
_STORE_FAILS = "The task's checkpoints cannot be read or written. Check the disk's free space, and the service's log."

log = structlog.get_logger()


async def land_task(machine: Machine, landing_id: str) -> None:
    """Safe to repeat: a repository that has the commit already gets no second one."""
    while (brief := await machine.database.read(landings.load, landing_id)) and brief.must_wait:
        await asyncio.sleep(_WAIT_SECONDS)
    if brief is None:
        return
    landing = _Landing(machine, brief)
    refusal = None
    try:
        await landing.run()
    except Unavailable as error:
        cause = str(error) if isinstance(error, BucketUnavailable) else _STORE_FAILS
        await machine.database.write(landings.report_wait, landing_id, cause)
        raise
    except StokerError as error:
        refusal = str(error)
    except Exception as error:
        log.exception("the landing broke", task=brief.task.key)
        refusal = f"Stoker could not land it ({error}). Landing again is safe."
    await machine.database.write(_conclude, brief.task.id, landing_id, landing.destinations, refusal, landing.conflicts)


def _conclude(
    tx: Tx,
    task_id: int,
    landing_id: str,
    destinations: Sequence[Destination],
    refusal: str | None,
    conflicts: Sequence[ConflictedFile],
) -> None:
    landings.conclude(tx, landing_id, destinations, refusal, conflicts)
    pulls.follow(tx, task_id, destinations)


async def files_with_secrets(
    store: TaskStore, checkpoint: str, base: Base, layers: Sequence[Layer], redactor: Redactor
) -> list[str]:
    """Those to which the task's work on one repository, or these layers under it, adds a known secret."""
    changes = await in_thread(lambda: diffs.select(store, checkpoint, [base], base.repository, None))
    changes += (diffs.Comparison(base.repository, layer.since, layer.tree) for layer in layers)
    found = []
    for each in changes:
        patch = store.git.stream(*each.command("--patch", "--text", "--unified=0"))
        found += await patches.files_gaining_secrets(patch, redactor)
        found += await in_thread(partial(large_files_with_secrets, store, each, redactor))
    return found


class _Landing:
    def __init__(self, machine: Machine, brief: LandingBrief) -> None:
        self._workspaces, self._brief = machine.workspaces, brief
        self._tokens = brief.keyring.values(SecretUse.REPOSITORY)
        self.destinations: list[Destination] = []
        self.conflicts: list[ConflictedFile] = []

    async def run(self) -> None:
        brief = self._brief
        if unlanded := [each.key for each in brief.unlanded]:
            raise Conflict(
                f"It builds on work that has not landed: {some_of(unlanded)}. Land that first, and then this task."
            )
        bases = [base for base in brief.task.bases or () if base.repository in brief.repositories]
        # Whatever can be refused without touching a repository is refused before the first is touched.
        plan = [(base, repository := self._repository(base), self._pull_requests(repository, base)) for base in bases]
        for base in bases:
            await self._refuse_secrets(base)
        for base, repository, pull_requests in plan:
            await self._land(base, repository, pull_requests)

    def _repository(self, base: Base) -> Repository:
        repository = next((each for each in self._brief.project.repositories if each.name == base.repository), None)
        if repository is None:
            raise Conflict(f"The project no longer has the repository {base.repository}. Add it again.")
        return repository

    def _pull_requests(self, repository: Repository, base: Base) -> PullRequests | None:
        if self._brief.project.settings.landing is not LandingMode.PULL_REQUEST:
            return None
        if not (branch := base.branch or repository.branch):
            raise Conflict(f"A pull request needs a base branch. Set the branch of {repository.name}, and land again.")
        return PullRequests(repository.url, self._tokens.get(repository.url), branch)

    async def _refuse_secrets(self, base: Base) -> None:
        brief = self._brief
        store = self._workspaces.store(brief.task.key)
        # No landing of their own has checked these.
        layers = [layer for layer in base.layers if layer.task in brief.deleted]
        if names := await files_with_secrets(store, brief.landing.checkpoint, base, layers, brief.keyring.redactor):
            raise Conflict(f"A secret is written in {some_of(names)}. Have the agent take it out, and land again.")

    async def _land(self, base: Base, repository: Repository, pull_requests: PullRequests | None) -> None:
        key, landing, mode = self._brief.task.key, self._brief.landing, self._brief.project.settings.landing
        token = self._tokens.get(repository.url)
        try:
            landed = await land(
                self._workspaces, key, landing.checkpoint, base, repository, landing.message, token, mode
            )
        except MergeConflict as conflict:
            self.conflicts = [ConflictedFile(base.repository, path) for path in conflict.paths]
            raise
        self.destinations.append(Destination(base.repository, landed.branch, landed.commit))
        if pull_requests and landed.commit:
            link = await pull_requests.ensure(landed.branch, landed.commit, landing.message)
            self.destinations[-1] = replace(self.destinations[-1], pull_request=link)
