from collections.abc import Iterable
from typing import Annotated

import typer

from cli import following, options, sandboxes, wording
from cli.client import Client, Json
from cli.names import id_of, names_by_id, task_path
from cli.patches import print_patch
from cli.terminal import Styled, facts, out, out_json, say, table, uncoloured
from domain.status import Column, State

app = typer.Typer(help="Look at tasks")


@app.command("list")
def list_tasks(
    search: Annotated[str | None, typer.Argument(help="Part of a title, or a key.", show_default=False)] = None,
    project: options.Project = None,
    agent: options.Agent = None,
    column: Annotated[Column | None, typer.Option(help="Only this column.")] = None,
    state: Annotated[State | None, typer.Option(metavar="STATE", help="Only this state, such as running.")] = None,
    priority: options.Urgency = None,
    board: Annotated[bool, typer.Option("--board", help="In the board's order, not the newest first.")] = False,
    snoozed: Annotated[bool, typer.Option("--with-snoozed", help="Also the tasks that you have snoozed.")] = False,
    limit: options.Limit = 50,
    as_json: options.AsJson = False,
) -> None:
    """List, filter and search tasks."""
    client = Client()
    query = {"project_id": id_of(client, "project", project), "agent_id": id_of(client, "agent", agent)}
    query |= {"q": search, "column": column, "state": state, "priority": priority, "view": "all" if snoozed else None}
    found = client.first("/tasks", limit and limit + 1, order="board" if board else "newest", **query)
    tasks = found[: limit or None]
    if as_json:
        out_json(tasks)
    else:
        projects, agents = names_by_id(client, "project"), names_by_id(client, "agent")
        rows = [
            {
                "key": task["key"],
                "column": wording.words(task["column"]),
                "state": wording.state(task),
                "project": projects.get(task["project_id"]),
                "agent": agents.get(task["agent_id"]),
                "active": wording.ago(task["last_activity_at"]),
                "title": task["title"],
            }
            for task in tasks
        ]
        filtered = any((search, project, agent, column, state, priority))
        table(rows, "No task matches." if filtered else 'No tasks. Start one with `stoker run "..."`.')
    if (pause := client.get("/pause"))["paused"]:
        since = f"by {pause['by']}, since {wording.clock(pause['since'])}"
        say(Styled(f"Everything is paused, {since}. Lift that with `stoker resume --all`.", "yellow"))
    if len(found) > len(tasks):
        say(f"There are more than these {limit}. `--limit 0` lists them all.")


@app.command()
def show(key: options.Key, as_json: options.AsJson = False) -> None:
    """Show a task: where it stands, why, and what it changed."""
    client, path = Client(), task_path(key)
    task = client.get(path)
    if as_json:
        return out_json(task)
    bases = (
        f"{each['repository']} {each['branch'] or ''} {(each['commit'] or '')[:10]}" for each in task["bases"] or ()
    )
    landing = task.get("landing") or {}
    follow_ups = [f"- {wording.delivery(each, task)}: {each['text']}" for each in client.items(f"{path}/follow-ups")]
    out(Styled(f"{task['key']}  {task['title']}", "bold"))
    facts(
        {
            "Column": wording.words(task["column"]),
            "State": wording.state(task),
            "Why": task["reason"],
            "Next": wording.way_on(task) or _way_to_land(task),
            "Queue": wording.queue_on_hold(task) if task["queue_held"] and follow_ups else None,
            "Parent": task["parent"],
            "Forked from": task["fork"] and _fork(task),
            "Forks": ", ".join(map(_standing, client.items(f"{path}/forks"))),
            "Resubmits": task["resubmitted_from"],
            "Objective": task["objective_id"],
            "Group": " ".join(filter(None, (task["group_id"], task["pick"] and f"({task['pick']})"))),
            "Depends on": ", ".join(_standing(client.get(task_path(each))) for each in task["depends_on"]),
            "Children": ", ".join(map(_standing, client.items("/tasks", parent=task["key"], view="all"))),
            "Checks": wording.checks(task["checks"]),
            "Project": names_by_id(client, "project").get(task["project_id"]),
            "Owner": f"{task['owner']} ({task['sharing'].replace('_', ' ')})",
            "Agent": names_by_id(client, "agent").get(task["agent_id"]),
            "Account": task["account_id"]
            and names_by_id(client, "account").get(task["account_id"], task["account_id"]),
            "May use": wording.permissions(task["permissions"]),
            "Approval": "Its later runs are approved." if task["approve_later_runs"] else None,
            "Redirect": task["redirect"] if task["column"] == "in_progress" else None,
            "Priority": task["priority"],
            "Model": task["model"],
            "Base": "; ".join(bases),
            "Sandbox": sandboxes.summary(task["sandbox_life"]),
            "Imported": task["imported"]
            and " ".join((f"From {task['imported']['source']}.", *task["imported"]["differences"])),
            "Used": wording.usage(task["usage"]),
            "Active": wording.ago(task["last_activity_at"]),
            "Attached": ", ".join(each["name"] for each in client.items(f"{path}/attachments")),
            "Landing": " ".join(filter(None, (landing.get("state"), landing.get("reason")))),
            "Workflow": task["workflow_url"],
        }
    )
    sections = {
        "Question": task["question"],
        "Description": task["description"],
        "Acceptance criteria": "\n".join(f"- {each}" for each in task["acceptance_criteria"]),
        "Revision note": task["revision_note"],
        **{f"Failed check: {each['name']}": each["output"] for each in task["checks"] if not each["passed"]},
        "Latest update": task["latest_update"] != task["summary"] and task["latest_update"],
        "Summary": task["summary"],
        "Commit message": task["commit_message"],
        "Follow-ups": "\n".join(follow_ups),
    }
    for heading, text in sections.items():
        if text:
            out("\n", Styled(heading, "bold"), "\n", uncoloured(text))
    if task["changed_files"]:
        out()
        _list_changes(client.items(f"{path}/changes"))
    return None


