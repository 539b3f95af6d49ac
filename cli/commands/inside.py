import sys
from typing import Annotated

import typer

from cli import options, sandboxes
from cli.client import Client
from cli.exits import Failed
from cli.links import EDITOR, open_link
from cli.names import task_path
from cli.terminal import out, out_json, say, table

app = typer.Typer(help="Into a sandbox")

_MARKS = {"folder": "/", "link": "@", "other": "|"}


@app.command()
def shell(key: options.Key) -> None:
    """Open a shell in a task's sandbox, which is started if need be."""
    from cli.shell import join

    client = Client()
    say(join(client, task_path(client.get(task_path(key))["key"])))


@app.command()
def code(
    key: options.Key, launch: Annotated[bool, typer.Option("--open/--no-open", help="Or only print the link.")] = True
) -> None:
    """Attach VS Code to a task's sandbox, which is started if need be."""
    client = Client()
    url = client.post(f"{task_path(key)}/editor")["url"]
    life = sandboxes.settled(client, client.get(task_path(key)))["sandbox_life"]
    if life["state"] != "running":
        raise Failed(life["note"] or "The sandbox was stopped as it started.")
    out(url)
    if launch:
        open_link(url, EDITOR)


@app.command("ls")
def list_folder(
    key: options.Key,
    path: Annotated[str, typer.Argument(help="In /workspace or /task-output, or from where the agent starts.")] = ".",
    as_json: options.AsJson = False,
) -> None:
    """List a folder of a task's sandbox."""
    found = Client().get(f"{task_path(key)}/files", path=path)
    if as_json:
        return out_json(found)
    entries = found["entries"] if found["kind"] == "folder" else [found | {"name": found["path"]}]
    rows = [
        {
            "name": each["name"] + _MARKS.get(each["kind"], ""),
            "size": sandboxes.size(each["size"]) if each["kind"] == "file" else "",
        }
        for each in entries
    ]
    table(rows, f"{found['path']} is empty.")
    if found["cut"] and found["entries"]:
        say(f"Only {len(rows):,} of its entries are listed.")
    return None


@app.command("cat")
def print_file(key: options.Key, path: Annotated[str, typer.Argument(help="As for `stoker ls`.")]) -> None:
    """Print a file of a task's sandbox."""
    content = b"".join(Client().download(f"{task_path(key)}/files/content", path=path))
    if sys.stdout.isatty():
        # An agent wrote it, so its escape codes must not reach the terminal.
        out(content.decode(errors="replace").removesuffix("\n"))
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
