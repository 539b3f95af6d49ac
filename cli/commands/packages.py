import json
import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from cli import options, transfers, wording
from cli.client import Client, Json, segment
from cli.names import id_of, task_path
from cli.outputs import STANDARD_STREAM, check_target, writing
from cli.repository import project_path
from cli.sandboxes import size
from cli.terminal import Styled, out, out_json, report, say
from domain.errors import Invalid, NotFound
from domain.packages import ImportMode, WorkspaceMode

if TYPE_CHECKING:
    from http.client import HTTPMessage

app = typer.Typer(help="Change a task")

_CARRIED = {"delta": "the changed files", "full": "the whole workspace", "none": "no workspace"}


@app.command()
def export(
    key: Annotated[str, typer.Argument(help="The task's key or number, or an objective's id.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The ZIP to write; - is standard output. By default KEY.zip.")
    ] = None,
    workspace: Annotated[
        WorkspaceMode | None, typer.Option(help="The files that it changed (the default), all of them, or none.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Write over a file that exists.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Save a task as a ZIP, for an archive or another Stoker."""
    client = Client()
    path = f"/objectives/{segment(key)}" if key.startswith("obj_") else task_path(key)
    name = f"{client.get(path).get('key', key)}.zip"
    target = output / name if output and output.is_dir() else output or Path(name)
    check_target(target, "A ZIP", force=force)
    with writing(target) as file:
        result = _download(client, path, workspace, file)
    if target != STANDARD_STREAM:
        carried = _CARRIED[result["workspace"]]
        report({"file": str(target), **result}, as_json, f"Wrote {target} ({size(result['bytes'])}), with {carried}.")
    for note in result["notes"]:
        say(Styled(note, "yellow"))


@app.command("import")
def import_(
    source: Annotated[Path, typer.Argument(exists=True, allow_dash=True, help="A package's ZIP, or a plain folder.")],
    project: Annotated[
        str | None,
        typer.Option("--project", "-p", "--environment", help="By default, the project that the package names."),
    ] = None,
    mode: Annotated[ImportMode, typer.Option(help="What it becomes.")] = ImportMode.PRESERVE,
    require_matching_base: Annotated[
        bool, typer.Option("--require-matching-base", help="If a repository's base differs, apply nothing.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Make a task or an objective of a package or a folder."""
    client = Client()
    query = {"project_id": id_of(client, "project", project), "mode": mode.value}
    client.get("/imports/check", size=0, **query)
    default = None if project else _default_project(client, source)
    with ExitStack() as stack:
        shown = stack.enter_context(transfers.bar())
        upload = transfers.Upload(_package(source, shown, stack), shown)
        client.get("/imports/check", size=upload.size, **query)
        strict = str(require_matching_base).lower()
        made = client.call(
            "POST", "/imports", upload, **query, default_project_id=default, require_matching_base=strict
        )
    if as_json:
        out_json(made)
    elif "key" not in made:
        out(f"Imported as the objective {made['id']}: {made['title']}")
    else:
        out(f"Imported as {made['key']}, ", wording.state(made), f": {made['title']}")
    if made.get("hold") == "setup_failed":
        say(Styled(made["reason"], "red"))
        return
    for difference in made["imported"]["differences"]:
        say(Styled(f"The base differs. {difference}", "yellow"))
    for warning in made["imported"]["warnings"]:
        say(Styled(warning, "yellow"))


def _download(client: Client, path: str, workspace: WorkspaceMode | None, file: IO[bytes]) -> Json:
    result: Json = {}

    def begun(headers: "HTTPMessage") -> None:
        notes, total = json.loads(headers["Stoker-Notes"]), int(headers["Content-Length"])
        result.update(bytes=total, workspace=headers["Stoker-Workspace"], notes=notes)
        shown.begin("Downloading", total)

    with transfers.bar() as shown:
        shown.begin("Packing")
        for chunk in client.download(f"{path}/export", begun, workspace=workspace and workspace.value):
            file.write(chunk)
            shown.advance(len(chunk))
    return result


def _package(source: Path, shown: transfers.Bar, stack: ExitStack) -> IO[bytes]:
    import shutil
    import tempfile

    if source != STANDARD_STREAM and source.is_file():
        return stack.enter_context(source.open("rb"))
    file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    if source != STANDARD_STREAM and source.is_dir():
        from activities.packages.folders import pack_folder

        pack_folder(source.resolve(), file, shown.begin, shown.advance)
    else:
        shutil.copyfileobj(
            sys.stdin.buffer if source == STANDARD_STREAM else stack.enter_context(source.open("rb")), file
        )
    return file


def _default_project(client: Client, source: Path) -> str | None:
    """STOKER_PROJECT, else that of the repository that is imported, or that you are in."""
    if name := os.environ.get("STOKER_PROJECT"):
        return id_of(client, "project", name)
    with suppress(Invalid, NotFound):
        return project_path(client, str(source) if source.is_dir() else None, None).removeprefix("/projects/")
    return None
