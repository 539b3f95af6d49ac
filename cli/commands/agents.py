from typing import Annotated

import typer

from cli import inputs, options
from cli.client import Client, Json
from cli.names import find, id_of, ids_of, names_by_id, path_of
from cli.terminal import facts, out, out_json, report, table

app = typer.Typer(name="agent", help="Agents, and the projects that they work in.")

Account = Annotated[str | None, typer.Option(help="An account's name or id. By default, the task owner's newest.")]
Role = Annotated[str | None, typer.Option(help="Its role, which it is told.")]
Expertise = Annotated[str | None, typer.Option(help="What it is good at.")]
Job = Annotated[str | None, typer.Option(help="Its job description.")]
Approval = Annotated[bool | None, typer.Option("--approval/--no-approval", help="Whether each run needs approval.")]
Parallel = Annotated[int | None, typer.Option(help="How many tasks it takes at once.")]
TimeLimit = Annotated[int | None, typer.Option(metavar="SECONDS", help="The longest that one turn may take.")]
StallLimit = Annotated[int | None, typer.Option(metavar="SECONDS", help="How long it may give no sign of life.")]


@app.command("list")
def list_agents(project: options.Project = None, as_json: options.AsJson = False) -> None:
    """List agents, and what each is working on."""
    client = Client()
    agents = list(client.items("/agents", project_id=id_of(client, "project", project)))
    if as_json:
        return out_json(agents)
    projects = names_by_id(client, "project")
    rows = [
        {
            "name": agent["name"],
            "id": agent["id"],
            "provider": agent["provider"],
            "busy": f"{len(agent['working_on'])}/{agent['max_parallel']}",
            "projects": _projects(agent, projects),
            "working on": ", ".join(agent["working_on"]),
        }
        for agent in agents
    ]
    return table(rows, "No agents. `stoker run` makes one, as does `stoker agent create`.")


@app.command()
def show(agent: options.AgentName, as_json: options.AsJson = False) -> None:
    """Show an agent."""
    client = Client()
    found = find(client, "agent", agent)
    if as_json:
        return out_json(found)
    texts = ("name", "id", "provider", "model", "command", "role", "expertise", "job_description")
    return facts(
        {
            **{field.replace("_", " ").capitalize(): found[field] for field in texts},
            "Account": names_by_id(client, "account").get(found["account_id"], found["account_id"]),
            "Projects": _projects(found, names_by_id(client, "project")),
            "Approval": "each run needs it" if found["require_approval"] else None,
            "At once": str(found["max_parallel"]),
            "Limits": f"{found['time_limit_seconds']:,} s a turn, {found['stall_limit_seconds']:,} s of silence",
            "Working on": ", ".join(found["working_on"]),
        }
    )


@app.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The agent's name.")],
    provider: options.Provider = None,
    command: options.Command = None,
    project: options.Projects = None,
    model: options.Model = None,
    account: Account = None,
    role: Role = None,
    expertise: Expertise = None,
    job_description: Job = None,
    require_approval: Approval = None,
    max_parallel: Parallel = None,
    time_limit: TimeLimit = None,
    stall_limit: StallLimit = None,
    as_json: options.AsJson = False,
) -> None:
    """Make an agent. By default it is Claude Code."""
    client = Client()
    agent = client.post("/agents", {"provider": "command" if command else "claude-code"} | _fields(client, context))
    report(agent, as_json, f"Made the agent {agent['name']} ({agent['id']}).")


@app.command()
def edit(
    context: typer.Context,
    agent: options.AgentName,
    name: options.NewName = None,
    provider: options.Provider = None,
    command: options.Command = None,
    project: options.Projects = None,
    model: options.Model = None,
    account: Account = None,
    role: Role = None,
    expertise: Expertise = None,
    job_description: Job = None,
    require_approval: Approval = None,
    max_parallel: Parallel = None,
    time_limit: TimeLimit = None,
    stall_limit: StallLimit = None,
    as_json: options.AsJson = False,
) -> None:
    """Edit an agent. --project replaces all its projects, and an empty value clears a field."""
    client = Client()
    edited = inputs.edit(client, path_of(client, "agent", agent), _fields(client, context))
    report(edited, as_json, f"Edited the agent {edited['name']}. It applies from its next turn.")


@app.command()
def delete(agent: options.AgentName) -> None:
    """Delete an agent that has no task in progress."""
    client = Client()
    client.call("DELETE", path_of(client, "agent", agent))
    out(f"Deleted the agent {agent}.")


def _fields(client: Client, context: typer.Context) -> Json:
    """The options that `create` and `edit` share, as the API names them."""
    typed = context.params
    fields = inputs.given(
        **{name: typed[name] for name in ("name", "provider", "command", "model", "require_approval", "max_parallel")},
        project_ids=ids_of(client, "project", typed["project"] or None),
        account_id=id_of(client, "account", typed["account"]),
        time_limit_seconds=typed["time_limit"],
        stall_limit_seconds=typed["stall_limit"],
    )
    return fields | {name: typed[name] for name in ("role", "expertise", "job_description") if typed[name] is not None}


def _projects(agent: Json, names: dict[str, str]) -> str:
    return ", ".join(names.get(each, each) for each in agent["project_ids"])
