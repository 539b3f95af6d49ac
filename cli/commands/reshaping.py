from contextlib import nullcontext
from typing import Annotated

import typer

from cli import attempts, drafts, inputs, options, wording
from cli.client import Client, Json
from cli.names import id_of, task_path
from cli.terminal import Styled, out, out_json, report, say, table
from domain.errors import Invalid

app = typer.Typer(help="Change a task")

_TURN = "A turn's number, from `stoker turns`. 0 is the task's own instructions."


@app.command()
def turns(key: options.Key, as_json: options.AsJson = False) -> None:
    """List a task's turns and rewinds."""
    client, path = Client(), task_path(key)
    found, rewinds = list(client.items(f"{path}/turns")), list(client.items(f"{path}/rewinds"))
    if as_json:
        return out_json({"turns": found, "rewinds": rewinds})
    rows = [
        {
            "turn": str(each["number"]),
            "state": Styled("rewound", "dim") if each["rewound"] else wording.words(each["ending"] or "running"),
            "files": "saved" if each["has_files"] else None,
            "began": wording.ago(each["started_at"]),
            "prompt": wording.opening(each["prompt"]),
        }
        for each in found
    ]
    table(rows, "It has had no turn yet.")
    for each in rewinds:
        out(Styled(f"Rewind {each['number']}: ", "bold"), _rewind_told(each))
    return None


@app.command()
def fork(
    key: options.Key,
    turn: Annotated[int | None, typer.Option(min=0, help=f"Fork it at the end of this turn. {_TURN}")] = None,
    compact: Annotated[bool, typer.Option("--compact", help="Give it a handoff instead of the full history.")] = False,
    agent: options.Agent = None,
    account: options.Account = None,
    model: options.Model = None,
    effort: options.Effort = None,
    title: Annotated[str | None, typer.Option(help="By default, the source's.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Make an independent task of a finished one's files and conversation."""
    client = Client()
    chosen = {"agent_id": id_of(client, "agent", agent), "account_id": id_of(client, "account", account)}
    chosen |= {"model": model, "effort": effort, "title": title}
    body = {name: value for name, value in chosen.items() if value}
    task = client.post(f"{task_path(key)}/fork", body | {"turn": turn, "context": "compact" if compact else "full"})
    if task["fork"]["fallback"]:
        say(Styled(f"No handoff could be written, so it has the full history. {task['fork']['fallback']}", "yellow"))
    made = f"Forked {task['forked_from']} at turn {task['fork']['turn']} as {task['key']}."
    report(task, as_json, f'{made} Go on with `stoker send {task["key"]} "..."`.')


@app.command()
def handoff(key: options.Key, as_json: options.AsJson = False) -> None:
    """Show the handoff that a compact fork's agent is given."""
    found = Client().get(f"{task_path(key)}/handoff")
    report(found, as_json, found["text"])


@app.command()
def rewind(
    key: options.Key,
    turn: Annotated[int | None, typer.Argument(min=0, help=f"{_TURN} With --undo, a rewind's number.")] = None,
    files: Annotated[bool, typer.Option("--files", help="Also put the files back as that turn left them.")] = False,
    reason: Annotated[str | None, typer.Option("--reason", "-m", help="The agent is told it.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Undo the latest rewind instead.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Take a task back to the end of a turn. Later turns are kept, so it can be undone."""
    client, path = Client(), task_path(key)
    if undo and (files or reason):
        raise Invalid("--undo puts back whatever the rewind changed, so it takes neither --files nor --reason.")
    if undo:
        task = client.post(f"{path}/rewind/undo", {"rewind": turn})
        return report(task, as_json, f"Undid the rewind. {task['key']} goes on from turn {task['last_turn']}.")
    if turn is None:
        raise Invalid(f"Name the turn to go back to. `stoker turns {key}` lists them.")
    task = client.post(f"{path}/rewind", {"turn": turn, "files": files} | inputs.given(reason=reason))
    what = "with its files" if files else "and left its files as they are"
    advice = f"Send a follow-up to go on, or undo it with `stoker rewind {task['key']} --undo`."
    return report(task, as_json, f"Rewound {task['key']} to turn {turn}, {what}. {advice}")


@app.command()
def resubmit(
    key: options.Key,
    text: Annotated[str | None, typer.Argument(help="New instructions, or - to read them.", show_default=False)] = None,
    file: options.File = None,
    agent: attempts.Agents = None,
    attach: options.Attachments = None,
    variant: Annotated[bool, typer.Option("--variant", help="Put them in one group with this task.")] = False,
    no_start: attempts.NoStart = False,
    as_json: options.AsJson = False,
) -> None:
    """Start fresh attempts with a task's set-up, one for each agent."""
    with drafts.written(text, file) if text is not None or file else nullcontext(None) as written:
        client, path = Client(), f"{task_path(key)}/resubmit"
        launched = attempts.launch(client, path, written, agent, attach, as_variant=variant, start=not no_start)
    attempts.tell(client, launched, as_json)


def _rewind_told(rewind: Json) -> str:
    what = f"undid rewind {rewind['undoes']}, from" if rewind["undoes"] else "went from"
    parts = (
        f"{rewind['by']} {what} turn {rewind['from_turn']} to {rewind['turn']}",
        "with files" if rewind["files"] else "",
        wording.ago(rewind["at"]),
        "since undone" if rewind["undone"] else "",
    )
    return ", ".join(filter(None, parts)) + (f": {rewind['reason']}" if rewind["reason"] else ".")
