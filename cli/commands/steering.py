import time
from typing import Annotated

import typer

from cli import following, inputs, options, wording
from cli.client import Client, Json
from cli.exits import Exit
from cli.names import task_path
from cli.terminal import report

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
    model: options.Model = None,
    attach: options.Attachments = None,
    follow: options.Follow = False,
    as_json: options.AsJson = False,
) -> None:
    """Send a follow-up. It waits for the present turn, or starts a new run."""
    client, path = Client(), task_path(key)
    body = {"text": inputs.text_from(text, file), "model": model}
    before = client.get(path)
    sent = client.post(f"{path}/follow-ups", {**body, "attachment_ids": inputs.attachment_ids(client, attach)})
    if follow:
        following.follow_to_result(client, client.get(path), before["last_seq"], as_json)
    else:
        report(sent, as_json, f"Sent to {before['key']}. Follow it with `stoker logs -f {before['key']}`.")


@app.command()
def redirect(
    key: options.Key,
    text: options.Text = None,
    file: options.File = None,
    attach: options.Attachments = None,
    follow: options.Follow = False,
    as_json: options.AsJson = False,
) -> None:
    """End the present turn, and go on with this instruction."""
    body = {"text": inputs.text_from(text, file), "attachment_ids": inputs.attachment_ids(Client(), attach)}
    _control(key, "redirect", as_json, body, follow=follow)


@app.command()
def interrupt(
    key: options.Key,
    send_queue: Annotated[bool, typer.Option("--send-queue", help="Go on with the queued follow-ups.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """End the present turn, and keep the task in progress."""
    _control(key, "interrupt", as_json, {"send_queue": send_queue})


@app.command()
def pause(key: options.Key, as_json: options.AsJson = False) -> None:
    """Freeze the run's processes."""
    _control(key, "pause", as_json)


@app.command()
def resume(key: options.Key, follow: options.Follow = False, as_json: options.AsJson = False) -> None:
    """Let a paused run go on."""
    _control(key, "resume", as_json, follow=follow)


@app.command()
def approve(key: options.Key, follow: options.Follow = False, as_json: options.AsJson = False) -> None:
    """Approve the run that waits."""
    _control(key, "approve", as_json, follow=follow)


@app.command()
def reject(key: options.Key, as_json: options.AsJson = False) -> None:
    """Reject the run that waits, and hold the task."""
    _control(key, "reject", as_json)


def _control(key: str, name: str, as_json: bool, body: Json | None = None, *, follow: bool = False) -> None:
    client, path = Client(), task_path(key)
    task = client.post(f"{path}/{name}", body)
    if follow:
        following.follow_to_result(client, task, task["last_seq"], as_json)
        return
    deadline = time.monotonic() + _CONFIRM_SECONDS
    while (unconfirmed := task["state"] in ("stopping", "pausing")) and time.monotonic() < deadline:
        time.sleep(0.05)
        task = client.get(path)
    report(task, as_json, f"{task['key']} is ", wording.state(task), f". {task['reason'] or ''}".rstrip())
    if unconfirmed:
        raise typer.Exit(Exit.WAITING)