@app.command()
def logs(
    key: options.Key,
    follow: options.Follow = False,
    tail: Annotated[int | None, typer.Option(min=0, metavar="N", help="Begin with the last N events.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Print all that happened in a task. With --json, one event a line."""
    client, path = Client(), task_path(key)
    task = client.get(path)
    after = 0 if tail is None else max(0, task["last_seq"] - tail)
    if not follow:
        return following.tell(client.items(f"{path}/events", cursor=after), as_json)
    with following.detachable(task["key"]):
        following.tell(following.events_of_run(client, task, after), as_json)
    return following.exit_unless_completed(client.get(path))


@app.command()
def diff(
    key: options.Key,
    path: Annotated[str | None, typer.Argument(help="Only this file.", show_default=False)] = None,
    repository: Annotated[str | None, typer.Option(help="Only this repository.")] = None,
    stat: Annotated[bool, typer.Option("--stat", help="List the changed files instead.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Print a task's changes as a patch for `git apply`."""
    from cli.repository import path_from_top

    client, task, path = Client(), task_path(key), path and path_from_top(path)
    changes = (
        each
        for each in client.items(f"{task}/changes")
        if path in (None, each["path"]) and repository in (None, each["repository"])
    )
    if as_json:
        out_json(list(changes))
    elif stat:
        _list_changes(changes)
    else:
        # Rides out a restart, which a download that is half printed cannot.
        if not client.get(task)["changed_files"]:
            say("No changes so far. They are recorded at the end of each turn.")
        print_patch(client.download(f"{task}/diff", path=path, repository=repository))


@app.command()
def thread(key: options.Key, as_json: options.AsJson = False) -> None:
    """Print a task's reports, checks, reviews, questions, notes, comments and controls. With --json, one a line."""
    following.tell(Client().items(f"{task_path(key)}/thread"), as_json)


@app.command()
def runs(key: options.Key, as_json: options.AsJson = False) -> None:
    """List a task's runs, with their tokens and cost."""
    client = Client()
    found = list(client.items(f"{task_path(key)}/runs"))
    if as_json:
        return out_json(found)
    agents = names_by_id(client, "agent")
    rows = [
        {
            "run": str(run["number"]),
            "agent": agents.get(run["agent_id"]),
            "started": wording.ago(run["started_at"]),
            "took": wording.duration(run["seconds"]),
            "tokens": f"{run['usage']['tokens']:,}",
            "cost": wording.cost(run["usage"]),
            "result": wording.words(run["result"] or "in_progress"),
        }
        for run in found
    ]
    return table(rows, "It has not run yet.")


def _way_to_land(task: Json) -> str | None:
    return f"It is ready to land: `stoker land {task['key']}`." if task["ready_to_land"] else None


def _fork(task: Json) -> str:
    fork = task["fork"]
    context = "a compact handoff" if fork["context"] == "compact" else "the full history"
    why = f" No handoff could be written. {fork['fallback']}" if fork["fallback"] else ""
    return f"{task['forked_from'] or 'Another task'} at turn {fork['turn']}, with {context}.{why}"


def _standing(task: Json) -> str:
    return f"{task['key']} ({wording.words(task['column'])})"


def _list_changes(changes: Iterable[Json]) -> None:
    rows = [
        {
            "change": change["status"],
            "lines": "binary" if change["additions"] is None else f"+{change['additions']} -{change['deletions']}",
            "repository": change["repository"],
            "file": " → ".join(filter(None, (change["old_path"], change["path"]))),
        }
        for change in changes
    ]
    table(rows, "No changes so far.")
