import typer

from cli import options
from cli.client import Client
from cli.names import id_of
from cli.terminal import out_json, table

app = typer.Typer(help="Look at tasks")


@app.command()
def team(project: options.Project = None, as_json: options.AsJson = False) -> None:
    """Show whether each agent is idle, working, waiting or in error."""
    client = Client()
    agents = list(client.items("/team", project_id=id_of(client, "project", project)))
    if as_json:
        return out_json(agents)
    rows = [
        {"agent": each["name"], "state": each["state"], "tasks": ", ".join(each["tasks"]), "why": each["reason"] or ""}
        for each in agents
    ]
    return table(rows, "No agents. `stoker run` makes one, as does `stoker agent create`.")
