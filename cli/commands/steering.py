import time
from typing import Annotated

import typer

from cli import drafts, following, inputs, options, wording
from cli.client import Client, Json
from cli.exits import Exit
from cli.names import find, id_of, run_id, task_path
from cli.terminal import Styled, interactive, report, say
from domain.errors import Invalid, NotFound

app = typer.Typer(help="Steer a task")

_CONFIRM_SECONDS = 30


@app.command()
def start(key: options.Key, follow: options.Follow = False, as_json: options.AsJson = False) -> None:
    """Start a run."""
    _control(key, "start", as_json, follow=follow)


@app.command()
def stop(key: options.Key, as_json: options.AsJson = False) -> None:
    """End the run and every process of it. The work so far is kept."""
    _control(key, "stop", as_json)


@app.command()
def send(
    key: options.Key,
    text: options.Text = None,
    file: options.File = None,
    at: options.At = None,
    approve: Annotated[bool, typer.Option("--approve", help="Approve the run that it starts.")] = False,
    model: options.Model = None,
    attach: options.Attachments = None,
    run: options.Run = None,
    follow: options.Follow = False,
    as_json: options.AsJson = False,
) -> None:
    """Send a follow-up, now or later. It waits for the present turn, or starts a new run."""
    with drafts.written(text, file) as written:
        if follow and at:
            raise Invalid("A scheduled follow-up has no run to follow yet. Leave out --follow or --at.")
        body: Json = {"text": written, "model": model, "approve": approve, "send_at": inputs.send_time(at)}
        client, path = Client(), task_path(key)
        before = client.get(path)
        body |= {"run_id": run_id(client, path, run), "attachment_ids": inputs.attachment_ids(client, attach)}
        sent = client.post(f"{path}/follow-ups", body)
    task = client.get(path)
    if approve:
        _say_permissions(task)
    if task["queue_held"] and (at or before["column"] == "in_progress"):
        say(Styled(wording.queue_on_hold(task), "yellow"))
    if follow:
        following.follow_to_result(client, task, before["last_seq"], as_json)
    elif at:
        report(sent, as_json, f"{sent['id']} is {wording.delivery(sent, task)}. See `stoker queue list {task['key']}`.")
    else:
        report(sent, as_json, f"Sent to {task['key']}. Follow it with `stoker logs -f {task['key']}`.")


@app.command()
def redirect(
    key: options.Key,
    text: options.Text = None,
    file: options.File = None,
    attach: options.Attachments = None,
    run: options.Run = None,
    follow: options.Follow = False,
    as_json: options.AsJson = False,
) -> None:
    """End the present turn, and go on with this instruction."""
    with drafts.written(text, file) as written:
        client, path = Client(), task_path(key)
        body = {"run_id": run_id(client, path, run), "attachment_ids": inputs.attachment_ids(client, attach)}
        task = client.post(f"{path}/redirect", {**body, "text": written})
    if task["redirect"]:
        say(Styled(task["redirect"], "dim"))
    _tell_outcome(client, task, as_json, follow)


@app.command()
def give(
    agent: options.AgentName,
    text: options.Text = None,
    file: options.File = None,
    project: options.Project = None,
    attach: options.Attachments = None,
    follow: options.Follow = False,
    as_json: options.AsJson = False,
) -> None:
    """Give an agent a new task, and print its key. An agent in several projects needs --project."""
    with drafts.written(text, file) as written:
        client = Client()
        worker = find(client, "agent", agent)
        if not project and len(worker["project_ids"]) > 1:
            raise Invalid(f"{worker['name']} is in several projects. Name one with --project.")
        body = {
            "project_id": id_of(client, "project", project),
            "attachment_ids": inputs.attachment_ids(client, attach),
        }
        task = client.post(f"/agents/{worker['id']}/tasks", {**body, "text": written})
    if follow:
        following.follow_to_result(client, task, 0, as_json)
    else:
        report(task, as_json, task["key"])
        following.say_how_to_return(task["key"])


