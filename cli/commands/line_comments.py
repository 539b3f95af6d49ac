import re
from typing import Annotated

import typer

from cli import options
from cli.client import Client, Json
from cli.inputs import given
from cli.names import task_key, task_path
from cli.repository import path_from_top
from cli.terminal import out, out_json
from domain.errors import Invalid

app = typer.Typer(help="Change a task")

_COMMENT = re.compile(r"(.+?):(-?)(\d{1,9}):(.+)", re.DOTALL)


@app.command()
def annotate(
    key: options.Key,
    comments: Annotated[list[str], typer.Argument(help="Each as PATH:LINE:TEXT. Write -LINE for a removed line.")],
    message: Annotated[str | None, typer.Option("--message", "-m", help="About the change as a whole.")] = None,
    repository: Annotated[str | None, typer.Option(help="The repository that the paths are in.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Send comments on lines of a task's diff to its agent, as one follow-up."""
    listed = [_comment(each) | given(repository=repository) for each in comments]
    follow_up = Client().post(f"{task_path(key)}/line-comments", {"comments": listed, "text": message or ""})
    if as_json:
        out_json(follow_up)
    else:
        out(f"Sent to the agent of {task_key(key)}.")


def _comment(written: str) -> Json:
    if not (found := _COMMENT.fullmatch(written)):
        raise Invalid(f"{written!r} is not PATH:LINE:TEXT. Write it as in 'cart.py:12:Round once'.")
    path, removed, line, text = found.groups()
    return {"path": path_from_top(path), "line": int(line), "side": "old" if removed else "new", "text": text.strip()}
