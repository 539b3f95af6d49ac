from typing import Annotated

import typer

from cli import names, options
from cli.client import Client, segment
from cli.dialogues import path_of, tell, tell_card
from cli.terminal import Styled, out, out_json, report, table

app = typer.Typer(name="dialogue", help="Your side chats, and your chats with Ask and their cards.")

Dialogue = Annotated[str, typer.Argument(help="The chat's id, as `stoker dialogue list` shows it.")]
Card = Annotated[str, typer.Argument(help="The card's id.")]


@app.command("list")
def list_dialogues(task: options.Task = None, as_json: options.AsJson = False) -> None:
    """List your chats with Ask, or with --task your side chats about it."""
    found = list(Client().items(f"{names.task_path(task)}/side-chats" if task else "/ask"))
    if as_json:
        out_json(found)
    else:
        table([{"id": each["id"], "question": each["title"]} for each in found], "No chats yet.")


@app.command()
def show(dialogue: Dialogue, as_json: options.AsJson = False) -> None:
    """Print a chat, with its cards."""
    client = Client()
    found = client.get(path_of(dialogue))
    if as_json:
        out_json(found)
        return
    for question in found["questions"]:
        out(Styled(f"> {question['text']}", "bold"))
        tell(client, question)
        for card in question["cards"]:
            tell_card(card)
        out()


@app.command()
def confirm(dialogue: Dialogue, card: Card, as_json: options.AsJson = False) -> None:
    """Carry out one card, unless its target has changed."""
    done = Client().post(f"{path_of(dialogue)}/cards/{segment(card)}/confirm")
    report(done, as_json, f"Done: {done['heading']}.")


@app.command()
def dismiss(dialogue: Dialogue, card: Card, as_json: options.AsJson = False) -> None:
    """Turn a card down."""
    report(Client().post(f"{path_of(dialogue)}/cards/{segment(card)}/dismiss"), as_json, "Dismissed.")


@app.command()
def stop(dialogue: Dialogue, as_json: options.AsJson = False) -> None:
    """Stop the agent that is answering."""
    report(Client().post(f"{path_of(dialogue)}/stop"), as_json, "Stopped.")


@app.command()
def delete(dialogue: Dialogue, as_json: options.AsJson = False) -> None:
    """Delete a chat."""
    report(Client().call("DELETE", path_of(dialogue)), as_json, "Deleted.")
