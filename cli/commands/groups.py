import time
from typing import Annotated

import typer

from cli import inputs, options, wording
from cli.client import Client, Json, segment
from cli.exits import Failed
from cli.names import id_of, names_by_id, task_key, task_path
from cli.terminal import Styled, out, out_json, report, say, table
from domain.errors import NotFound

app = typer.Typer(name="group", help="Variants: several attempts at one task, compared and judged.")

_LOOK_SECONDS = 0.5

Which = Annotated[str, typer.Argument(metavar="GROUP", help="The group's id, or the key of any of its variants.")]
Keys = Annotated[list[str], typer.Argument(metavar="KEY...", help="Tasks' keys or numbers.")]


@app.command("list")
def list_groups(project: options.Project = None, as_json: options.AsJson = False) -> None:
    """List groups, the newest first."""
    client = Client()
    found = list(client.items("/groups", project_id=id_of(client, "project", project)))
    if as_json:
        return out_json(found)
    rows = [{"id": each["id"], "variants": " ".join(_keys(each)), "name": each["name"]} for each in found]
    return table(rows, "No groups. Make one with `stoker resubmit KEY --variant`.")


@app.command()
def show(which: Which, as_json: options.AsJson = False) -> None:
    """Show a group's variants, what each changed, and its latest judgment."""
    client = Client()
    path = _path(client, which)
    group, files = client.get(path), list(client.items(f"{path}/changes"))
    judgments = list(client.items(f"{path}/judgments"))
    if as_json:
        return out_json(group | {"changes": files, "judgments": judgments})
    agents = names_by_id(client, "agent")
    out(Styled(f"{group['id']}  {group['name']}", "bold"))
    rows = [
        {"key": each["key"], "state": wording.state(each), "agent": agents.get(each["agent_id"]), "mark": each["pick"]}
        for each in group["variants"]
    ]
    table(rows, "")
    out()
    sizes = [{key: _size(each["changes"].get(key)) for key in _keys(group)} | {"file": each["path"]} for each in files]
    table(sizes, "No variant has changed a file yet.")
    for judgment in judgments[:1]:
        out()
        _tell_judgment(judgment)
    return None


@app.command()
def make(keys: Keys, name: options.NewName = None, as_json: options.AsJson = False) -> None:
    """Group tasks that exist. One that is in another group leaves that."""
    _tell(Client().post("/groups", {"name": name, "tasks": [*map(task_key, keys)]}), as_json)


@app.command()
def rename(which: Which, name: str, as_json: options.AsJson = False) -> None:
    """Rename a group."""
    client = Client()
    _tell(inputs.edit(client, _path(client, which), {"name": name}), as_json)


@app.command()
def add(which: Which, keys: Keys, as_json: options.AsJson = False) -> None:
    """Add tasks to a group."""
    client = Client()
    group = client.get(path := _path(client, which))
    _tell(inputs.edit(client, path, {"tasks": [*dict.fromkeys((*_keys(group), *_spelt(keys)))]}), as_json)


@app.command()
def remove(key: options.Key, as_json: options.AsJson = False) -> None:
    """Take a variant out of its group. The task stays."""
    client = Client()
    group = client.get(path := _path(client, key))
    if others := [each for each in _keys(group) if [each] != _spelt([key])]:
        return _tell(inputs.edit(client, path, {"tasks": others}), as_json)
    client.call("DELETE", path)
    return report(None, as_json, f"That was the last variant, so {group['id']} is gone.")


@app.command()
def order(keys: Keys, as_json: options.AsJson = False) -> None:
    """Put these variants first among their group's tabs, in this order."""
    client = Client()
    present = _keys(client.get(path := _path(client, keys[0])))
    if strangers := [each for each in _spelt(keys) if each not in present]:
        raise NotFound(f"{strangers[0]} is not in that group. Add it with `stoker group add`.")
    _tell(inputs.edit(client, path, {"tasks": [*dict.fromkeys((*_spelt(keys), *present))]}), as_json)


@app.command()
def winner(key: options.Key, as_json: options.AsJson = False) -> None:
    """Mark a variant as its group's winner."""
    _tell(Client().post(f"{task_path(key)}/pick", {"pick": "winner"}), as_json)


@app.command()
def loser(key: options.Key, as_json: options.AsJson = False) -> None:
    """Mark a variant as a loser."""
    _tell(Client().post(f"{task_path(key)}/pick", {"pick": "loser"}), as_json)


@app.command()
def unmark(key: options.Key, as_json: options.AsJson = False) -> None:
    """Take the winner's or loser's mark off a variant."""
    _tell(Client().post(f"{task_path(key)}/pick", {"pick": None}), as_json)


@app.command()
def judge(
    which: Which,
    agent: options.Agent = None,
    criteria: Annotated[str | None, typer.Option(help="What the judge should weigh above all.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Have an agent rank the variants once they have finished, and wait for its ranking."""
    client = Client()
    path = f"{_path(client, which)}/judgments"
    judgment, told = client.post(path, {"agent_id": id_of(client, "agent", agent), "criteria": criteria or ""}), None
    try:
        while not judgment["ended_at"]:
            if judgment["reason"] not in (None, told):
                told = judgment["reason"]
                say(Styled(f"{judgment['judge']}: {told}" if judgment["judge"] else told, "dim"))
            time.sleep(_LOOK_SECONDS)
            judgment = client.get(f"{path}/{judgment['id']}")
    except KeyboardInterrupt:
        say(f"\nDetached. The judge goes on; `stoker group show {which}` gives its ranking.")
        raise
    if as_json:
        out_json(judgment)
    if judgment["state"] == "failed":
        raise Failed(f"There is no ranking. {judgment['summary']}")
    if not as_json:
        _tell_judgment(judgment)


@app.command()
def delete(
    which: Which,
    with_tasks: Annotated[bool, typer.Option("--with-tasks", help="Delete the variants that you may delete.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Even those with work that is not landed.")] = False,
) -> None:
    """Dissolve a group, with its judgments. Its tasks stay unless you say otherwise."""
    client = Client()
    client.call("DELETE", _path(client, which), with_tasks=with_tasks, force=force)
    out("Deleted the variants that you may delete." if with_tasks else "Dissolved the group. Its tasks stay.")


def _path(client: Client, which: str) -> str:
    group_id = which if which.startswith("grp_") else client.get(task_path(which))["group_id"]
    if group_id is None:
        raise NotFound(f"{task_key(which)} is in no group. Make one with `stoker resubmit {which} --variant`.")
    return f"/groups/{segment(group_id)}"


def _keys(group: Json) -> list[str]:
    return [each["key"] for each in group["variants"]]


def _spelt(keys: list[str]) -> list[str]:
    return [task_key(key).upper() for key in keys]


def _size(change: Json | None) -> str | None:
    if change is None or change["additions"] is None:
        return change["status"] if change else None
    return f"+{change['additions']} -{change['deletions']}"


def _tell(group: Json, as_json: bool) -> None:
    marked = (f"{each['key']} ({each['pick']})" if each["pick"] else each["key"] for each in group["variants"])
    report(group, as_json, f"{group['name']}: {', '.join(marked)}")


def _tell_judgment(judgment: Json) -> None:
    outdated = " A variant has changed since." if judgment["outdated"] else ""
    said = judgment["summary"] or judgment["reason"] or ""
    out(Styled(f"Judgment ({judgment['state']}): ", "bold"), said, Styled(outdated, "yellow"))
    for place, each in enumerate(judgment["ranking"], 1):
        out(Styled(f"{place}. {each['task']}  ", "bold"), each["reason"].replace("\n", "\n   "))
