"""Reads a task's recipe, and gets the image that it asks for."""

import hashlib
import re
from pathlib import Path

from activities.live_turn import LiveTurn, RecipeMark
from activities.readiness.reading import file_at, recipe_at
from activities.readiness.stages import LogTail, Stage
from activities.sandbox import builds
from activities.workspace import clones
from activities.workspace.areas import WORKSPACE, Area
from activities.workspace.files import scratch
from activities.workspace.git import EMPTY_TREE
from activities.workspace.jobs import in_thread
from activities.workspace.store import TaskStore
from domain.errors import Invalid, SetupFailed
from domain.projects import SandboxKind
from domain.recipes import RECIPE_FILE, Dockerfile

_READS_CONTEXT = re.compile(rb"\b(COPY|ADD|ONBUILD)\b", re.IGNORECASE)


async def learn_recipe(turn: LiveTurn, *, fresh: bool) -> None:
    """Once for each base. `fresh` says that the workspace holds the base's files and nothing else."""
    bases, store = turn.bases or [], turn.machine.workspaces.store(turn.brief.task.key)
    mark = RecipeMark(origins={base.repository: base.origin for base in bases})
    if mark.origins == turn.declared.origins or not turn.brief.task.is_work:
        return
    files = [turn.sandbox.folder / WORKSPACE / base.repository / RECIPE_FILE for base in bases]
    if not fresh or any(file.is_symlink() or file.exists() for file in files):
        mark.recipe = await in_thread(lambda: recipe_at(store, bases))
    if mark.recipe and (dockerfile := mark.recipe.dockerfile) and _builds(turn):
        text, context = await in_thread(lambda: _sources(store, mark.origins[dockerfile.repository], dockerfile))
        mark.build = hashlib.sha256(context.encode() + text).hexdigest()[:32]
    turn.declare(mark)


def image_of(turn: LiveTurn) -> str:
    """By what is known of the recipe so far."""
    if turn.recipe.dockerfile and turn.declared.build:
        return builds.tag(turn.machine.home.installation, turn.brief.project.id, turn.declared.build)
    return turn.recipe.image or turn.machine.settings.default_image


async def provide_image(turn: LiveTurn) -> None:
    image, dockerfile = image_of(turn), turn.recipe.dockerfile
    if not dockerfile or not turn.declared.build:
        await pull(turn, image)
        return
    async with turn.machine.first_come.after_the_first(image, turn, "building the same image"):
        if not await turn.sandbox.can_start(image):
            async with Stage(turn, "image", f"Building the image from {dockerfile.path}."):
                await turn.unless_halted(_build(turn, dockerfile, image))
            await builds.retire_old(turn.machine.engine, turn.brief.project.id)


async def pull(turn: LiveTurn, image: str) -> None:
    if not await turn.machine.engine.has_image(image):
        async with Stage(turn, "image", f"Pulling the image {image}."):
            await turn.unless_halted(turn.machine.engine.pull(image))


def _builds(turn: LiveTurn) -> bool:
    return turn.brief.sandbox is SandboxKind.DOCKER and not turn.brief.project.image


def _sources(store: TaskStore, commit: str | None, dockerfile: Dockerfile) -> tuple[bytes, str]:
    """The Dockerfile, and the tree of its context. One that copies nothing has none, and so outlasts any commit."""
    try:
        text = file_at(store, commit, dockerfile.path)
    except Invalid as cause:
        raise SetupFailed(str(cause)) from None
    context = store.tree_of(commit, "" if dockerfile.context == "." else dockerfile.context)
    if text is None or context == EMPTY_TREE or not store.git.resolve(f"{context}^{{tree}}"):
        missing = dockerfile.path if text is None else f"the folder {dockerfile.context}"
        raise SetupFailed(f"{RECIPE_FILE} names {missing}, which the base branch lacks. Commit it, or mend the name.")
    return text, context if _READS_CONTEXT.search(text) else EMPTY_TREE


async def _build(turn: LiveTurn, dockerfile: Dockerfile, image: str) -> None:
    store, log = turn.machine.workspaces.store(turn.brief.task.key), LogTail(turn)

    def lay_out(work: Path) -> str:
        text, tree = _sources(store, turn.declared.origins[dockerfile.repository], dockerfile)
        clones.check_out(Area(WORKSPACE).private_git(work / "git", store.objects), tree, work / "context")
        name = f"Dockerfile.{turn.declared.build}"
        with (work / "context" / name).open("xb") as file:
            file.write(text)
        return name

    with scratch(turn.sandbox.folder) as work:
        name = await in_thread(lambda: lay_out(work))
        machine, project = turn.machine, turn.brief.project.id
        failure = await builds.build(machine.engine, machine.settings, work / "context", name, image, project, log.tell)
    if failure:
        raise SetupFailed(f"{dockerfile.path} does not build: {failure}. Mend it on the base branch. {log.ending}")
