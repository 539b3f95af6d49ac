"""Copies a project's ignored files, such as .env, into a workspace."""

import json
import re
from pathlib import Path

from activities.live_turn import LiveTurn
from activities.readiness.notes import Notes
from activities.workspace.areas import WORKSPACE, repository_area
from activities.workspace.files import scratch
from activities.workspace.jobs import in_thread
from activities.workspace.placer import Placer
from domain.events import EventType
from domain.workspace import some_of
from store.tables.projects import SecretUse


async def bring_up_to_date(turn: LiveTurn) -> None:
    """A file is copied again only when the project's has changed, so an agent's edits to it last."""
    files, note = turn.brief.keyring.values(SecretUse.FILE), Notes(turn.sandbox.folder).copied
    if not turn.brief.task.is_work or not (files or note.path.exists()):
        return
    wanted = {path: turn.database.vault.sign(content.encode()) for path, content in files.items()}
    if (present := json.loads(note.read() or "{}")) == wanted:
        return
    changed = [path for path in wanted.keys() | present.keys() if present.get(path) != wanted.get(path)]
    if committed := await in_thread(lambda: copy_files_in(turn, turn.sandbox.folder, changed)):
        turn.emit(EventType.WARNING, f"Not copied in, because the repository has them committed: {some_of(committed)}.")
    note.write(json.dumps(wanted))


def copy_files_in(turn: LiveTurn, folder: Path, only: list[str] | None = None) -> list[str]:
    """One of `only` that the project no longer has is deleted. Returns those that are left out as committed."""
    files, bases = turn.brief.keyring.values(SecretUse.FILE), turn.bases or []
    store = turn.machine.workspaces.store(turn.brief.task.key)
    inside = repository_area(bases[0]).path if len(bases) == 1 else WORKSPACE
    paths, committed = [], []
    excluded: dict[str, list[str]] = {}
    for path in files if only is None else only:
        whole = f"{inside}/{path}"
        base = next((each for each in bases if f"{whole}/".startswith(f"{repository_area(each).path}/")), None)
        within = whole.removeprefix(repository_area(base).path).lstrip("/") if base else ""
        if base and base.commit and store.git.resolve(f"{base.commit}:{within}"):
            committed.append(path)
        else:
            paths.append(path)
    for path in files.keys() - set(committed):
        repository, _, within = f"{inside}/{path}".removeprefix(f"{WORKSPACE}/").partition("/")
        if any(base.repository == repository for base in bases):
            excluded.setdefault(repository, []).append(re.sub(r"[\\*?\[ ]", r"\\\g<0>", f"/{within}") + "\n")
    with store.writing(), scratch(folder) as work:
        # First, so that no crash leaves a file that a checkpoint would take.
        store.keep_out(f"{inside}/{path}" for path in paths)
        texts = {f"{inside}/{path}": files[path] for path in paths if path in files}
        # This keeps them from the agent's own commits too.
        texts |= {f"{WORKSPACE}/{name}/.git/info/exclude": "".join(lines) for name, lines in excluded.items()}
        for path, text in texts.items():
            (work / path).parent.mkdir(parents=True, exist_ok=True)
            (work / path).write_bytes(text.encode())
        placer = Placer(folder, WORKSPACE, work)
        if texts:
            placer.take(work / WORKSPACE, [path.removeprefix(f"{WORKSPACE}/") for path in texts])
        for path in set(paths) - files.keys():
            placer.remove(f"{inside}/{path}".removeprefix(f"{WORKSPACE}/"), prune=False)
    return sorted(files.keys() & committed)
