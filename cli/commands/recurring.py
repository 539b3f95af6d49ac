from typing import Annotated

import typer

from cli import drafts, inputs, listing, options, wording
from cli.client import Client, Json, segment
from cli.names import id_of
from cli.terminal import Styled, facts, out, out_json, report, table
from cli.times import own_zone_name

app = typer.Typer(name="recurring", help="Tasks that are made and started on a schedule.")

_PATH = "/recurring-tasks"
_FIRINGS_SHOWN = 20
_CRON = 'Minute, hour, day of month, month and day of week: "0 9 * * mon-fri". Or a word such as @daily.'

Id = Annotated[
    str, typer.Argument(help="Its id, from `stoker recurring list`.", autocompletion=options.completing(_PATH, "id"))
]
Zone = Annotated[str | None, typer.Option("--zone", help="An IANA time zone. A new one has yours by default.")]


@app.command()
def add(
    project: options.ProjectName,
    cron: Annotated[str, typer.Argument(help=_CRON)],
    text: options.Text = None,
    file: options.File = None,
    zone: Zone = None,
    agent: options.Agent = None,
    priority: options.Urgency = None,
    model: options.Model = None,
    effort: options.Effort = None,
    var: options.Variables = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a recurring task. The text's first line is its title."""
    with drafts.written(text, file) as written:
        client = Client()
        body = inputs.title_and_description(written) | inputs.given(
            cron=cron,
            time_zone=zone or own_zone_name(),
            project_id=id_of(client, "project", project),
            agent_id=id_of(client, "agent", agent),
            variables=inputs.pairs("--var", var),
            priority=priority,
            model=model,
            effort=effort,
        )
        _tell("Added", client.post(_PATH, body), as_json)


@app.command("list")
def list_recurring(project: options.Project = None, as_json: options.AsJson = False) -> None:
    """List recurring tasks, with their next times."""

    def columns(each: Json) -> Json:
        last = each["last_firing"] and (each["last_firing"]["task"] or "skipped")
        return {"cron": f"{each['cron']} ({each['time_zone']})", "next": _next(each), "last": last}

    empty = "No recurring tasks. Add one with `stoker recurring add`."
    listing.across_projects(_PATH, project, as_json, columns, empty)


@app.command()
def show(recurring: Id, as_json: options.AsJson = False) -> None:
    """Show a recurring task, the tasks that it made, and the times that it skipped."""
    client, path = Client(), _path(recurring)
    found = client.get(path)
    firings = client.first(f"{path}/firings", _FIRINGS_SHOWN)
    if as_json:
        return out_json(found | {"firings": firings})
    out(Styled(found["title"], "bold"))
    times = ", ".join(map(wording.clock, found["next_times"])) or "paused"
    facts({"cron": found["cron"], "zone": found["time_zone"], "next": times, "description": found["description"]})
    rows = [
        {"time": wording.clock(each["due_at"]), "by": each["by"], "task": each["task"], "skipped": each["skipped"]}
        for each in firings
    ]
    return table(rows, "It has not run yet.")


@app.command()
def edit(
    recurring: Id,
    cron: Annotated[str | None, typer.Option(help=_CRON)] = None,
    zone: Zone = None,
    title: Annotated[str | None, typer.Option(help="The title of its tasks.")] = None,
    description: Annotated[str | None, typer.Option(help="The description of its tasks.")] = None,
    model: options.Model = None,
    agent: options.Agent = None,
    effort: options.Effort = None,
    priority: options.Urgency = None,
    as_json: options.AsJson = False,
) -> None:
    """Edit a recurring task of yours. The tasks that it has made stay as they are."""
    client = Client()
    changes = inputs.given(cron=cron, time_zone=zone, title=title, priority=priority, model=model, effort=effort)
    changes |= inputs.given(agent_id=id_of(client, "agent", agent))
    if description is not None:
        changes["description"] = description
    _tell("Edited", inputs.edit(client, _path(recurring), changes), as_json)


@app.command()
def pause(recurring: Id, as_json: options.AsJson = False) -> None:
    """Make no tasks until it is resumed."""
    _tell("Paused", inputs.edit(Client(), _path(recurring), {"paused": True}), as_json)


@app.command()
def resume(recurring: Id, as_json: options.AsJson = False) -> None:
    """Go on from its next time. Those that it missed are not made up for."""
    _tell("Resumed", inputs.edit(Client(), _path(recurring), {"paused": False}), as_json)


@app.command()
def run(recurring: Id, as_json: options.AsJson = False) -> None:
    """Make and start its task now."""
    task = Client().post(f"{_path(recurring)}/run")
    report(task, as_json, f"Started {task['key']}. Follow it with `stoker logs -f {task['key']}`.")


@app.command()
def delete(recurring: Id) -> None:
    """Delete a recurring task. The tasks that it has made stay."""
    Client().call("DELETE", _path(recurring))
    out(f"Deleted {recurring}.")


def _path(recurring: str) -> str:
    return f"{_PATH}/{segment(recurring)}"


def _next(recurring: Json) -> str:
    return wording.clock(recurring["next_times"][0]) if recurring["next_times"] else "paused"


def _tell(done: str, recurring: Json, as_json: bool) -> None:
    ahead = f" It next runs on {_next(recurring)}." if recurring["next_times"] else ""
    report(recurring, as_json, f"{done} {recurring['id']}.{ahead}")
