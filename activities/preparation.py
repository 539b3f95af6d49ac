"""Gets a sandbox ready for its agent: workspace, container, attachments and the project's set-up command."""

import asyncio
import os
import shutil
from collections import deque
from contextlib import aclosing, suppress
from pathlib import Path

from pydantic import BaseModel

from activities.following import End, Fate, follow
from activities.live_turn import Halted, LiveTurn
from activities.resolution import catch_up
from activities.sandbox.journal import Journal
from activities.sandbox.lines import text_of
from domain.errors import SetupFailed
from domain.events import EventType
from domain.limits import cut
from domain.projects import SandboxKind, TaskKind
from domain.workspace import some_of
from store import attachments, projects
from store.tables.projects import SecretUse

_LOG_LINES_IN_CAUSE, _LOG_LINE_CHARS = 10, 150


class SetupMark(BaseModel):
    launch: str
    cursor: int = 0


async def prepare(turn: LiveTurn) -> None:
    """Does only what is still missing, so it is safe to repeat after a crash at any point."""
    if turn.status.halt:
        raise Halted
    if turn.prepared and turn.sandbox.has_workspace():
        return
    turn.timed = False
    sandbox = turn.sandbox
    image = turn.brief.project.image or turn.machine.settings.default_image
    await turn.unless_halted(sandbox.provide(image, turn.announce))
    turn.report_running()
    if not turn.has_sandbox:
        turn.progress.sandbox, turn.has_sandbox = turn.brief.sandbox, True
        if turn.brief.sandbox is SandboxKind.DOCKER:
            # On record before it exists, so that no container is ever an orphan.
            await turn.commit()
    if turn.bases is not None and not sandbox.has_workspace():
        await _rebuild(turn)
    sandbox.make_folders()
    if turn.brief.resolves_conflict:
        await catch_up(turn, _tokens(turn))
    _give_git_an_author(Path(sandbox.outside.home))
    # A container's start is never abandoned half-way, or it could come up after the stop that should end it.
    starting = asyncio.ensure_future(sandbox.start(image))
    try:
        await _fill_workspace(turn)
    finally:
        await asyncio.wait((starting,))
    # It is there from the start, since an agent may be told of it only when its process is launched.
    (sandbox.inbox / "attachments").mkdir(exist_ok=True)
    (sandbox.inbox / "attachments").chmod(0o755)
    if turn.brief.attachments:
        await asyncio.to_thread(_copy_attachments, turn)
    await _set_up(turn, starting.result())
    permissions = turn.brief.agent.permissions
    # An agent with no shell is kept off the network by its tools, and may need it to reach its model.
    await _wire(turn, online=permissions.network or not permissions.shell)
    turn.prepared = turn.timed = True


async def _wire(turn: LiveTurn, *, online: bool) -> None:
    if turn.sandbox.needs_rewiring(online=online):
        # The gate stores that set-up is over, and keeps a worker that has fallen behind from rewiring a later turn.
        async with turn.gate():
            await turn.sandbox.rewire(online=online)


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
        await turn.machine.workspaces.restore(task.key, sandbox.folder, task.checkpoint, repositories, bases)
    await turn.commit()
    sandbox.rebuilding.unlink()


async def _fill_workspace(turn: LiveTurn) -> None:
    if turn.bases is not None:
        return
    task = turn.brief.task
    # A reviewer is given the diff, and a clone of the base without it would only mislead.
    repositories = (
        [] if task.kind is TaskKind.REVIEW else projects.repositories_for(turn.brief.project, task.base_branches)
    )
    prerequisites = turn.brief.prerequisites
    if repositories or prerequisites:
        # This shuts out another worker that is cloning too, whose agent would have its files replaced.
        await turn.commit()
    created = await turn.unless_halted(
        turn.machine.workspaces.create(task.key, turn.sandbox.folder, repositories, _tokens(turn), prerequisites)
    )
    turn.bases = turn.progress.bases = created.bases
    for base in created.bases:
        start = f"{base.branch or 'a detached HEAD'} at {base.origin[:12]}" if base.origin else "an empty repository"
        stacked = f", with the work of {some_of([layer.task for layer in base.layers])}" if base.layers else ""
        turn.emit(EventType.LOG, f"{base.repository}: starting from {start}{stacked}.")
    for warning in created.warnings:
        turn.emit(EventType.WARNING, warning)


def _tokens(turn: LiveTurn) -> dict[str, str]:
    by_url = turn.brief.keyring.values(SecretUse.REPOSITORY)
    return {each.name: by_url[each.url] for each in turn.brief.project.repositories if each.url in by_url}


def _copy_attachments(turn: LiveTurn) -> None:
    for attachment in turn.brief.attachments:
        folder = turn.sandbox.inbox / "attachments" / attachment.id
        if attachment.turn is not None and not (folder / attachment.name).exists():
            folder.mkdir(parents=True, exist_ok=True)
            draft = shutil.copyfile(attachments.blob(turn.machine.home, attachment), folder.with_suffix(".draft"))
            for path, mode in ((draft, 0o644), (folder, 0o755)):
                path.chmod(mode)
            draft.replace(folder / attachment.name)


async def _set_up(turn: LiveTurn, incarnation: str) -> None:
    command = turn.brief.project.setup_command if turn.brief.task.is_work else None
    if not command or turn.brief.task.set_up_in == incarnation:
        return
    launch = f"setup-{turn.number}-{incarnation[:12]}"
    mark = turn.mark("setup", SetupMark)
    if mark is None or mark.launch != launch:
        mark = SetupMark(launch=launch)
        turn.emit(EventType.LOG, "Running the project's set-up command.")
        turn.set_mark("setup", mark)
    journal = Journal(turn.sandbox, launch)
    if not mark.cursor and not await journal.was_launched():
        await _wire(turn, online=True)
        async with turn.gate():
            journal.give_input(b"")
            journal.limit_time(turn.number, turn.machine.settings.setup_time_limit_seconds)
            await journal.spawn(turn.number, turn.directory, ["sh", "-c", command], turn.environment, agent=False)
    tail: deque[str] = deque(maxlen=_LOG_LINES_IN_CAUSE)
    async with aclosing(follow(turn, journal, mark.cursor, plain_text=True)) as batches:
        async for batch in batches:
            lines = list(map(text_of, batch.lines))
            for line in lines:
                turn.emit(EventType.LOG, line)
            if lines:
                # Redacted first, since the tail may begin in the middle of a secret.
                redacted = turn.redactor.redact("\n".join(lines)).split("\n")
                tail.extend(cut(line, _LOG_LINE_CHARS) for line in redacted[-_LOG_LINES_IN_CAUSE:])
            mark.cursor = batch.cursor
            turn.set_mark("setup", mark)
            if batch.end is None:
                await turn.commit()
            elif batch.end != 0:
                raise _failure(turn, batch.end, "\n".join(tail))
    turn.progress.set_up_in = turn.brief.task.set_up_in = incarnation


def _failure(turn: LiveTurn, end: End, log: str) -> Exception:
    match end:
        case Fate.HALTED:
            return Halted()
        case Fate.EXPIRED:
            what = f"ran for more than {turn.machine.settings.setup_time_limit_seconds} s"
        case Fate.LOST:
            what = "was lost with its sandbox"
        case _:
            what = f"failed with exit status {end}"
    return SetupFailed(f"The project's set-up command {what}. Mend the command. Its log ends:\n{log}\n")
