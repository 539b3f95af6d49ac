from typing import Annotated

import typer

from cli import drafts, inputs, options, repository
from cli.client import Client, Json
from cli.story import tell_message
from cli.terminal import out_json, report, say

app = typer.Typer(help="Start here")


@app.command()
def chat(
    text: options.Text = None,
    file: options.File = None,
    repo: options.Repo = None,
    project: options.Project = None,
    attach: options.Attachments = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Print new messages until Ctrl-C.")] = False,
    limit: options.Limit = 50,
    as_json: options.AsJson = False,
) -> None:
    """Describe work for a project's lead to split into tasks. With no text, read the chat."""
    client = Client()
    if text is None and file is None and not attach:
        path = f"{repository.project_path(client, repo, project)}/chat"
        messages = client.first(f"{path}/latest", limit)[::-1]
        if not messages:
            say('No messages yet. Send one with `stoker chat "..."`.')
    else:
        with drafts.written(text, file) as written:
            path = f"{repository.project_path(client, repo, project)}/chat"
            sent = client.post(path, {"text": written, "attachment_ids": inputs.attachment_ids(client, attach)})
        if not follow:
            report(sent, as_json, "Sent. Follow what comes of it with `stoker chat -f`.")
            # Such as that the project has no lead.
            for reply in () if as_json else client.items(path, cursor=sent["id"]):
                tell_message(reply)
            return
        messages = [sent]
    for message in messages:
        _tell(message, as_json)
    for message in client.stream(path, messages[-1]["id"] if messages else 0) if follow else ():
        _tell(message, as_json)


def _tell(message: Json, as_json: bool) -> None:
    if as_json:
        out_json(message, indent=None)
    else:
        tell_message(message)
