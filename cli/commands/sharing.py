from typing import Annotated

import typer

from cli import options, wording
from cli.client import Client, Json
from cli.names import task_key, task_path
from cli.terminal import Styled, out, out_json, report, say
from domain.access import Sharing

app = typer.Typer(help="Change a task")


@app.command()
def share(
    key: options.Key,
    sharing: Annotated[Sharing | None, typer.Argument(help="Leave it out to see how the task is shared.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a task private, view only or shared."""
    client, path = Client(), f"{task_path(key)}/sharing"
    state = client.call("PUT", path, {"sharing": sharing}) if sharing else client.get(path)
    report(state, as_json, f"{task_key(key)} is {state['sharing'].replace('_', ' ')}.")
    if state["sharing"] == Sharing.SHARED:
        _warn(state["credentials_warning"])
    if state["sharing"] != Sharing.PRIVATE:
        _warn(state["short_secrets_warning"])


@app.command()
def preview(key: options.Key, as_json: options.AsJson = False) -> None:
    """Print exactly what a viewer of the task would get."""
    client, path = Client(), task_path(key)
    page = client.get(f"{path}/viewer-preview")
    if as_json:
        out_json(page)
    else:
        _print(page)
    _warn(client.get(f"{path}/sharing")["short_secrets_warning"])


def _print(page: Json) -> None:
    out(Styled(f"{page['key']} {page['title']}", "bold"), f" ({page['state']}, {page['owner']})")
    _messages("Conversation", page["conversation"], page["earlier_messages"])
    if page["summary"]:
        _heading("Summary (the latest reply)" if page["summary_is_reply"] else "Summary")
        out(_text(page["summary"]))
    if page["files"]:
        _heading("Changed files")
    for file in page["files"]:
        out(file["diff"] or f"{file['path']} ({file['status']}): the board shows its diff.")
    if page["more_files"]:
        out(f"Not shown: {wording.counted(page['more_files'], 'more file')}.")
    if page["checks"]:
        _heading("Checks")
    for check in page["checks"]:
        out(f"{check['name']}: {'passed' if check['passed'] else 'failed'}")
    _messages("Comments", page["comments"], page["earlier_comments"])


def _messages(heading: str, messages: list[Json], earlier: int) -> None:
    if messages:
        _heading(heading)
    if earlier:
        out(f"Not shown: {earlier:,} earlier.")
    for message in messages:
        if message["passage"]:
            author = f"{message['author'] or 'Agent'}{' (imported)' if message['imported'] else ''}"
            out(Styled(f"{author}: ", "bold"), _text(message["passage"]))
        else:
            out(Styled("A prompt that no person sent to this task is not shown.", "dim"))


def _heading(text: str) -> None:
    out(Styled(f"\n{text}", "bold"))


def _text(passage: Json) -> str:
    return str(passage["text"]) + (f"… [cut: {passage['length']:,} characters in all]" if passage["cut"] else "")


def _warn(warning: str | None) -> None:
    if warning:
        say(Styled(warning, "yellow"))
