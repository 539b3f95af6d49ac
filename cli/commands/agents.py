from dataclasses import dataclass
from typing import Annotated

import typer

from cli import inputs, options, quantities, wording
from cli.client import Client, Json
from cli.names import find, id_of, ids_of, names_by_id, path_of
from cli.option_groups import with_option_groups
from cli.terminal import facts, out, out_json, report, table

app = typer.Typer(name="agent", help="Agents, and the projects that they work in.")

Template = Annotated[
    str | None,
    typer.Option(
        help="Fills in what you leave out. See `stoker agent templates`.",
        autocompletion=options.completing("/agent-templates", "name"),
    ),
]


@dataclass
class Traits:
    provider: options.Provider = None
    command: options.Command = None
    project: options.Projects = None
    model: options.Model = None
    account: options.Account = None
    role: Annotated[str | None, typer.Option(help="Its role, which it is told.")] = None
    expertise: Annotated[str | None, typer.Option(help="What it is good at.")] = None
    job_description: Annotated[str | None, typer.Option(help="Its job description.")] = None
    read: Annotated[bool | None, typer.Option("--read/--no-read", help="Whether it may read files.")] = None
    write: Annotated[bool | None, typer.Option("--write/--no-write", help="Whether it may change files.")] = None
    shell: Annotated[bool | None, typer.Option("--shell/--no-shell", help="Whether it may run commands.")] = None
    network: Annotated[bool | None, typer.Option("--network/--no-network", help="Whether it may use the network.")] = (
        None
    )
    require_approval: Annotated[
        bool | None, typer.Option("--approval/--no-approval", help="Whether each run needs approval.")
    ] = None
    organization_lead: Annotated[
        bool | None,
        typer.Option(
            "--organization-lead/--no-organization-lead", help="Whether it leads the projects that have no lead."
        ),
    ] = None
    max_parallel: Annotated[int | None, typer.Option(help="How many tasks it takes at once.")] = None
    time_limit: Annotated[
        str | None, typer.Option(metavar="DURATION", help="The longest that a turn may take, as in 2h.")
    ] = None
    stall_limit: Annotated[
        str | None, typer.Option(metavar="DURATION", help="How long it may give no sign of life.")
    ] = None

    def as_fields(self, client: Client) -> Json:
        permissions = inputs.given(read=self.read, write=self.write, shell=self.shell, network=self.network)
        # These are cleared to empty text, and not to null.
        texts = {"role": self.role, "expertise": self.expertise, "job_description": self.job_description}
        return {name: text for name, text in texts.items() if text is not None} | inputs.given(
            provider=self.provider,
            command=self.command,
            model=self.model,
            require_approval=self.require_approval,
            organization_lead=self.organization_lead,
            max_parallel=self.max_parallel,
            project_ids=ids_of(client, "project", self.project),
            account_id=id_of(client, "account", self.account),
            time_limit_seconds=quantities.seconds("--time-limit", self.time_limit),
            stall_limit_seconds=quantities.seconds("--stall-limit", self.stall_limit),
            permissions=permissions or None,
        )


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
            "Leads": "the organization" if found["organization_lead"] else None,
            "May use": wording.permissions(found["permissions"]),
            "Approval": "each run needs it" if found["require_approval"] else None,
            "At once": str(found["max_parallel"]),
            "Time limit": f"{wording.duration(found['time_limit_seconds'])} a turn",
            "Stall limit": f"{wording.duration(found['stall_limit_seconds'])} of silence",
            "Working on": ", ".join(found["working_on"]),
        }
    )


@app.command()
@with_option_groups
def create(
    name: Annotated[str, typer.Argument(help="The agent's name.")],
    template: Template = None,
    *,
    traits: Traits,
    as_json: options.AsJson = False,
) -> None:
    """Make an agent. By default it is Claude Code."""
    client = Client()
    start = {"provider": "command" if traits.command else "claude-code", "template": template}
    agent = client.post("/agents", start | inputs.given(name=name) | traits.as_fields(client))
    allowed = wording.permissions(agent["permissions"])
    approval = " Each run needs approval." if agent["require_approval"] else ""
    report(agent, as_json, f"Made the agent {agent['name']} ({agent['id']}). It may use: {allowed}.{approval}")


@app.command()
@with_option_groups
def edit(
    agent: options.AgentName,
    name: options.NewName = None,
    *,
    traits: Traits,
    as_json: options.AsJson = False,
) -> None:
    """Edit an agent. --project replaces all its projects, and an empty value clears a field."""
    client = Client()
    edited = inputs.edit(client, path_of(client, "agent", agent), inputs.given(name=name) | traits.as_fields(client))
    report(edited, as_json, f"Edited the agent {edited['name']}. It applies from its next turn.")


@app.command()
def delete(agent: options.AgentName) -> None:
    """Delete an agent that has no task in progress."""
    client = Client()
    client.call("DELETE", path_of(client, "agent", agent))
    out(f"Deleted the agent {agent}.")


@app.command()
def templates(as_json: options.AsJson = False) -> None:
    """List the templates for `create --template`."""
    found = list(Client().items("/agent-templates"))
    if as_json:
        return out_json(found)
    rows = [
        {
            "name": each["name"],
            "may use": wording.permissions(each["permissions"]),
            "approval": "each run" if each["require_approval"] else None,
            "job": each["job_description"],
        }
        for each in found
    ]
    return table(rows, "No templates.")


@app.command()
def providers(as_json: options.AsJson = False) -> None:
    """List the providers, with what each needs and how it is redirected."""
    found = list(Client().items("/providers"))
    if as_json:
        return out_json(found)
    rows = [
        {
            "name": each["name"],
            "needs": "--command" if each["needs_command"] else " or ".join(each["accounts"]),
            "redirect": each["redirect"],
        }
        for each in found
    ]
    return table(rows, "No providers.")


def _projects(agent: Json, names: dict[str, str]) -> str:
    return ", ".join(names.get(each, each) for each in agent["project_ids"])
