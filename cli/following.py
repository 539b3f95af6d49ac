"""Follows a task to the end of its run, and says how it came out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer

from cli import wording
from cli.client import Client, Json
from cli.exits import Exit, Failed
from cli.names import task_path
from cli.patches import print_patch
from cli.story import Story
from cli.terminal import Styled, out, out_json, say, uncoloured


def at_rest(status: Json) -> bool:
    return bool(status["column"] != "in_progress" and status["state"] != "stopping")


def events_of_run(client: Client, task: Json, after: int) -> Iterator[Json]:
    """The events past `after`, up to where the task next comes to rest. `task` is a recent reading of it."""
    if at_rest(task) and after >= task["last_seq"]:
        return
    for event in client.stream(f"{task_path(task['key'])}/events", after):
        if event["type"] == "deleted":
            raise Failed(f"{task['key']} was deleted.")
        yield event
        if event["seq"] == task["last_seq"] and at_rest(task):
            return
        if event["seq"] > task["last_seq"] and event["type"] == "status" and at_rest(event["data"]):
            return


def tell(events: Iterable[Json], as_json: bool, *, brief: bool = False) -> None:
    story = Story(brief=brief)
    for event in events:
        if as_json:
            out_json(event, indent=None)
        else:
            story.tell(event)


@contextmanager
def detachable(key: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say(f"\nDetached. {key} goes on.")
        say_how_to_return(key)
        raise


def say_how_to_return(key: str) -> None:
    say(f"  Follow it:  stoker logs -f {key}\n  Stop it:    stoker stop {key}")


def follow_to_result(client: Client, task: Json, after: int, as_json: bool) -> None:
    """As JSON, each event is a line, and the task is the last."""
    key = task["key"]
    with detachable(key):
        tell(events_of_run(client, task, after), as_json, brief=True)
    task = client.get(task_path(key))
    if as_json:
        out_json(task, indent=None)
    elif task["state"] == "completed":
        show_result(client, task)
        say_what_next(task)
    exit_unless_completed(task)


def exit_unless_completed(task: Json) -> None:
    if task["state"] != "completed":
        say(f"{task['key']} is ", wording.state(task), f". {task['reason'] or ''}")
        if advice := wording.way_on(task):
            say(advice)
        if task["changed_files"]:
            say(f"Its work so far is kept: stoker diff {task['key']}")
        raise typer.Exit(Exit.FAILED)


def show_result(client: Client, task: Json) -> None:
    changed = f"{wording.counted(task['changed_files'], 'file')} changed"
    details = ", ".join(filter(None, (changed, wording.checks(task["checks"]), wording.usage(task["usage"]))))
    out("\n", Styled(f"{task['key']} is {wording.words(task['column'])}", "green"), f": {details}.")
    if task["summary"]:
        out(uncoloured(task["summary"]))
    if task["changed_files"]:
        out()
        print_patch(client.download(f"{task_path(task['key'])}/diff"))


def say_what_next(task: Json) -> None:
    land = f"Land it with `stoker land {task['key']}`. " if task["changed_files"] else ""
    say("\n", Styled(f'{land}Ask for more with `stoker send {task["key"]} "..."`.', "dim"))
