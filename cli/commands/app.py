import time
from typing import Annotated

import typer

from cli import options
from cli.client import Client, Json
from cli.exits import Failed
from cli.links import WEB, open_link
from cli.names import task_path
from cli.terminal import out, report

app = typer.Typer(name="app", help="Run the project's app in a task's sandbox, and preview it")

_PASSING = ("waiting", "starting", "stopping")
_POLL_SECONDS, _PATIENCE_SECONDS = 0.2, 60


@app.command()
def status(key: options.Key, as_json: options.AsJson = False) -> None:
    """Say how the app server is doing."""
    server = Client().get(f"{task_path(key)}/app")
    report(server, as_json, _described(server))


@app.command()
def start(key: options.Key, as_json: options.AsJson = False) -> None:
    """Start it, and the sandbox if need be. Waits until it listens."""
    _ask(key, "start", as_json)


@app.command()
def stop(key: options.Key, as_json: options.AsJson = False) -> None:
    """Stop it. The sandbox goes on."""
    _ask(key, "stop", as_json)


@app.command()
def restart(key: options.Key, as_json: options.AsJson = False) -> None:
    """Stop it and start it again, with the project's present command."""
    _ask(key, "restart", as_json)


@app.command()
def logs(key: options.Key, lines: Annotated[int, typer.Option("--lines", "-n", help="How many.")] = 200) -> None:
    """Print the end of its output."""
    if text := Client().get(f"{task_path(key)}/app/logs", lines=lines)["text"]:
        out(text.rstrip("\n"))


@app.command("open")
def open_preview(
    key: options.Key, browser: Annotated[bool, typer.Option(help="Open the link, or only print it.")] = True
) -> None:
    """Open the app in your browser. The link works once, within a minute."""
    out(url := Client().post(f"{task_path(key)}/app/preview")["url"])
    if browser:
        open_link(url, WEB)


def _ask(key: str, what: str, as_json: bool) -> None:
    client, path = Client(), f"{task_path(key)}/app"
    client.post(f"{path}/{what}")
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (server := client.get(path))["state"] in _PASSING and time.monotonic() < deadline:
        if server["state"] == "waiting":
            # Set-up has a time limit of its own.
            deadline = time.monotonic() + _PATIENCE_SECONDS
        time.sleep(_POLL_SECONDS)
    if what != "stop" and server["state"] != "running":
        cause = server["state"] == "stopped" and client.get(task_path(key))["sandbox_life"]["note"]
        raise Failed(f"{_described(server)} {cause or f'`stoker app logs {key}` shows its output.'}")
    report(server, as_json, _described(server))


def _described(server: Json) -> str:
    state = {"running": f"is running on port {server['port']}", "exited": "has exited"}.get(server["state"])
    return f"The app server {state or 'is ' + server['state']}. {server['note'] or ''}".rstrip()
