import re
from datetime import UTC, datetime
from typing import Annotated

import typer

from cli import options, times, wording
from cli.client import Client, Json, segment
from cli.names import id_of, task_key, task_path
from cli.terminal import Styled, out, out_json, report, say, table
from cli.times import own_zone_name
from domain.errors import Invalid
from domain.inbox import Kind
from domain.snooze import SnoozePreset

app = typer.Typer(help="Your inbox and pins")

_PRESETS = {preset.replace("_", "-"): preset for preset in SnoozePreset}
_DONE = "done"
_OBJECTIVE = "obj_"


@app.command()
def inbox(
    project: options.Project = None,
    kind: Annotated[Kind | None, typer.Option(metavar="KIND", help="Only this kind, such as approval.")] = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Other people's tasks too.")] = False,
    limit: options.Limit = 50,
    as_json: options.AsJson = False,
) -> None:
    """List everything that waits for you, and what settles it."""
    client = Client()
    query = {"project_id": id_of(client, "project", project), "kind": kind, "everyone": everyone or None}
    found = client.first("/inbox", limit and limit + 1, **query)
    items = found[: limit or None]
    if as_json:
        return out_json(items)
    for item in items:
        heading = " ".join(filter(None, (item["task"], wording.opening(item["title"]))))
        out(Styled(wording.words(item["kind"]), "yellow"), "  ", Styled(heading, "bold"))
        out("  ", " ".join(item["reason"].split()))
        out("  ", Styled("  or  ".join(action["command"] for action in item["actions"]), "cyan"))
    if not items:
        say("Nothing waits for you.")
    elif len(found) > len(items):
        say(f"More than these {limit} wait for you. `--limit 0` lists them all.")
    return None


@app.command()
def pins(
    snoozed: Annotated[bool, typer.Option("--snoozed", help="Those that you have snoozed instead.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """List your pinned tasks."""
    view = "snoozed" if snoozed else "pinned"
    cards = list(Client().items("/tasks", view=view, order="newest"))
    if as_json:
        return out_json(cards)
    rows = [
        {"key": card["key"], "state": wording.state(card), "mark": _spoken(card["mark"]), "title": card["title"]}
        for card in cards
    ]
    return table(rows, f"You have {view} nothing.")


@app.command()
def pin(key: options.KeyOrObjective, as_json: options.AsJson = False) -> None:
    """Pin a task or an objective for yourself."""
    _mark(key, "pin", as_json)


@app.command()
def unpin(key: options.KeyOrObjective, as_json: options.AsJson = False) -> None:
    """Unpin a task or an objective. That also ends its snooze."""
    _mark(key, "unpin", as_json)


@app.command()
def read(key: options.Key, as_json: options.AsJson = False) -> None:
    """Mark a task as read."""
    _mark(key, "read", as_json)


@app.command()
def unread(key: options.Key, as_json: options.AsJson = False) -> None:
    """Mark a task as unread."""
    _mark(key, "unread", as_json)


@app.command()
def snooze(
    key: options.KeyOrObjective,
    until: Annotated[
        str,
        typer.Argument(
            help=f"{_DONE}, {', '.join(_PRESETS)}, or a time in your zone: 2030-01-31T09:00, 17:30, 90m, 2d.",
            autocompletion=lambda: [_DONE, *_PRESETS],
        ),
    ],
    as_json: options.AsJson = False,
) -> None:
    """Hide a task or an objective from your lists until a time, or a task until it is done."""
    _mark(key, "snooze", as_json, _length(until))


@app.command()
def unsnooze(key: options.KeyOrObjective, as_json: options.AsJson = False) -> None:
    """Bring a snoozed task or objective back now."""
    _mark(key, "unsnooze", as_json)


def _length(until: str) -> Json:
    word = re.sub("[ _]", "-", until.lower())
    if word == _DONE:
        return {"until_done": True}
    if word in _PRESETS:
        return {"preset": _PRESETS[word], "time_zone": own_zone_name()}
    try:
        # Unlike a follow-up's, this date may be any way ahead.
        if re.match(r"\d{4}-\d\d-\d\d", until):
            return {"until": datetime.fromisoformat(until).astimezone().isoformat()}
        return {"until": times.moment(until, datetime.now(UTC)).isoformat()}
    except (Invalid, ValueError, OverflowError):
        raise Invalid(
            f"Cannot snooze until {until}. Give {_DONE}, {', '.join(_PRESETS)}, a date and time (2030-01-31T09:00), "
            "a time of day (17:30) or a delay of up to 30 days (90m, 2d)."
        ) from None


def _mark(key: str, verb: str, as_json: bool, body: Json | None = None) -> None:
    if key.startswith(_OBJECTIVE) and verb not in ("read", "unread"):
        mark = Client().post(f"/objectives/{segment(key)}/{verb}", body)
        return report(mark, as_json, f"{key} is {wording.pin(mark)}.")
    mark = Client().post(f"{task_path(key)}/{verb}", body)
    return report(mark, as_json, f"{task_key(key).upper()} is {_spoken(mark)}.")


def _spoken(mark: Json) -> str:
    return wording.pin(mark) + ("" if mark["snoozed_until"] else ", unread" if mark["unread"] else ", read")
