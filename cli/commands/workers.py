import time
from typing import Annotated

import typer

from cli import options, wording
from cli.client import Client, Json
from cli.exits import Failed
from cli.names import find
from cli.serving import serve
from cli.terminal import interactive, out_json, report, say, table

app = typer.Typer(name="worker", help="Run only the worker, or manage the machines that do.")

_LOOK_SECONDS = 1
_COLUMNS = ("name", "id", "state", "sandboxes")

Worker = Annotated[str, typer.Argument(help="The worker's name or id.")]


@app.callback(invoke_without_command=True)
def run(
    context: typer.Context, home: options.Home = None, port: options.Port = None, sandbox: options.Sandbox = None
) -> None:
    if context.invoked_subcommand is None:
        serve(api=False, worker=True, home=home, port=port, sandbox=sandbox)
    elif home or port or sandbox:
        raise typer.BadParameter("These options are for running a worker. Write `stoker --home DIR worker ...`.")


@app.command("list")
def list_workers(as_json: options.AsJson = False) -> None:
    """List the workers, with their state and load."""
    found = list(Client().items("/workers"))
    if as_json:
        return out_json(found)
    rows = [
        {name: str(each[name]) for name in _COLUMNS}
        | {"turns": f"{each['turns']} of {each['capacity']}", "checked in": wording.ago(each["seen_at"])}
        for each in found
    ]
    return table(rows, "No worker has started yet. Run `stoker worker`.")


@app.command()
def drain(
    worker: Worker,
    now: Annotated[bool, typer.Option("--now", help="End the turns that can be taken up elsewhere.")] = False,
    wait: Annotated[bool, typer.Option(help="Return only once it is empty.")] = True,
    as_json: options.AsJson = False,
) -> None:
    """Empty a machine: its turns finish, and its tasks go on elsewhere."""
    client, left = Client(), None
    found = client.post(f"/workers/{_named(client, worker)['id']}/drain", {"now": now})
    while wait and found["sandboxes"]:
        if found["state"] != "draining":
            raise Failed(f"{found['name']} is {found['state']}, and is not being emptied.")
        if left != (left := f"Open turns: {found['turns']}. Sandboxes: {found['sandboxes']}."):
            say(left)
        time.sleep(_LOOK_SECONDS)
        found = find(client, "worker", found["id"])
    report(found, as_json, f"{found['name']} is {'being drained' if found['sandboxes'] else 'empty'}.")


@app.command()
def enable(worker: Worker, as_json: options.AsJson = False) -> None:
    """Let a drained worker take tasks again."""
    client = Client()
    found = client.post(f"/workers/{_named(client, worker)['id']}/enable")
    report(found, as_json, f"{found['name']} is {found['state']}.")


@app.command()
def forget(
    worker: Worker,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Confirm that a machine is off. Its tasks go on elsewhere, from their last checkpoints."""
    client = Client()
    found = _named(client, worker)
    if not yes and interactive():
        typer.confirm(
            f"If {found['name']} is only cut off, its tasks get a second agent. Is it off?", abort=True, err=True
        )
    report(client.post(f"/workers/{found['id']}/forget"), as_json, f"{found['name']} is forgotten.")


def _named(client: Client, name: str) -> Json:
    """A machine that replaces a forgotten one often has its name."""
    known = [each for each in client.items("/workers") if each["name"] == name and each["state"] != "forgotten"]
    return known[0] if len(known) == 1 else find(client, "worker", name)
