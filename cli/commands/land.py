import time
from typing import Annotated

import typer

from cli import options
from cli.client import Client
from cli.exits import Failed
from cli.inputs import given
from cli.names import task_path
from cli.terminal import Styled, out, out_json, say

app = typer.Typer(help="Change a task")


@app.command()
def land(
    key: options.Key,
    message: Annotated[
        str | None, typer.Option("--message", "-m", help="The commit message. By default, the agent's.")
    ] = None,
    resolve: Annotated[
        bool, typer.Option("--resolve", help="Hand the last landing's conflict to the agent instead.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Commit a task's changes to its repositories."""
    client, path = Client(), task_path(key)
    if resolve:
        task = client.post(f"{path}/landing/resolve")
        if as_json:
            out_json(task)
        else:
            out(f"The agent is asked to resolve the conflict. Once it has finished, run `stoker land {task['key']}`.")
        return
    client.post(f"{path}/land", given(message=message))
    told = None
    try:
        while (task := client.get(path))["landing"]["state"] == "pending":
            if task["landing"]["reason"] not in (None, told):
                told = task["landing"]["reason"]
                say(f"The landing waits. {told}")
            time.sleep(0.1)
    except KeyboardInterrupt:
        say(f"\nDetached. The landing goes on; `stoker show {key}` says how it ends.")
        raise
    landing = task["landing"]
    if as_json:
        out_json(landing)
    if landing["state"] != "landed":
        raise Failed(f"{task['key']} did not land. {landing['reason']}")
    if not as_json:
        out(Styled(f"{task['key']} has landed.", "green"))
        for each in landing["destinations"]:
            commit = f"commit {each['commit'][:10]}" if each["commit"] else "nothing new"
            out(f"  {each['repository']}: {commit} on the branch {each['branch']}")
            if each["pull_request"]:
                out(f"    {each['pull_request']}")
