"""Gives a workspace the result of the project's set-up: a kept one if there is one, and otherwise a new one.

Set-up has the network. So it runs on an agent's files only in a project where every agent has had that too, and what
it makes there is never kept.
"""

import json
import os
from pathlib import Path

from pydantic import BaseModel

from activities.live_turn import LiveTurn
from activities.readiness import products
from activities.readiness.copied import copy_files_in
from activities.readiness.images import image_of
from activities.readiness.notes import Notes
from activities.readiness.reading import digest_of_inputs, matching
from activities.readiness.setup_keys import SetupKeys, environment_for
from activities.readiness.shelf import Kept
from activities.readiness.stages import Stage, run_command, wire
from activities.sandbox.base import Sandbox
from activities.workspace import clones, filling
from activities.workspace.areas import WORKSPACE, read_entries, repository_area
from activities.workspace.files import discard, scratch
from activities.workspace.jobs import in_thread
from domain.errors import Unavailable
from domain.events import EventType
from domain.projects import SandboxKind
from domain.workspace import Base, some_of
from store import readiness

_OUT_OF_DATE = (
    "Set-up has not run on this task's own files, so what is installed may not fit them. Set-up has the network and a "
    "shell, and an agent that lacks one of those may have written here. Land the change, and start a task from that."
)
_STRAYS = "The result of set-up is not reused, because part of it is outside the workspace and $HOME: {}."
_SCRAPS = ("/tmp/", "/var/tmp/", "/run/")


class Done(BaseModel):
    command: str
    origins: dict[str, str | None]
    # The digest of the inputs that the result is for.
    inputs: str
    # Part of the result is in the container itself.
    in_container: bool = False


async def set_up(turn: LiveTurn, incarnation: str) -> str:
    """Returns the sandbox's incarnation, which this may renew."""
    if not (command := turn.recipe.setup):
        return incarnation
    note, task = Notes(turn.sandbox.folder).set_up, turn.brief.task
    done = Done.model_validate_json(text) if (text := note.read()) else None
    same_base = done is None or done.origins == turn.declared.origins
    if same_base and (task.set_up_in == incarnation or (done and done.command == command and not done.in_container)):
        return incarnation
    setup = _Setup(turn, command, incarnation)
    inputs = await (setup.on_the_base() if setup.is_untouched() else setup.on_an_agents_files(done))
    note.write(
        Done(
            command=command, origins=turn.declared.origins, inputs=inputs, in_container=bool(setup.strays)
        ).model_dump_json()
    )
    setup.notes.before_setup.erase()
    turn.progress.set_up_in = task.set_up_in = setup.incarnation
    return setup.incarnation


