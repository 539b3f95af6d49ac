from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.client import Client
from cli.names import task_path
from cli.terminal import Styled, out, out_json, report, say, table

app = typer.Typer(help="Change a task")


@app.command()
def checkout(
    key: options.Key,
    branch: Annotated[str | None, typer.Option("--branch", "-b", help="By default, try/KEY.")] = None,
    repository: Annotated[str | None, typer.Option(help="Which of the task's repositories this one is.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Put a task's latest checkpoint on a branch of the repository that you are in."""
    from dataclasses import asdict

    from cli.checkouts import check_out
    from cli.repository import git
    from domain.errors import Invalid

    if not git(Path.cwd(), "rev-parse", "--git-dir"):
        raise Invalid(f"{Path.cwd()} is not in a git repository. Go to your clone of the task's repository.")
    client = Client()
    task = client.get(task_path(key))
    done = check_out(client, task, Path.cwd(), repository, branch or f"try/{task['key']}")
    report(asdict(done), as_json, f"The branch {done.branch} {'now' if done.changed else 'already'} has {task['key']}.")
    if not done.folder and not as_json:
        beside = f"git worktree add ../{task['key']} {done.branch}"
        say(Styled(f"Try it with `git switch {done.branch}`, or beside your own work with `{beside}`.", "dim"))


@app.command()
def update(key: options.Key, as_json: options.AsJson = False) -> None:
    """Move a task's work onto the newest commit of its base branch. Its agent resolves any conflict."""
    task = Client().post(f"{task_path(key)}/update")
    report(task, as_json, f"{task['key']} is being brought up to date. Then run `stoker land {task['key']}`.")


@app.command()
def pr(
    key: options.Key,
    send: Annotated[bool, typer.Option("--send", help="Send failed checks and review comments to the agent.")] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Have Stoker look at GitHub now.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show a task's pull requests, with their checks and the feedback that its agent has not seen."""
    client, path = Client(), f"{task_path(key)}/pull-requests"
    if refresh:
        client.post(f"{path}/refresh")
        say("Stoker is looking at GitHub. Run this again in a moment.")
    if send:
        client.post(f"{path}/feedback")
        say("The feedback has gone to the agent.")
    found = client.get(path)
    if as_json:
        return out_json(found)
    shown = {"repository": "repository", "state": "state", "ci": "ci", "merge": "mergeability", "link": "url"}
    table([{title: each[name] for title, name in shown.items()} for each in found["pull_requests"]], "No pull request.")
    for trouble in filter(None, (each["trouble"] for each in found["pull_requests"])):
        say(Styled(trouble, "yellow"))
    for each in found["unsent"]:
        out("\n", Styled(each["title"], "bold"), f"\n{each['text']}")
    if found["unsent"]:
        say(f"\nSend this to the agent with `stoker pr {key} --send`.")
    return None
