from typing import Annotated

import typer

from cli import drafts, inputs, options, wording
from cli.client import Client, Json, segment
from cli.names import task_path
from cli.terminal import interactive, out, out_json, report, say, table
from domain.errors import NotFound

app = typer.Typer(name="queue", help="A task's queued and scheduled follow-ups. `stoker send` adds one.")


def _ids(context: typer.Context, incomplete: str) -> list[str]:
    key = context.params.get("key")
    return options.completing(f"{task_path(key)}/follow-ups", "id")(incomplete) if key else []


FollowUp = Annotated[str, typer.Argument(help="Its id, or its number in `stoker queue list`.", autocompletion=_ids)]


@app.command("list")
def list_follow_ups(key: options.Key, as_json: options.AsJson = False) -> None:
    """List the queue in the order of delivery, and then what is scheduled."""
    client, path = Client(), task_path(key)
    follow_ups = list(client.items(f"{path}/follow-ups"))
    if as_json:
        return out_json(follow_ups)
    task, files = client.get(path), {each["id"]: each["name"] for each in client.items(f"{path}/attachments")}
    rows = [
        {
            "#": str(number),
            "id": each["id"],
            "state": wording.delivery(each, task),
            "model": each["model"],
            "files": ", ".join(files.get(one, one) for one in each["attachment_ids"]),
            "text": each["text"],
        }
        for number, each in enumerate(follow_ups, 1)
    ]
    table(rows, "Nothing is queued or scheduled.")
    if task["queue_held"]:
        say(wording.queue_on_hold(task))
    return None


@app.command()
def edit(
    key: options.Key,
    follow_up: FollowUp,
    text: options.Text = None,
    file: options.File = None,
    model: options.Model = None,
    at: options.At = None,
    attach: options.Attachments = None,
    detach: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Take a file off it. Repeatable.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Edit a follow-up of yours. With nothing to change, a terminal opens its text in your editor."""
    client, path = Client(), task_path(key)
    if all(each is None for each in (text, file, model, at, attach, detach)) and interactive():
        present = _find(client, path, follow_up)
        # The numbers may move on while the editor is open.
        follow_up, text = present["id"], drafts.edited(present["text"])

    def change(new_text: str | None) -> Json:
        changes = inputs.given(text=new_text, model=model, send_at=inputs.send_time(at))
        found = _find(client, path, follow_up)
        if attach or detach:
            changes["attachment_ids"] = _without(client, path, found, detach) + inputs.attachment_ids(client, attach)
        return inputs.edit(client, f"{path}/follow-ups/{found['id']}", changes)

    if text is None and file is None:
        edited = change(None)
    else:
        with drafts.written(text, file) as new_text:
            edited = change(new_text)
    report(edited, as_json, f"Edited {_named(edited)}. It is {wording.delivery(edited, client.get(path))}.")


@app.command()
def move(
    key: options.Key,
    follow_up: FollowUp,
    before: Annotated[
        str, typer.Option(metavar="FOLLOW_UP", help='Put it just before this one; "" is last.', autocompletion=_ids)
    ],
    as_json: options.AsJson = False,
) -> None:
    """Give a queued follow-up another place."""
    client, path = Client(), task_path(key)
    place = {"before": _find(client, path, before)["id"] if before else None}
    moved = inputs.edit(client, f"{path}/follow-ups/{_find(client, path, follow_up)['id']}", place)
    report(moved, as_json, f"Moved {_named(moved)}.")


@app.command()
def remove(key: options.Key, follow_up: FollowUp) -> None:
    """Remove a follow-up. Its text stays in the thread."""
    client, path = Client(), task_path(key)
    found = _find(client, path, follow_up)
    client.call("DELETE", f"{path}/follow-ups/{found['id']}")
    out(f"Removed {_named(found)}.")


@app.command("send-now")
def send_now(key: options.Key, follow_up: FollowUp, as_json: options.AsJson = False) -> None:
    """Send a scheduled follow-up now."""
    client, path = Client(), task_path(key)
    sent = client.post(f"{path}/follow-ups/{_find(client, path, follow_up)['id']}/send")
    report(sent, as_json, f"Sent {_named(sent)}.")


@app.command()
def hold(key: options.Key, as_json: options.AsJson = False) -> None:
    """Keep the queued follow-ups back."""
    task = Client().post(f"{task_path(key)}/queue/hold")
    report(task, as_json, wording.queue_on_hold(task))


@app.command()
def send(key: options.Key, as_json: options.AsJson = False) -> None:
    """Send on a queue that is on hold."""
    task = Client().post(f"{task_path(key)}/queue/send")
    report(task, as_json, f"The queue goes on. {task['key']} is ", wording.state(task), ".")


def _find(client: Client, path: str, name: str) -> Json:
    if not name.isdecimal():
        return client.get(f"{path}/follow-ups/{segment(name)}")
    for number, each in enumerate(client.items(f"{path}/follow-ups"), 1):
        if str(number) == name:
            return each
    raise NotFound(f"No follow-up has the number {name}. It may have been sent: see `stoker queue list`.")


def _without(client: Client, path: str, follow_up: Json, names: list[str] | None) -> list[str]:
    files = [each for each in client.items(f"{path}/attachments") if each["follow_up_id"] == follow_up["id"]]
    if unknown := set(names or ()) - {each["name"] for each in files}:
        raise NotFound(f"The follow-up has no file named {min(unknown)}. `stoker queue list` shows its files.")
    return [each["id"] for each in files if each["name"] not in (names or ())]


def _named(follow_up: Json) -> str:
    return f'{follow_up["id"]}, "{wording.opening(follow_up["text"])}"'