class _Setup:
    def __init__(self, turn: LiveTurn, command: str, incarnation: str) -> None:
        self._turn, self._command, self.incarnation = turn, command, incarnation
        self._sandbox, self._recipe, self._bases = turn.sandbox, turn.recipe, turn.bases or []
        self._store, self._shelf = turn.machine.workspaces.store(turn.brief.task.key), turn.machine.shelf
        self._project = turn.brief.project.id
        self.strays: list[str] = []
        self.notes = Notes(turn.sandbox.folder)

    def is_untouched(self) -> bool:
        return self.notes.untouched.read() == str(self._turn.number)

    async def on_the_base(self) -> str:
        turn, folder, keys = self._turn, self._sandbox.folder, await SetupKeys.of(self._turn)
        if not self._recipe.reuse_setup:
            await self._run_here()
            return keys.inputs
        before = self.notes.before_setup.read()
        if before is None and await self._reuse(keys, untouched=True):
            return keys.inputs
        # One that is under way already, from before a crash, waits for nobody.
        name = turn.brief.task.key if before else keys.of_branch
        async with turn.machine.first_come.after_the_first(name, turn, "running the same set-up"):
            if before is None:
                if await self._reuse(keys, untouched=True):
                    return keys.inputs
                await in_thread(self._warn_of_idle_patterns)
                self.notes.before_setup.write(before := json.dumps(await in_thread(lambda: products.listing(folder))))
            await self._run_here()
            if self.strays:
                turn.emit(EventType.WARNING, _STRAYS.format(some_of(self.strays, 5)))
                return keys.inputs
            # What it has left running could go on writing, and the tasks that reuse it would not have that.
            await turn.empty_sandbox()
            try:
                async with Stage(turn, "keeping", "Keeping the result for the next tasks."):
                    self._shelf.restock(await self._keep(keys.of_branch, keys, folder, json.loads(before)))
            except Unavailable as cause:
                turn.emit(EventType.WARNING, f"The result of set-up is not kept for other tasks. {cause}")
        await self._start_again()
        return keys.inputs

    async def on_an_agents_files(self, done: Done | None) -> str:
        turn, keys = self._turn, await SetupKeys.of(self._turn)
        inputs = await in_thread(self._present_inputs)
        if done and (done.command, done.inputs) == (self._command, inputs) and not done.in_container:
            return inputs
        in_place = await turn.database.read(readiness.all_agents_are_online, turn.brief.task)
        up_to_date = False
        if done is None and self.notes.before_setup.read() is None:
            await turn.empty_sandbox()
            reused = self._recipe.reuse_setup and await self._reuse(keys, untouched=False)
            if not reused and not in_place:
                await self._run_apart(keys)
            await self._start_again()
            up_to_date = inputs == keys.inputs and (reused or not in_place)
        if in_place and not up_to_date:
            # After a crash, this says that it is under way.
            self.notes.before_setup.write("{}")
            await self._run_here()
        elif not up_to_date and (self._recipe.setup_inputs or done):
            turn.emit(EventType.WARNING, _OUT_OF_DATE)
        return inputs

    async def _run_here(self) -> None:
        turn, sandbox = self._turn, self._sandbox
        await wire(turn, sandbox, online=True)
        await run_command(turn, sandbox, self.incarnation, "setup", self._command, environment_for(turn, sandbox))
        self.strays = await self._strays_in(sandbox)

    async def _strays_in(self, sandbox: Sandbox) -> list[str]:
        """Most installers leave scraps in /tmp, so a file there counts only if the command names it."""
        found = await sandbox.files_in_itself()
        return [path for path in found if not path.startswith(_SCRAPS) or path in self._command]

    async def _run_apart(self, keys: SetupKeys) -> None:
        """On a clone of the base, in a container and a home that no agent has been in."""
        turn, folder = self._turn, self._shelf.workshop / self._sandbox.folder.name
        apart = turn.machine.sandbox(turn.task_id, turn.brief.sandbox)
        apart.work_in(folder)
        async with turn.gate():
            await apart.remove()
        try:
            await in_thread(lambda: discard(folder))
            self._shelf.workshop.mkdir(mode=0o700, exist_ok=True)
            apart.make_folders()
            await turn.unless_halted(in_thread(lambda: self._clone_origins(folder)))
            await in_thread(lambda: copy_files_in(turn, folder))
            before = await in_thread(lambda: products.listing(folder))
            incarnation = await apart.start(image_of(turn))
            await run_command(turn, apart, incarnation, "setup", self._command, environment_for(turn, apart))
            if strays := await self._strays_in(apart):
                turn.emit(EventType.WARNING, f"{_STRAYS.format(some_of(strays, 5))} This sandbox lacks those files.")
            async with turn.gate():
                await apart.remove()
            reusable = self._recipe.reuse_setup and not strays
            kept = await self._keep(keys.of_commits if reusable else turn.brief.task.key, keys, folder, before)
        finally:
            await in_thread(lambda: discard(folder))
        if not await in_thread(lambda: self._lay(kept, untouched=False)):
            raise Unavailable("The result of set-up could not be unpacked. Check the disk's free space.")
        if not reusable:
            await in_thread(lambda: self._shelf.drop(kept.folder))

    def _clone_origins(self, folder: Path) -> None:
        turn, store = self._turn, self._store
        mirrors = turn.machine.workspaces.mirrors(turn.brief.project.repositories, turn.tokens)
        with store.writing():
            for base in self._bases:
                origin = Base(base.repository, base.branch, base.origin)
                if base.layers:
                    store.keep_base(origin, store.snapshot_of(base))
                area = repository_area(origin)
                entries = read_entries(store.git, area.base_tree)
                filling.clone(store, mirrors.get(base.repository), origin, folder / area.path, None, entries)
                clones.hand_over(folder / area.path, folder / WORKSPACE)

    async def _start_again(self) -> None:
        self.incarnation = await self._sandbox.start(image_of(self._turn), self._turn.service_names)

    async def _reuse(self, keys: SetupKeys, *, untouched: bool) -> bool:
        def take() -> Kept | None:
            found = filter(None, (self._shelf.find(self._project, key) for key in keys.all))
            kept = next((each for each in found if self._fits(each, keys, untouched)), None)
            return kept if kept and self._lay(kept, untouched=untouched) else None

        if kept := await self._turn.unless_halted(in_thread(take)):
            self._shelf.restock(kept)
            text = "Reused the result of an earlier set-up, whose inputs are the same."
            self._turn.emit(EventType.STAGE, text, {"stage": "setup", "state": "reused"})
        return kept is not None

    def _fits(self, kept: Kept, keys: SetupKeys, untouched: bool) -> bool:
        folder = self._sandbox.folder
        # The base may have come to track a file of the same name.
        in_the_way = untouched and any(os.path.lexists(folder / path) for path in kept.products.added)
        return kept.only_for in (None, keys.of_commits) and kept.products.fit(folder) and not in_the_way

    def _lay(self, kept: Kept, *, untouched: bool) -> bool:
        with scratch(self._sandbox.folder) as work:
            if not self._shelf.unpack(kept, work / "unpacked"):
                return False
            if untouched:
                # After a crash from here on, the workspace is made afresh.
                self.notes.untouched.write("half set up")
            products.lay(kept.products, work / "unpacked", self._sandbox.folder, overwrite=untouched)
        return True

    async def _keep(self, key: str, keys: SetupKeys, folder: Path, before: products.Listing) -> Kept:
        def keep() -> Kept:
            made = products.products_since(folder, before, on_host=self._turn.brief.sandbox is SandboxKind.HOST)
            inputs = {
                f"{repository_area(base).path}/{path}"
                for base in self._bases
                for path in matching(self._store, base.origin, self._recipe.inputs_of(base.repository))
            }
            tied = any(path.startswith(WORKSPACE) and path not in inputs for path in (*made.changed, *made.deleted))
            return self._shelf.keep(self._project, key, folder, made, keys.of_commits if tied else None)

        return await self._turn.unless_halted(in_thread(keep))

    def _present_inputs(self) -> str:
        checkpoint = self._turn.brief.task.checkpoint
        trees = {
            base.repository: self._store.subtree(checkpoint, repository_area(base).path) if checkpoint else base.commit
            for base in self._bases
        }
        return digest_of_inputs(self._store, self._recipe, trees)

    def _warn_of_idle_patterns(self) -> None:
        """A misspelt input would have an outdated result reused for ever."""
        patterns = [(base, each) for base in self._bases for each in self._recipe.setup_inputs.get(base.repository, ())]
        if idle := [each for base, each in patterns if not matching(self._store, base.origin, [each])]:
            self._turn.emit(EventType.WARNING, f"These setup_inputs match no committed file: {some_of(idle)}.")
