from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from cli import inputs, options
from cli.client import Client, Json
from cli.exits import Failed
from cli.names import find, path_of
from cli.option_groups import with_option_groups
from cli.project_options import TeamOptions, team_facts
from cli.recipes import recipe_facts
from cli.repository import repository_url
from cli.terminal import facts, out, out_json, report, table
from domain.errors import Invalid

app = typer.Typer(name="project", help="Projects: repositories, an image, a lead and checks.")


@dataclass
class WorkspaceOptions:
    repo: Annotated[
        list[str] | None,
        typer.Option("--repo", metavar="FOLDER_OR_URL[#BRANCH]", help="A git repository. Repeatable."),
    ] = None
    token: Annotated[
        bool, typer.Option("--token", help="Read a token for the https repositories from a prompt or standard input.")
    ] = False
    image: Annotated[str | None, typer.Option(help="Any glibc image with sh and git.")] = None
    setup: Annotated[
        str | None, typer.Option(help="A command to run before a task's first turn. It goes over stoker.toml.")
    ] = None

    def as_fields(self) -> Json:
        repositories = None if self.repo is None else [_repository(each) for each in self.repo if each]
        if self.token:
            if not (remote := [each for each in repositories or () if each["url"].startswith("http")]):
                raise Invalid("--token goes with a --repo that is an https URL.")
            token = inputs.read_secret("The repositories' token (hidden)", None)
            for each in remote:
                each["token"] = token
        return inputs.given(repositories=repositories, image=self.image, setup_command=self.setup)


@app.command("list")
def list_projects(as_json: options.AsJson = False) -> None:
    """List projects."""
    projects = list(Client().items("/projects"))
    if as_json:
        return out_json(projects)
    rows = [
        {"name": each["name"] + " (archived)" * each["archived"], "id": each["id"], "repositories": _addresses(each)}
        for each in projects
    ]
    return table(rows, "No projects. `stoker run` makes one for the repository that you are in.")


@app.command()
def show(project: options.ProjectName, as_json: options.AsJson = False) -> None:
    """Show a project."""
    client = Client()
    found = find(client, "project", project)
    if as_json:
        return out_json(found)
    return facts(
        {
            "Name": found["name"],
            "Id": found["id"],
            "Repositories": _addresses(found),
            "Image": found["image"],
            "Set-up": found["setup_command"],
            "Variables": " ".join(f"{name}={value}" for name, value in found["variables"].items()),
            **team_facts(client, found),
            "Agents": ", ".join(each["name"] for each in client.items("/agents", project_id=found["id"])),
        }
    )


@app.command()
@with_option_groups
def create(
    name: Annotated[str, typer.Argument(help="The project's name.")],
    *,
    workspace: WorkspaceOptions,
    var: options.Variables = None,
    team: TeamOptions,
    as_json: options.AsJson = False,
) -> None:
    """Make a project."""
    body = workspace.as_fields() | inputs.given(name=name, variables=inputs.pairs("--var", var))
    client = Client()
    project = client.post("/projects", body | team.as_fields(client, {}))
    report(project, as_json, f"Made the project {project['name']} ({project['id']}).")


@app.command()
@with_option_groups
def edit(
    project: options.ProjectName,
    name: options.NewName = None,
    archived: Annotated[
        bool | None, typer.Option("--archive/--unarchive", help="Put it away, or bring it back.")
    ] = None,
    *,
    workspace: WorkspaceOptions,
    var: options.Variables = None,
    unset: options.Unset = None,
    team: TeamOptions,
    as_json: options.AsJson = False,
) -> None:
    """Edit a project. --repo replaces all its repositories, and an empty value clears a field."""
    client = Client()
    found = find(client, "project", project)
    changes = inputs.given(name=name) | workspace.as_fields() | team.as_fields(client, found)
    changes |= inputs.given(variables=inputs.revised_variables(found["variables"], var, unset), archived=archived)
    edited = inputs.edit(client, f"/projects/{found['id']}", changes)
    report(edited, as_json, f"Edited the project {edited['name']}.")


@app.command()
def recipe(project: options.ProjectName, as_json: options.AsJson = False) -> None:
    """Show how a task that began now would be made ready: by stoker.toml, under the project's own settings."""
    client = Client()
    found = client.get(f"{path_of(client, 'project', project)}/recipe")
    problems = [f"{each['repository']}: {each['problem']}" for each in found["files"] if each["problem"]]
    if as_json:
        out_json(found)
    elif not problems:
        read = [f"{each['repository']} ({each['branch']})" for each in found["files"] if each["recipe"]]
        usual = {} if found["in_force"]["dockerfile"] else {"Image": found["default_image"]}
        where = ", ".join(read) or "None on the base branch. `stoker init` proposes one."
        facts({"stoker.toml": where} | usual | recipe_facts(found["in_force"]))
    if problems:
        raise Failed("\n".join(problems))


@app.command()
def forget_setup(project: options.ProjectName) -> None:
    """Forget the kept results of set-up, so that the next task runs it."""
    client = Client()
    client.call("DELETE", f"{path_of(client, 'project', project)}/setups")
    out(f"The next task of {project} runs its set-up afresh.")


@app.command()
def delete(project: options.ProjectName) -> None:
    """Delete a project that has no tasks."""
    client = Client()
    client.call("DELETE", path_of(client, "project", project))
    out(f"Deleted the project {project}.")


def _repository(given: str) -> Json:
    # A folder may have a # in its own path, as C# does.
    folders = (each for each in (given, given.rpartition("#")[0]) if each and Path(each).is_dir())
    address = next(folders, given.partition("#")[0])
    return {"url": repository_url(address), "branch": given[len(address) + 1 :] or None}


def _addresses(project: Json) -> str:
    return ", ".join("#".join(filter(None, (each["url"], each["branch"]))) for each in project["repositories"])