@app.command()
def interrupt(
    key: options.Key,
    send_queue: Annotated[bool, typer.Option("--send-queue", help="Go on with the queued follow-ups.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """End the present turn, and keep the task in progress."""
    _control(key, "interrupt", as_json, {"send_queue": send_queue})


@app.command()
def pause(
    key: options.KeyUnlessAll = None,
    everything: Annotated[bool, typer.Option("--all", help="Pause every run, and start no other.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Freeze the run's processes, or with --all every run's."""
    if one := _key_unless_all(key, everything):
        _control(one, "pause", as_json)
    else:
        report(Client().post("/pause"), as_json, "Everything is paused until `stoker resume --all`.")


@app.command()
def resume(
    key: options.KeyUnlessAll = None,
    everything: Annotated[bool, typer.Option("--all", help="Lift `stoker pause --all`.")] = False,
    follow: options.Follow = False,
    as_json: options.AsJson = False,
) -> None:
    """Let a paused run go on, or with --all lift the pause on everything."""
    if one := _key_unless_all(key, everything):
        _control(one, "resume", as_json, follow=follow)
    elif follow:
        raise Invalid("--follow follows one task. Leave it out with --all.")
    else:
        report(Client().post("/resume"), as_json, "The pause is lifted. A task that was paused on its own stays so.")


@app.command()
def approve(
    key: options.Key,
    later_runs: Annotated[
        bool, typer.Option("--later-runs", help="Also approve the task's later runs by the same agent.")
    ] = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take --later-runs back.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even on a terminal.")] = False,
    follow: options.Follow = False,
    as_json: options.AsJson = False,
) -> None:
    """Show what the run that waits may do, and approve it."""
    client, path = Client(), task_path(key)
    if withdraw:
        if later_runs or follow:
            raise Invalid("--withdraw approves nothing. Leave out --later-runs and --follow.")
        task = client.call("DELETE", f"{path}/approval")
        return report(task, as_json, f"{task['key']}'s later runs are no longer approved.")
    task = client.get(path)
    if later_runs or task["state"] == "awaiting_approval":
        _say_permissions(task)
        if interactive() and not yes:
            typer.confirm("Approve it, and every later run?" if later_runs else "Approve it?", abort=True, err=True)
    task = client.post(f"{path}/approve", {"later_runs": later_runs, "permissions": task["permissions"]})
    if later_runs:
        say(f"Its later runs are approved, until `stoker approve {task['key']} --withdraw`.")
    return _tell_outcome(client, task, as_json, follow)


@app.command()
def reject(key: options.Key, as_json: options.AsJson = False) -> None:
    """Reject the run that waits, and hold the task."""
    _control(key, "reject", as_json)


def _key_unless_all(key: str | None, everything: bool) -> str | None:
    if bool(key) == everything:
        raise Invalid("Give either a task's key or --all.")
    return key


def _say_permissions(task: Json) -> None:
    allowed = wording.permissions(task["permissions"]) or "whatever the agent that takes it may"
    say(f"{task['key']}'s run may use: ", Styled(allowed, "bold"), ".")


def _control(key: str, name: str, as_json: bool, body: Json | None = None, *, follow: bool = False) -> None:
    client = Client()
    _tell_outcome(client, client.post(f"{task_path(key)}/{name}", body), as_json, follow)


def _tell_outcome(client: Client, task: Json, as_json: bool, follow: bool) -> None:
    if follow:
        following.follow_to_result(client, task, task["last_seq"], as_json)
        return
    deadline = time.monotonic() + _CONFIRM_SECONDS
    while (unconfirmed := task["state"] in ("stopping", "pausing")) and time.monotonic() < deadline:
        time.sleep(0.05)
        try:
            task = client.get(task_path(task["key"]))
        except NotFound:  # A lead's piece of work is removed as soon as it has ended.
            reason = f"{task['key']} has ended and is no longer listed."
            report(task | {"state": "interrupted", "reason": reason}, as_json, reason)
            return
    report(task, as_json, f"{task['key']} is ", wording.state(task), f". {task['reason'] or ''}".rstrip())
    if unconfirmed:
        raise typer.Exit(Exit.WAITING)
