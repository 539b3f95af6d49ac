from typing import Annotated, Literal

import typer

from cli import options, wording
from cli.client import Client, Json
from cli.names import owner_filter
from cli.terminal import out_json, table

app = typer.Typer(help="Look at tasks")

Day = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="A day in UTC, which is included.")]

_COUNTS = {"input": "input_tokens", "output": "output_tokens", "cache read": "cache_read_tokens"}
_COUNTS |= {"cache write": "cache_write_tokens", "tokens": "tokens"}


@app.command()
def usage(
    by: Annotated[
        Literal["task", "agent", "project", "model", "day"], typer.Option(help="What each line is for.")
    ] = "day",
    project: options.Project = None,
    agent: options.Agent = None,
    task: options.Task = None,
    since: Day = None,
    until: Day = None,
    as_json: options.AsJson = False,
) -> None:
    """Report tokens, cost and time by task, agent, project, model or day."""
    client = Client()
    lines = list(client.items("/usage", by=by, since=since, until=until, **owner_filter(client, project, agent, task)))
    if as_json:
        return out_json(lines)
    rows = [{by: line["group"] if by == "task" else line["name"] or line["group"], **_sums([line])} for line in lines]
    total = [{by: "Total", **_sums(lines)}] if len(lines) > 1 else []
    return table(rows + total, "Nothing was used.")


def _sums(lines: list[Json]) -> dict[str, str]:
    used = {field: sum(line["usage"][field] for line in lines) for field in _COUNTS.values()}
    costs = [line["usage"]["cost_usd"] for line in lines]
    return {
        **{heading: f"{used[field]:,}" for heading, field in _COUNTS.items()},
        "time": wording.duration(sum(line["seconds"] for line in lines)),
        "cost": wording.cost({**used, "cost_usd": None if None in costs else sum(costs)}),
    }
