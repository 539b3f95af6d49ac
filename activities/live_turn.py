"""A turn while a worker runs it: what it has yet to store, and whether it may go on."""

import asyncio
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from pathlib import PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel

from activities.guidance import guidance
from activities.machine import Machine
from activities.sandbox import lease
from domain import prompts
from domain.events import Event, EventType
from domain.lifecycle import MAX_RECOVERIES
from domain.outcomes import Usage
from domain.projects import ASIDES
from domain.recipes import Recipe, for_the_agent, overridden
from domain.status import State, Status
from store import turns
from store.briefs import Brief
from store.tables.projects import SecretUse
from store.turns import Progress

T = TypeVar("T")
Mark = TypeVar("Mark", bound=BaseModel)

# Ticks come each second. In the rest of a longer one this process was frozen, which is not the agent's time.
_LONGEST_TICK_SECONDS = 1.25


class Halted(Exception):
    """The turn was stopped or interrupted."""


class Lost(Exception):
    """The agent or its sandbox is gone, and will not be resumed."""


class RecipeMark(BaseModel):
    """What the stoker.toml files say at these commits."""

    origins: dict[str, str | None] = {}
    recipe: Recipe | None = None
    # The digest of its Dockerfile and that file's context.
    build: str | None = None


class LiveTurn:
    def __init__(self, machine: Machine, brief: Brief) -> None:
        self.machine = machine
        self.database = machine.database
        self.brief = brief
        self.task_id = brief.task.id
        self.number = brief.turn.number
        self.redactor = brief.keyring.redactor
        self.sandbox = machine.sandbox(self.task_id, brief.sandbox)
        self.progress = Progress()
        self.status = brief.task.status
        # Set once the sandbox has confirmed a stop, so that its journals are complete.
        self.halted = asyncio.Event()
        # Rung when the sandbox's files change or the status does.
        self.bell = asyncio.Event()
        self.prepared = False
        self.bases = brief.task.bases
        # A checkpoint has been taken in mid-turn.
        self.has_interim = False
        self.has_sandbox = brief.task.sandbox is not None
        self._timed = True
        self.active_seconds = self._stored_seconds = brief.turn.active_seconds
        self.heard_at = self._ticked_at = time.monotonic()
        self.event_count = 0
        self._recoveries = brief.turn.recoveries
        self._revision = brief.turn.revision
        self._bookmark = dict(brief.turn.bookmark)
        self.declared = self.mark("recipe", RecipeMark) or RecipeMark()

    def declare(self, mark: RecipeMark) -> None:
        self.declared = mark
        self.set_mark("recipe", mark)

    @property
    def recipe(self) -> Recipe:
        project = self.brief.project
        if not self.brief.task.is_work:
            return Recipe(image=project.image)
        declared, reuse = self.declared.recipe or Recipe(), project.settings.reuse_setup
        return overridden(declared, project.image, project.setup_command, project.checks, reuse)

    @property
    def service_names(self) -> list[str]:
        return [service.name for service in self.recipe.services]

    @property
    def tokens(self) -> dict[str, str]:
        """By repository."""
        by_url = self.brief.keyring.values(SecretUse.REPOSITORY)
        return {each.name: by_url[each.url] for each in self.brief.project.repositories if each.url in by_url}

    @property
    def timed(self) -> bool:
        """Whether the agent's clock runs. It stands still during set-up and checks, and also during pauses."""
        return self._timed

    @timed.setter
    def timed(self, running: bool) -> None:
        self.tick()
        self._timed = running

    def tick(self) -> None:
        now = time.monotonic()
        passed = now - self._ticked_at
        lapsed = self.brief.turn.leased and time.time() >= self.machine.lease_lapses_at
        if self._timed and not self.status.pausers and not lapsed:
            self.active_seconds += min(passed, _LONGEST_TICK_SECONDS)
            self.heard_at = min(now, self.heard_at + max(0, passed - _LONGEST_TICK_SECONDS))
        else:
            self.heard_at = now
        self._ticked_at = now

    @property
    def seconds_left(self) -> float:
        return self.brief.agent.time_limit_seconds - self.active_seconds

    @property
    def directory(self) -> PurePosixPath:
        """With one repository, the agent starts inside it."""
        workspace = self.sandbox.inside.workspace
        return workspace / self.bases[0].repository if self.bases and len(self.bases) == 1 else workspace

    @property
    def environment(self) -> dict[str, str]:
        inside = self.sandbox.inside
        personal = self.brief.task.is_work and not self.brief.project.demo
        # An agent with no account may sign itself in with one of the project's secrets.
        keyless = self.brief.task.kind in ASIDES and self.brief.account is not None
        return {
            "LANG": "C.UTF-8",
            **self.recipe.variables,
            **self.brief.project.variables,
            **({} if keyless else self.brief.keyring.values(SecretUse.VARIABLE)),
            **(self.brief.keyring.values(SecretUse.PERSONAL) if personal else {}),
            **self.brief.task.variables,
            "HOME": str(inside.home),
            "STOKER_TASK": self.brief.task.key,
            "STOKER_WORKSPACE": str(inside.workspace),
            "STOKER_OUTPUT": str(inside.output),
            "STOKER_AGENT_TOKEN": self.brief.keyring.agent_token,
            **({"STOKER_MCP_URL": url} if (url := self.sandbox.mcp_url) else {}),
        }

    @property
    def system_prompt(self) -> str:
        agent, inside = self.brief.agent, self.sandbox.inside
        return prompts.system_prompt(
            agent.name,
            agent.role,
            agent.expertise,
            agent.job_description,
            str(inside.workspace),
            str(inside.output) if self.brief.task.is_work else None,
        )

    async def prompt(self, *, with_history: bool) -> str:
        prompt = prompts.with_attachments(self.brief.turn.prompt, self._attached().get(self.number, ()))
        if self.brief.turn.briefing or with_history:
            prompt = prompts.paragraphs(prompt, guidance(self), for_the_agent(self.declared.recipe and self.recipe))
        if not with_history or not self.number:
            return prompt
        return prompts.with_history(prompt, await self.exchanges())

    async def exchanges(self) -> list[tuple[str, str]]:
        return await self.database.read(turns.exchanges, self.task_id, self.number, self._attached())

    def _attached(self) -> dict[int, list[str]]:
        """The paths of each turn's attachments."""
        folder, paths = self.sandbox.inside.inbox / "attachments", dict[int, list[str]]()
        for file in self.brief.attachments:
            if file.turn is not None:
                paths.setdefault(file.turn, []).append(str(folder / file.id / file.name))
        return paths

    def mark(self, name: str, kind: type[Mark]) -> Mark | None:
        return kind.model_validate(self._bookmark[name]) if name in self._bookmark else None

    def set_mark(self, name: str, mark: BaseModel) -> None:
        self._bookmark[name] = mark.model_dump(mode="json")
        self.progress.bookmark = dict(self._bookmark)

    def emit(self, kind: EventType, text: str | None = None, data: dict[str, Any] | None = None) -> None:
        self.progress.events.append(Event(kind, text, data))

    def spend(self, usage: Usage) -> None:
        self.progress.usage += usage

    async def announce(self, text: str) -> None:
        self.emit(EventType.LOG, text)
        await self.commit()

    @property
    def has_news(self) -> bool:
        """Whether a commit would store more than a place in the journal, which can as well be read again."""
        return self._is_time_due or self.progress != Progress(bookmark=self.progress.bookmark)

    @property
    def _is_time_due(self) -> bool:
        # Storing every fraction of a second would make each commit measure the budgets.
        return self.active_seconds - self._stored_seconds >= 1

    async def commit(self) -> None:
        progress, self.progress = self.progress, Progress()
        if progress.outcome:
            self.tick()
        if progress.outcome or self._is_time_due:
            progress.active_seconds = self._stored_seconds = self.active_seconds
        self.event_count += len(progress.events)
        self.status = await self.database.write(
            turns.commit, self.task_id, self.number, self._revision, progress, self.redactor
        )
        self._revision += 1

    def report_running(self) -> None:
        if self.status.phase is not State.RUNNING and not self.progress.phase:
            self.progress.phase = (State.RUNNING, None)

    def observe(self, status: Status) -> None:
        self.status = status
        if status.halt and not status.owed:
            self.halted.set()
        self.bell.set()

    @asynccontextmanager
    async def gate(self) -> AsyncIterator[None]:
        """Store what is pending, then let one thing start. Waits out a pause, and raises Halted after a stop."""
        while True:
            async with self.machine.lock(self.task_id):
                self.bell.clear()
                await self.commit()
                if self.status.halt:
                    raise Halted
                if not self.status.pausers and not self.status.owed:
                    self.heard_at = time.monotonic()
                    self._set_lease()
                    yield
                    return
            await self.bell.wait()

    def _set_lease(self) -> None:
        if self.brief.turn.leased:
            lease.grant(self.sandbox, self.machine.lease_lapses_at)
        elif self.machine.settings.many_machines:
            lease.withdraw(self.sandbox)

    async def unless_halted(self, work: Coroutine[Any, Any, T]) -> T:
        """For slow work that is safe to cancel."""
        working, halting = asyncio.ensure_future(work), asyncio.ensure_future(self.halted.wait())
        try:
            await asyncio.wait((working, halting), return_when=asyncio.FIRST_COMPLETED)
        finally:
            halting.cancel()
            working.cancel()
            await asyncio.wait((working,))
        if working.cancelled():
            raise Halted
        return working.result()

    async def recover(self, cause: str, *, resumable: bool = True) -> None:
        """Clear what a lost agent left behind, or raise Lost if it is not to be resumed."""
        if not resumable or self.brief.project.settings.hold_when_lost:
            raise Lost(f"{cause} It may have left its work half done.")
        if self._recoveries >= MAX_RECOVERIES:
            raise Lost(f"{cause} It had already been resumed {MAX_RECOVERIES} times in this turn.")
        # Only a commit proves that the turn is still this worker's, so the kill waits for one.
        self.progress.phase = (State.RECOVERING, cause)
        await self.empty_sandbox()
        self._recoveries += 1
        self.progress.recoveries += 1
        self.emit(EventType.WARNING, f"{cause} Resuming the conversation.")

    async def empty_sandbox(self) -> None:
        async with self.gate():
            await self.sandbox.kill()
        self.prepared = False
