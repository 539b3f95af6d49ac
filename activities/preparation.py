"""Gets a sandbox ready for its agent: workspace, image, container, attachments, set-up and services."""

import asyncio
import os
import shutil
from contextlib import suppress
from pathlib import Path

from activities.live_turn import Halted, LiveTurn
from activities.readiness import copied
from activities.readiness.images import image_of, learn_recipe, provide_image
from activities.readiness.notes import Notes
from activities.readiness.serving import require_docker_for_services, serve
from activities.readiness.setup import set_up
from activities.resolution import catch_up
from activities.workspace.files import delete
from domain.events import EventType
from domain.projects import ASIDES, SandboxKind, TaskKind
from domain.workspace import some_of
from store import attachment_files, projects, tracing

# These are told what was done, and a clone of the base without it would only mislead.
_WITHOUT_FILES = (TaskKind.REVIEW, TaskKind.JUDGE, TaskKind.HANDOFF, *ASIDES)


async def prepare(turn: LiveTurn) -> None:
    """Does only what is still missing, so it is safe to repeat after a crash at any point."""
    if turn.status.halt:
        raise Halted
    if turn.prepared and turn.sandbox.has_workspace():
        return
    with tracing.span("prepare"):
        await _prepare(turn)


async def _prepare(turn: LiveTurn) -> None:
    turn.timed = False
    sandbox, notes = turn.sandbox, Notes(turn.sandbox.folder)
    at_hand = await turn.unless_halted(sandbox.can_start(image_of(turn)))
    turn.report_running()
    if not turn.has_sandbox:
        turn.progress.sandbox, turn.has_sandbox = turn.brief.sandbox, True
        if turn.brief.sandbox is SandboxKind.DOCKER:
            # On record before it exists, so that no container is ever an orphan.
            await turn.commit()
    if turn.bases is not None and not sandbox.has_workspace():
        await _rebuild(turn)
        at_hand = False
    elif turn.bases is not None and _was_never_ready(turn, notes):
        await _begin_again(turn, notes)
        at_hand = False
    sandbox.make_folders()
    await turn.machine.workspaces.finish_switch(turn.brief.task.key, sandbox.folder, turn.brief.task.checkpoint)
    if turn.brief.catching_up_for:
        await catch_up(turn, turn.tokens)
    _give_git_an_author(Path(sandbox.outside.home))
    incarnation = await _fill_and_start(turn, at_hand)
    # It is there from the start, since an agent may be told of it only when its process is launched.
    (sandbox.inbox / "attachments").mkdir(exist_ok=True)
    (sandbox.inbox / "attachments").chmod(0o755)
    if turn.brief.attachments:
        await asyncio.to_thread(_copy_attachments, turn)
    await copied.bring_up_to_date(turn)
    await serve(turn, await set_up(turn, incarnation))
    notes.untouched.erase()
    turn.prepared = turn.timed = True


async def _fill_and_start(turn: LiveTurn, at_hand: bool) -> str:
    """Most projects use the usual container, so that starts while the repositories are cloned."""
    sandbox, own_containers, project = turn.sandbox, turn.machine.own_containers, turn.brief.project.id
    guess, fresh, early = (image_of(turn), turn.service_names), turn.bases is None, None
    guessed_blind = not fresh and not turn.declared.origins
    if fresh and at_hand and project not in own_containers:
        early = asyncio.ensure_future(sandbox.start(*guess))
        # Its failure counts only if the guess was right, and nothing else failed first.
        early.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
    try:
        await _fill_workspace(turn)
        await learn_recipe(turn, fresh=fresh and not turn.brief.prerequisites)
    finally:
        # A container's start is never abandoned half-way, or it could come up after the stop that should end it.
        if early:
            await asyncio.wait((early,))
    require_docker_for_services(turn)
    wanted = (image_of(turn), turn.service_names)
    if fresh and turn.brief.task.is_work:
        (own_containers.discard if wanted == guess else own_containers.add)(project)
    if early and wanted == guess:
        return early.result()
    if wanted != guess and not guessed_blind:
        await sandbox.remove()
    if not (at_hand and wanted == guess) and not await sandbox.can_start(wanted[0]):
        await provide_image(turn)
    starting = asyncio.ensure_future(sandbox.start(*wanted))
    try:
        return await asyncio.shield(starting)
    finally:
        await asyncio.wait((starting,))


