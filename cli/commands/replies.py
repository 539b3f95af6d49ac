from typing import Annotated

import typer

from cli import drafts, following, inputs, options
from cli.client import Client
from cli.names import task_path
from cli.terminal import out, report
from domain.errors import Conflict, Invalid

app = typer.Typer(help="Steer a task")


@app.command()
def answer(
    key: options.Key,
    text: options.Text = None,
    file: options.File = None,
    attach: options.Attachments = None,
    follow: options.Follow = False,
    as_json: options.AsJson = False,
) -> None:
    """Answer the question that a task's agent has asked."""
    with drafts.written(text, file) as written:
        client, path = Client(), task_path(key)
        task = client.get(path)
        if not task["question"]:
            raise Conflict(f"{task['key']} waits for no answer. `stoker send` gives it a follow-up.")
        body = {"text": written, "run_id": task["run_id"], "attachment_ids": inputs.attachment_ids(client, attach)}
        sent = client.post(f"{path}/follow-ups", body)
    if follow:
        following.follow_to_result(client, task, task["last_seq"], as_json)
    else:
        report(sent, as_json, f"Answered {task['key']}.")


@app.command()
def comment(
    key: options.Key,
    text: options.Text = None,
    file: options.File = None,
    edit: Annotated[int | None, typer.Option(metavar="NUMBER", help="Replace the text of a comment of yours.")] = None,
    delete: Annotated[int | None, typer.Option(metavar="NUMBER", help="Delete a comment of yours.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Leave a comment in the thread, for people only. @Name notifies someone who can see the task."""
    path = f"{task_path(key)}/comments"
    if delete is not None:
        if text or file or edit is not None:
            raise Invalid("--delete takes no text, and does not go with --edit.")
        Client().call("DELETE", f"{path}/{delete}")
        return out("Deleted.")
    with drafts.written(text, file) as written:
        method, target = ("POST", path) if edit is None else ("PATCH", f"{path}/{edit}")
        left = Client().call(method, target, {"text": written})
    named = f" It mentions {', '.join(left['data']['mentions'])}." if left["data"]["mentions"] else ""
    deed = "Commented" if edit is None else "Edited your comment"
    return report(left, as_json, f"{deed} on {left['task']}. Its agent is not told.{named}")
