from typing import Annotated

import typer

from cli import options
from cli.client import Client
from cli.memories import print_entries
from cli.repository import project_path
from cli.terminal import report
from domain.memory import DecisionState, MemoryKind

app = typer.Typer(name="decision", help="Decisions that agents propose, and your own.")


@app.command("list")
def list_decisions(
    repo: options.Repo = None,
    project: options.Project = None,
    state: Annotated[DecisionState | None, typer.Option(help="By default, all but the rejected.")] = None,
    limit: options.Limit = 50,
    as_json: options.AsJson = False,
) -> None:
    """List a project's decisions, the newest first."""
    client = Client()
    found = client.first(f"{project_path(client, repo, project)}/memory", limit, kind=MemoryKind.DECISION, state=state)
    print_entries(found, as_json, "No decisions.")


@app.command()
def add(
    text: Annotated[str, typer.Argument(help="What later tasks should be told.")],
    repo: options.Repo = None,
    project: options.Project = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a decision of your own, for the whole project."""
    client = Client()
    entry = client.post(f"{project_path(client, repo, project)}/memory", {"text": text})
    report(entry, as_json, f"Added decision {entry['id']}, which is {entry['state']}.")


@app.command()
def accept(number: options.Entry, as_json: options.AsJson = False) -> None:
    """Accept a decision, so that later tasks are told of it."""
    report(Client().post(f"/memory/{number}/accept"), as_json, f"Accepted decision {number}.")


@app.command()
def reject(number: options.Entry, as_json: options.AsJson = False) -> None:
    """Reject a decision."""
    report(Client().post(f"/memory/{number}/reject"), as_json, f"Rejected decision {number}.")