def _was_never_ready(turn: LiveTurn, notes: Notes) -> bool:
    never_prompted = turn.brief.turn.last_delivered < 0 and not turn.brief.turn.delivered
    return never_prompted and notes.untouched.read() not in (None, str(turn.number))


async def _begin_again(turn: LiveTurn, notes: Notes) -> None:
    """Nobody has worked in it, and what went wrong may have been mended on the base branch since."""
    async with turn.gate():
        await turn.sandbox.remove()
    # The workspace's own folder stays, or a crash would have it rebuilt from the checkpoint.
    for path in (*Path(turn.sandbox.outside.workspace).iterdir(), Path(turn.sandbox.outside.home)):
        await asyncio.to_thread(delete, path)
    turn.sandbox.make_folders()
    notes.erase(but=notes.untouched)
    turn.bases = None
    await _fill_workspace(turn, note=False)
    await turn.commit()
    notes.untouched.write(str(turn.number))


def _give_git_an_author(home: Path) -> None:
    """Git refuses to commit without one. The file is the agent's to change, and creating it follows no link."""
    with suppress(FileExistsError), (home / ".gitconfig").open("x") as config:
        os.fchmod(config.fileno(), 0o644)
        config.write("[user]\n\tname = Stoker agent\n\temail = agent@stoker.invalid\n")


async def _rebuild(turn: LiveTurn) -> None:
    """The sandbox's folder has been removed or lost, or the task began with a checkpoint."""
    task, sandbox = turn.brief.task, turn.sandbox
    was_lost = task.sandbox is not None
    await turn.commit()
    await sandbox.remove()
    sandbox.folder.mkdir(exist_ok=True)
    sandbox.rebuilding.touch()
    Notes(sandbox.folder).erase()
    sandbox.make_folders()
    if task.checkpoint is None:
        turn.bases = None
        if was_lost:
            turn.emit(EventType.WARNING, "The workspace was gone before its first checkpoint, so it is made afresh.")
        await _fill_workspace(turn)
    else:
        if was_lost:
            turn.emit(EventType.WARNING, "The workspace was gone, so it is rebuilt from the last checkpoint.")
        else:
            turn.emit(EventType.LOG, "Building the workspace from the checkpoint.")
        repositories, bases = turn.brief.project.repositories, turn.bases or []
        restoring = turn.machine.workspaces.restore(
            task.key, sandbox.folder, task.checkpoint, repositories, bases, turn.tokens
        )
        for warning in await restoring:
            turn.emit(EventType.WARNING, warning)
    await turn.commit()
    sandbox.rebuilding.unlink()


async def _fill_workspace(turn: LiveTurn, *, note: bool = True) -> None:
    if turn.bases is not None:
        return
    task = turn.brief.task
    repositories = (
        [] if task.kind in _WITHOUT_FILES else projects.repositories_for(turn.brief.project, task.base_branches)
    )
    prerequisites = turn.brief.prerequisites
    if repositories or prerequisites:
        # This shuts out another worker that is cloning too, whose agent would have its files replaced.
        await turn.commit()
    created = await turn.unless_halted(
        turn.machine.workspaces.create(task.key, turn.sandbox.folder, repositories, turn.tokens, prerequisites)
    )
    if note and not prerequisites:
        Notes(turn.sandbox.folder).untouched.write(str(turn.number))
    turn.bases = turn.progress.bases = created.bases
    for base in created.bases:
        start = f"{base.branch or 'a detached HEAD'} at {base.origin[:12]}" if base.origin else "an empty repository"
        stacked = f", with the work of {some_of([layer.task for layer in base.layers])}" if base.layers else ""
        turn.emit(EventType.LOG, f"{base.repository}: starting from {start}{stacked}.")
    for warning in created.warnings:
        turn.emit(EventType.WARNING, warning)


def _copy_attachments(turn: LiveTurn) -> None:
    for attachment in turn.brief.attachments:
        folder = turn.sandbox.inbox / "attachments" / attachment.id
        if attachment.turn is not None and not (folder / attachment.name).exists():
            folder.mkdir(parents=True, exist_ok=True)
            draft = shutil.copyfile(
                attachment_files.fetch(turn.database, attachment.blob), folder.with_suffix(".draft")
            )
            for path, mode in ((draft, 0o644), (folder, 0o755)):
                path.chmod(mode)
            draft.replace(folder / attachment.name)
