from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from cli import inputs, options, repository, wording
from cli.client import Client
from cli.terminal import out, out_json, say, table
from domain.errors import Invalid

app = typer.Typer(name="file", help="Ignored files, such as .env, that are copied into a project's workspaces.")


@app.command("list")
def list_files(repo: options.Repo = None, project: options.Project = None, as_json: options.AsJson = False) -> None:
    """List the files that are copied in."""
    client = Client()
    files = list(client.items(f"{repository.project_path(client, repo, project)}/files"))
    if as_json:
        return out_json(files)
    rows = [{"path": each["path"], "stored": wording.ago(each["created_at"])} for each in files]
    return table(rows, "No files are copied in. `stoker file add .env` adds one.")


@app.command()
def add(
    files: Annotated[list[Path], typer.Argument(help="Text files.", show_default=False)],
    to: Annotated[
        str | None, typer.Option(metavar="PATH", help="Where one file goes. By default, where it is in its repository.")
    ] = None,
    repo: options.Repo = None,
    project: options.Project = None,
) -> None:
    """Store files as they are now, encrypted. Add one again after you change it."""
    from cli.service.background import ensure_running

    if to and len(files) > 1:
        raise Invalid("--to goes with one file.")
    contents = {to or _place_of(file): inputs.read_text(file) for file in files}
    client, url = Client(), repository.chosen_url(repo, project)
    ensure_running(client.locator)
    place = repository.project_for(client, url, project)
    for path, content in contents.items():
        stored = client.call("PUT", f"/projects/{place['id']}/files/{_in_url(path)}", {"content": content})
        out(f"Stored {stored['path']}.")
    say(f"The tasks of {place['name']} get a copy from their next turn, and no checkpoint takes it.")


@app.command()
def delete(
    path: Annotated[str, typer.Argument(help="As `stoker file list` shows it.")],
    repo: options.Repo = None,
    project: options.Project = None,
) -> None:
    """Stop copying a file in."""
    client = Client()
    client.call("DELETE", f"{repository.project_path(client, repo, project)}/files/{_in_url(path)}")
    out(f"Removed {path}.")


def _in_url(path: str) -> str:
    return quote(path, safe="", errors="replace")


def _place_of(file: Path) -> str:
    if file == inputs.STDIN or not repository.git(file.absolute().parent, "rev-parse", "--show-toplevel"):
        raise Invalid(f"{file} is not in a git repository. Say where it goes with --to PATH.")
    return repository.git(file.absolute().parent, "rev-parse", "--show-prefix") + file.name
