from typing import Annotated

import typer

from cli import options
from cli.client import Client
from cli.memories import print_entries
from cli.repository import project_path
from cli.terminal import out
from domain.memory import MemoryKind

app = typer.Typer(name="memory", help="What a project remembers: summaries, review notes and decisions.")


@app.command()
def search(
    words: Annotated[list[str] | None, typer.Argument(help="Any of these.", show_default=False)] = None,
    repo: options.Repo = None,
    project: options.Project = None,
    kind: Annotated[MemoryKind | None, typer.Option(help="Only this kind.")] = None,
    limit: options.Limit = 20,
    as_json: options.AsJson = False,
) -> None:
    """Print the best matches, or with no words the newest entries."""
    client = Client()
    path = f"{project_path(client, repo, project)}/memory"
    found = client.first(path, limit, q=" ".join(words or ()) or None, kind=kind)
    print_entries(found, as_json, "Nothing is remembered of that.")


@app.command()
def forget(number: options.Entry) -> None:
    """Forget an entry, so that no agent is told of it again."""
    Client().call("DELETE", f"/memory/{number}")
    out(f"Forgot entry {number}.")
