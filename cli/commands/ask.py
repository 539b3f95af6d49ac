from typing import Annotated

import typer

from cli import drafts, names, options
from cli.client import Client
from cli.dialogues import await_answer, latest

app = typer.Typer(help="Look at tasks")

Again = Annotated[bool, typer.Option("--continue", "-c", help="Go on with the latest chat, in place of a new one.")]


@app.command()
def ask(
    text: options.Text = None,
    file: options.File = None,
    allow_actions: Annotated[
        bool, typer.Option("--allow-actions", help="Let it prepare cards. Each still needs your confirmation.")
    ] = False,
    task: options.Task = None,
    again: Again = False,
    agent: options.Agent = None,
    as_json: options.AsJson = False,
) -> None:
    """Ask about the tasks that you may see. --task says which one "this task" is."""
    client = Client()
    with drafts.written(text, file) as written:
        body = {
            "text": written,
            "agent_id": names.id_of(client, "agent", agent),
            "viewing": task and client.get(names.task_path(task))["key"],
        }
        if again:
            path = latest(client, "/ask")
            client.call("PATCH", path, {"allow_actions": allow_actions})
            dialogue = client.post(f"{path}/questions", body)
        else:
            dialogue = client.post("/ask", body | {"allow_actions": allow_actions})
    await_answer(client, dialogue, as_json)


@app.command("side-chat")
def side_chat(
    key: options.Key,
    text: options.Text = None,
    file: options.File = None,
    again: Again = False,
    agent: options.Agent = None,
    as_json: options.AsJson = False,
) -> None:
    """Ask about a task's conversation. Its agent is not interrupted, and never hears of it."""
    client, path = Client(), f"{names.task_path(key)}/side-chats"
    with drafts.written(text, file) as written:
        body = {"text": written, "agent_id": names.id_of(client, "agent", agent)}
        dialogue = client.post(f"{latest(client, path)}/questions" if again else path, body)
    await_answer(client, dialogue, as_json)
