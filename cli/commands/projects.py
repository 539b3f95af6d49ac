from typing import Annotated

import typer

from cli import inputs, options
from cli.client import Client, Json
from cli.names import find, path_of
from cli.repository import repository_url
from cli.terminal import facts, out, out_json, report, table
from domain.errors import Invalid

app = typer.Typer(name="project", help="Projects: repositories, an image and a set-up command.")

Repositories = Annotated[
    list[str] | None,
    typer.Option("--repo", metavar="FOLDER_OR_URL[#BRANCH]", help="A git repository. Repeatable."),
]
Image = Annotated[str | None, typer.Option(help="Any glibc image with sh and git.")]
Setup = Annotated[str | None, typer.Option(help="A command that runs once in each new sandbox.")]
Switches = Annotated[
    list[str] | None, typer.Option("--set", metavar="SETTING=on|off", help="Such as hold_when_lost=on. Repeatable.")
]
AskToken = Annotated[
    bool, typer.Option("--token", help="Read a token for the https repositories from a prompt or standard input.")
]


@app.command("list")
def list_projects(as_json: options.AsJson = False) -> None:
    """List projects."""
    projects = list(Client().items("/projects"))
    if as_json:
        return out_json(projects)
    rows = [{"name": each["name"], "id": each["id"], "repositories": _addresses(each)} for each in projects]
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
            "Switched on": ", ".join(name for name, value in found["settings"].items() if value is True),
            "Agents": ", ".join(each["name"] for each in client.items("/agents", project_id=found["id"])),
        }
    )


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="The project's name.")],
    repo: Repositories = None,
    token: AskToken = False,
    image: Image = None,
    setup: Setup = None,
    var: options.Variables = None,
    switches: Switches = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a project."""
    body = _fields(name, repo, token, image, setup, switches) | inputs.given(variables=inputs.pairs("--var", var))
    project = Client().post("/projects", body)
    report(project, as_json, f"Made the project {project['name']} ({project['id']}).")


@app.command()
def edit(
    project: options.ProjectName,
    name: options.NewName = None,
    repo: Repositories = None,
    token: AskToken = False,
    image: Image = None,
    setup: Setup = None,
    var: options.Variables = None,
    unset: options.Unset = None,
    switches: Switches = None,
    as_json: options.AsJson = False,
) -> None:
    """Edit a project. --repo replaces all its repositories, and an empty value clears a field."""
    client = Client()
    found = find(client, "project", project)
    changes = _fields(name, repo, token, image, setup, switches)
    changes |= inputs.given(variables=inputs.revised_variables(found["variables"], var, unset))
    edited = inputs.edit(client, f"/projects/{found['id']}", changes)
    report(edited, as_json, f"Edited the project {edited['name']}.")


@app.command()
def delete(project: options.ProjectName) -> None:
    """Delete a project that has no tasks."""
    client = Client()
    client.call("DELETE", path_of(client, "project", project))
    out(f"Deleted the project {project}.")


def _fields(
    name: str | None,
    repos: list[str] | None,
    ask_token: bool,
    image: str | None,
    setup: str | None,
    switches: list[str] | None,
) -> Json:
    repositories = None if repos is None else [_repository(each) for each in repos if each]
    if ask_token:
        if not (remote := [each for each in repositories or () if each["url"].startswith("http")]):
            raise Invalid("--token goes with a --repo that is an https URL.")
        token = inputs.read_secret("The repositories' token (hidden)", None)
        for each in remote:
            each["token"] = token
    settings = inputs.pairs("--set", switches)
    return inputs.given(name=name, repositories=repositories, image=image, setup_command=setup, settings=settings)


def _repository(given: str) -> Json:
    address, _, branch = given.partition("#")
    return {"url": repository_url(address), "branch": branch or None}


def _addresses(project: Json) -> str:
    return ", ".join("#".join(filter(None, (each["url"], each["branch"]))) for each in project["repositories"])
