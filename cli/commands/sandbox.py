import typer

from cli import options, sandboxes
from cli.client import Client
from cli.exits import Failed
from cli.names import task_path
from cli.terminal import report

app = typer.Typer(name="sandbox", help="Start or stop a task's sandbox between turns")


@app.command()
def start(key: options.Key, as_json: options.AsJson = False) -> None:
    """Make the sandbox ready with no agent in it, from the checkpoint if it was removed."""
    _ask(key, "start", as_json)


@app.command()
def stop(key: options.Key, as_json: options.AsJson = False) -> None:
    """End every process in an idle sandbox. Its files stay."""
    _ask(key, "stop", as_json)


@app.command()
def save(key: options.Key, as_json: options.AsJson = False) -> None:
    """Checkpoint what you have changed in it, for the diff and a landing."""
    task = Client().post(f"{task_path(key)}/sandbox/save")
    report(task, as_json, f"A checkpoint of {task['key']} is being taken.")


def _ask(key: str, what: str, as_json: bool) -> None:
    client = Client()
    task = sandboxes.settled(client, client.post(f"{task_path(key)}/sandbox/{what}"))
    life = task["sandbox_life"]
    if what == "start" and life["state"] != "running":
        raise Failed(life["note"] or f"The sandbox of {task['key']} was stopped as it started.")
    report(task, as_json, f"The sandbox of {task['key']} is {sandboxes.described(life)}.")
