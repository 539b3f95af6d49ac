"""The start of a turn that was sent to resolve a landing's conflict, or to bring its task up to date."""

from collections.abc import Mapping

from pydantic import BaseModel

from activities.live_turn import LiveTurn
from activities.workspace.catch_up import merge, update_folder
from activities.workspace.jobs import in_thread
from domain.errors import Conflict, SetupFailed
from domain.workspace import some_of
from store import landings


class CatchUpMark(BaseModel):
    follow_up_id: str | None


async def catch_up(turn: LiveTurn, tokens: Mapping[str, str]) -> None:
    task, project, workspaces, sandbox = turn.brief.task, turn.brief.project, turn.machine.workspaces, turn.sandbox
    if not (bases := turn.bases):
        return
    mark = CatchUpMark(follow_up_id=turn.brief.catching_up_for)
    if turn.mark("catch_up", CatchUpMark) == mark:
        return
    to_base = mark.follow_up_id == task.updating_follow_up
    names = {each.repository for each in task.landing.conflicts} if task.landing and not to_base else None
    repositories = {each.name: each for each in project.repositories if names is None or each.name in names}
    await turn.empty_sandbox()
    # The files may have changed since the last turn.
    before = (await workspaces.checkpoint(task.key, sandbox.folder, bases, task.checkpoint)).id
    assert before, "a task with a repository always gets a checkpoint"
    task.checkpoint = turn.progress.checkpoint = before
    await turn.commit()
    mode = project.settings.landing
    try:
        after = await turn.unless_halted(
            in_thread(lambda: merge(workspaces, task.key, before, bases, repositories, tokens, mode, to_base=to_base))
        )
    except Conflict as refusal:
        raise SetupFailed(str(refusal)) from None
    turn.progress.result = await turn.database.read(landings.result_with, task.id, after.changes)
    # From here a crash has the folder rebuilt from the stored checkpoint, so files and base never disagree.
    sandbox.rebuilding.touch()
    turn.bases = turn.progress.bases = after.bases
    task.checkpoint = turn.progress.checkpoint = after.checkpoint
    turn.set_mark("catch_up", mark)
    left = f"Conflicts: {some_of(after.conflicts)}." if after.conflicts else "No conflict is left."
    await turn.announce(f"The workspace is moved onto the newer work. {left}")
    mirrors = workspaces.mirrors(repositories.values(), tokens)
    await in_thread(lambda: update_folder(workspaces.store(task.key), sandbox.folder, before, after, mirrors))
    sandbox.rebuilding.unlink()
