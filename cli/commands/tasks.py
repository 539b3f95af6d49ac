from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from cli import drafts, inputs, options, wording
from cli.client import Client
from cli.names import id_of, task_key, task_path
from cli.repository import named_branches
from cli.terminal import interactive, out, report, say
from domain.errors import Conflict, Invalid
from domain.status import Column

app = typer.Typer(help="Change a task")


@app.command()
def edit(
    key: options.Key,
    title: Annotated[str | None, typer.Option(help="A new title.")] = None,
    description: Annotated[str | None, typer.Option(help="A new description.")] = None,
    file: Annotated[Path | None, typer.Option(help="Read the description from this file.")] = None,
    agent: options.Agent = None,
    depends_on: options.DependsOn = None,
    criterion: options.Criteria = None,
    priority: options.Urgency = None,
    model: options.Model = None,
    effort: options.Effort = None,
    base: options.Bases = None,
    var: options.Variables = None,
    unset: options.Unset = None,
    as_json: options.AsJson = False,
) -> None:
    """Edit a task. An empty value clears a field: --agent "" unassigns it.

    --depends-on and --criterion replace the whole list.
    """
    with drafts.written(description, file) if file else nullcontext(description) as text:
        client, path = Client(), task_path(key)
        task = client.get(path)
        changes = inputs.conditions(depends_on, criterion) | inputs.given(
            title=title,
            agent_id=id_of(client, "agent", agent),
            priority=priority,
            model=model,
            effort=effort,
            variables=inputs.revised_variables(task["variables"], var, unset),
        )
        if text is not None:
            changes["description"] = text
        if base:
            project = client.get(f"/projects/{task['project_id']}")
            changes["base_branches"] = task["base_branches"] | named_branches(project, base)
        edited = inputs.edit(client, path, changes)
    report(edited, as_json, f"Edited {task['key']}.")


@app.command()
def switch(
    key: options.Key,
    agent: options.Agent = None,
    account: options.Account = None,
    model: options.Model = None,
    as_json: options.AsJson = False,
) -> None:
    """Give a task another agent or account, while no turn runs.

    With another account the conversation goes on. An agent of another provider is told the history so far.
    """
    if agent is None and account is None:
        raise Invalid("Give --agent, --account or both.")
    client = Client()
    chosen = inputs.given(agent_id=id_of(client, "agent", agent), account_id=id_of(client, "account", account))
    task = inputs.edit(client, task_path(key), chosen | inputs.given(model=model))
    switched = (
        f"the {kind} {name}" if name else f"the default {kind}"
        for kind, name in (("agent", agent), ("account", account))
        if name is not None
    )
    # The answer still has the wait that the switch is about to end.
    now = ("It goes on as soon as it can",) if task["state"] == "waiting" else ("It is ", wording.state(task))
    report(task, as_json, f"{task['key']} has {' and '.join(switched)} from its next turn. ", *now, ".")


@app.command()
def move(
    key: options.Key,
    column: Annotated[Column | None, typer.Argument(help="The column.", show_default=False)] = None,
    before: Annotated[str | None, typer.Option(metavar="KEY", help='Put it just before this task; "" is last.')] = None,
    as_json: options.AsJson = False,
) -> None:
    """Move a card. Into in_progress starts the task, and out of it stops it."""
    task = inputs.edit(Client(), task_path(key), inputs.given(column=column, before=before and task_key(before)))
    report(task, as_json, f"{task['key']}: {wording.words(task['column'])}, ", wording.state(task), ".")


@app.command()
def detach(key: options.Key, as_json: options.AsJson = False) -> None:
    """Make a child task a task of its own, outside its parent's budgets."""
    task = Client().post(f"{task_path(key)}/detach")
    report(task, as_json, f"{task['key']} has no parent now.")


@app.command()
def note(
    key: options.Key, text: options.Text = None, file: options.File = None, as_json: options.AsJson = False
) -> None:
    """Leave a note in the thread, for the agent's next turn."""
    with drafts.written(text, file) as written:
        noted = Client().post(f"{task_path(key)}/notes", {"text": written})
    report(noted, as_json, f"Noted. The agent of {noted['task']} reads it in its next turn.")


@app.command()
def attach(
    key: options.Key,
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="The files.")],
    as_json: options.AsJson = False,
) -> None:
    """Attach files to a task, for the agent's next turn."""
    attached = inputs.upload(Client(), files, f"{task_path(key)}/attachments")
    report(attached, as_json, f"Attached {', '.join(each['name'] for each in attached)}.")


@app.command()
def delete(
    key: options.Key,
    force: Annotated[bool, typer.Option("--force", help="Delete it although it has work that is not landed.")] = False,
) -> None:
    """Stop a task's agent, and delete the task with its files."""
    client, path = Client(), task_path(key)
    key = client.get(path)["key"]
    try:
        client.call("DELETE", path, force=force)
    except Conflict as refusal:
        warning = str(refusal).replace("force=true", "--force")
        if force or not interactive():
            raise Conflict(warning) from None
        say(warning)
        typer.confirm("Delete it anyway?", abort=True, err=True)
        client.call("DELETE", path, force=True)
    out(f"Deleted {key}.")
