from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

import typer

from cli import options, quantities, sandboxes, wording
from cli.client import Client, Json
from cli.exits import Failed
from cli.names import task_path
from cli.sandboxes import size
from cli.terminal import Styled, facts, out, out_json, say, table
from domain.errors import Invalid, NotFound

app = typer.Typer(help="The service")

_LISTED = 20


@app.command()
def gc(
    keys: Annotated[
        list[str] | None, typer.Argument(help="Only the sandboxes of these tasks.", show_default=False)
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Show the disk use, and free nothing.")] = False,
    idle: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only sandboxes idle for this long, such as 12h or 3d.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="With keys: delete also what no checkpoint can hold.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show disk use, and free what idle sandboxes take.

    Each is checkpointed first, and rebuilt when its task next needs it. Files that git ignores are not kept.
    """
    idle_seconds = quantities.seconds("--idle", idle) or 0
    if force and not keys:
        raise Invalid("--force destroys work, so name the tasks that it is for.")
    if keys and (idle or dry_run):
        raise Invalid("--idle and --dry-run are for a general clean-up. Leave out either them or the keys.")
    client = Client()
    if keys:
        _remove_named(client, keys, force, as_json)
        return
    before = client.get("/storage")
    if not as_json:
        _show(before)
    if dry_run:
        if as_json:
            out_json(before)
        else:
            out(f"`stoker gc` would free up to {size(before['freeable_bytes'])}.")
            _warn(each["why"] for each in before["unasked"])
        return
    begun = client.post("/storage/gc", {"idle_seconds": idle_seconds})
    removed, kept = _outcomes(client, begun["removing"])
    freed = begun["leftover_bytes"] + sum(each["bytes"] for each in before["sandboxes"] if each["task"] in removed)
    # An image can go only after its containers.
    freed += client.call("DELETE", "/storage/caches", idle_seconds=idle_seconds)["bytes"]
    if as_json:
        out_json(
            {"before": before, "removed": removed, "kept": kept, "freed_bytes": freed, "unasked": begun["unasked"]}
        )
        return
    _warn(f"{key}: {why}" for key, why in kept.items())
    _warn(each["why"] for each in begun["unasked"])
    out(f"Removed {len(removed):,} of {len(before['sandboxes']):,} sandboxes, and freed {size(freed)}.")


def _warn(lines: Iterable[str]) -> None:
    for line in lines:
        say(Styled(line, "yellow"))


def _remove_named(client: Client, keys: list[str], force: bool, as_json: bool) -> None:
    asked = [client.call("DELETE", f"{task_path(key)}/sandbox", force=force)["key"] for key in keys]
    removed, kept = _outcomes(client, asked)
    if as_json:
        out_json({"removed": removed, "kept": kept})
    elif removed:
        out(f"Removed the sandbox of {', '.join(removed)}.")
    if kept:
        raise Failed("\n".join(f"{key}: {why}" for key, why in kept.items()))


def _outcomes(client: Client, keys: list[str]) -> tuple[list[str], dict[str, str]]:
    removed, kept = [], {}
    for key in keys:
        with suppress(NotFound):
            life = sandboxes.settled(client, client.get(f"/tasks/{key}"))["sandbox_life"]
            if life["state"] in ("removed", "none"):
                removed.append(key)
            else:
                kept[key] = life["note"] or "Its sandbox is in use again."
    return removed, kept


def _fill(disk: Json) -> str:
    return f"{size(disk['total_bytes'])}, with {size(disk['disk_free_bytes'])} free on the disk"


def _show(storage: Json) -> None:
    sizes = {name.capitalize(): size(count) for name, count in storage["use"].items()}
    if len(machines := storage["machines"]) > 1:
        sizes |= {f"On {each['worker'] or 'the API'}": _fill(each) for each in machines}
    facts(sizes | {"In all": size(storage["total_bytes"]) if len(machines) > 1 else _fill(storage)})
    if listed := storage["sandboxes"][:_LISTED]:
        out()
        rows = [
            {
                "task": each["task"],
                "size": size(each["bytes"]),
                "sandbox": each["life"]["state"],
                "idle": each["idle_since"] and not each["stays"] and wording.span(each["idle_since"]),
                "note": each["stays"] or each["life"]["note"] or each["title"],
            }
            for each in listed
        ]
        table(rows, "")
        if more := len(storage["sandboxes"]) - len(listed):
            out(Styled(f"… and {more:,} smaller ones.", "dim"))
    out()
