from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from cli import attempts, drafts, inputs, listing, options, wording
from cli.client import Client, Json, segment
from cli.names import find, ids_of, names_by_id, task_path
from cli.repository import named_branches
from cli.terminal import Styled, facts, out, out_json, report, table

app = typer.Typer(name="objective", help="Instructions that are kept to launch tasks from.")

_PATH = "/objectives"
_TASKS_SHOWN = 20

Id = Annotated[
    str, typer.Argument(help="Its id, from `stoker objective list`.", autocompletion=options.completing(_PATH, "id"))
]
Title = Annotated[str | None, typer.Option(help="Its title, and that of its tasks.")]
Description = Annotated[str | None, typer.Option(help="The instructions.")]
DescriptionFile = Annotated[Path | None, typer.Option(help="Read the instructions from this file.")]


@app.command()
def add(
    project: options.ProjectName,
    text: options.Text = None,
    file: options.File = None,
    agent: attempts.Agents = None,
    criterion: options.Criteria = None,
    attach: options.Attachments = None,
    base: options.Bases = None,
    model: options.Model = None,
    effort: options.Effort = None,
    var: options.Variables = None,
    as_json: options.AsJson = False,
) -> None:
    """Write an objective. The text's first line is its title."""
    with drafts.written(text, file) as written:
        client = Client()
        found = find(client, "project", project)
        body = inputs.title_and_description(written) | _choices(client, agent, criterion, model=model, effort=effort)
        body |= inputs.given(variables=inputs.pairs("--var", var), base_branches=base and named_branches(found, base))
        body["attachment_ids"] = inputs.attachment_ids(client, attach)
        _tell("Added", client.post(f"/projects/{found['id']}{_PATH}", body), as_json)


@app.command()
def save(
    key: options.Key,
    title: Title = None,
    description: Description = None,
    file: DescriptionFile = None,
    agent: attempts.Agents = None,
    as_json: options.AsJson = False,
) -> None:
    """Save a task's instructions and set-up as an objective. Its results are not taken."""
    with drafts.written(description, file) if file else nullcontext(description) as text:
        client = Client()
        body = _choices(client, agent, None, title=title) | ({} if text is None else {"description": text})
        _tell("Saved", client.post(f"{task_path(key)}/objective", body), as_json)


@app.command("list")
def list_objectives(
    search: Annotated[str | None, typer.Argument(help="Part of a title.", show_default=False)] = None,
    project: options.Project = None,
    as_json: options.AsJson = False,
) -> None:
    """List or search objectives, with those that you have pinned or snoozed marked so."""
    empty = "No objective matches." if search else "No objectives. Save a task as one with `stoker objective save KEY`."
    listing.across_projects(_PATH, project, as_json, _columns, empty, view="all", q=search)


@app.command()
def show(objective: Id, as_json: options.AsJson = False) -> None:
    """Show an objective, and the latest tasks that it launched."""
    client, path = Client(), _path(objective)
    found = client.get(path)
    launched = client.first(f"{path}/tasks", _TASKS_SHOWN)
    if as_json:
        return out_json(found | {"tasks": launched})
    agents = names_by_id(client, "agent")
    out(Styled(found["title"], "bold"))
    facts(
        {
            "Project": names_by_id(client, "project").get(found["project_id"]),
            "Agents": ", ".join(agents.get(each, each) for each in found["agent_ids"]),
            "Model": found["model"],
            "Effort": found["effort"],
            "Base": "; ".join(f"{name} {branch}" for name, branch in found["base_branches"].items()),
            "Attached": ", ".join(each["name"] for each in found["attachments"]),
            "Criteria": "; ".join(found["acceptance_criteria"]),
        }
    )
    out(f"\n{found['description']}\n" if found["description"] else "")
    rows = [
        {"key": each["key"], "state": wording.state(each), "agent": agents.get(each["agent_id"])} for each in launched
    ]
    return table(rows, "It has not been launched yet.")


@app.command()
def edit(
    objective: Id,
    title: Title = None,
    description: Description = None,
    file: DescriptionFile = None,
    agent: attempts.Agents = None,
    criterion: options.Criteria = None,
    attach: options.Attachments = None,
    base: options.Bases = None,
    model: options.Model = None,
    effort: options.Effort = None,
    var: options.Variables = None,
    unset: options.Unset = None,
    as_json: options.AsJson = False,
) -> None:
    """Edit an objective. --agent and --criterion replace the whole list, and --attach a file of the same name."""
    with drafts.written(description, file) if file else nullcontext(description) as text:
        client, path = Client(), _path(objective)
        found = client.get(path)
        changes = _choices(client, agent, criterion, title=title, model=model, effort=effort)
        changes |= inputs.given(variables=inputs.revised_variables(found["variables"], var, unset))
        changes |= {} if text is None else {"description": text}
        if base:
            project = client.get(f"/projects/{found['project_id']}")
            changes["base_branches"] = found["base_branches"] | named_branches(project, base)
        if attach:
            by_name = {each["name"]: each["id"] for each in (*found["attachments"], *inputs.upload(client, attach))}
            changes["attachment_ids"] = [*by_name.values()]
        _tell("Edited", inputs.edit(client, path, changes), as_json)


@app.command()
def move(
    objective: Id,
    before: Annotated[str, typer.Option(metavar="ID", help='Put it just before this objective; "" is last.')],
    as_json: options.AsJson = False,
) -> None:
    """Change its place in the list, for everyone."""
    report(inputs.edit(Client(), _path(objective), {"before": before or None}), as_json, f"Moved {objective}.")


@app.command()
def launch(
    objective: Id,
    agent: attempts.Agents = None,
    attach: options.Attachments = None,
    no_start: attempts.NoStart = False,
    as_json: options.AsJson = False,
) -> None:
    """Start a task for each of its agents, or for those that you name."""
    client = Client()
    launched = attempts.launch(client, f"{_path(objective)}/launch", None, agent, attach, start=not no_start)
    attempts.tell(client, launched, as_json)


@app.command()
def delete(objective: Id) -> None:
    """Delete an objective. The tasks that it launched stay."""
    Client().call("DELETE", _path(objective))
    out(f"Deleted {objective}.")


def _columns(objective: Json) -> dict[str, str | None]:
    mark = objective["mark"]
    return {"tasks": str(objective["launches"]), "mark": wording.pin(mark) if mark["pinned"] else None}


def _path(objective: str) -> str:
    return f"{_PATH}/{segment(objective)}"


def _choices(client: Client, agents: list[str] | None, criteria: list[str] | None, **others: str | None) -> Json:
    return inputs.conditions(None, criteria) | inputs.given(agent_ids=ids_of(client, "agent", agents), **others)


def _tell(done: str, objective: Json, as_json: bool) -> None:
    report(objective, as_json, f"{done} {objective['id']}. Start it with `stoker objective launch {objective['id']}`.")
