from typing import Annotated

import typer

from cli import inputs, options, quantities, wording
from cli.client import Client, Json, segment
from cli.names import names_by_id, owner_filter
from cli.terminal import out, out_json, report, say, table
from domain.budgets import Per
from domain.errors import Invalid

app = typer.Typer(name="budget", help="Limits on money, tokens and time.")

BudgetId = Annotated[str, typer.Argument(help="The budget's id.", autocompletion=options.completing("/budgets", "id"))]
Cost = Annotated[str | None, typer.Option(metavar="DOLLARS", help="The most that it may cost.")]
Tokens = Annotated[str | None, typer.Option(metavar="COUNT", help="The most tokens, such as 500k or 2M.")]
Time = Annotated[str | None, typer.Option(metavar="DURATION", help="The most working time, such as 90m.")]

_MEASURES = {"cost_usd": wording.dollars, "tokens": "{:,}".format, "seconds": wording.duration}


@app.command("set")
def set_budget(
    per: Annotated[Per, typer.Option(help="What it counts over. Days and months are UTC's.")],
    project: options.Project = None,
    agent: options.Agent = None,
    task: options.Task = None,
    cost: Cost = None,
    tokens: Tokens = None,
    time: Time = None,
    as_json: options.AsJson = False,
) -> None:
    """Set the budget of a project, an agent, or a task with its descendants. It applies at once."""
    client, limits = Client(), _limits(cost, tokens, time)
    if sum(map(bool, (project, agent, task))) != 1:
        raise Invalid("A budget belongs to one thing. Give one of --project, --agent and --task.")
    if not limits:
        raise Invalid("A budget needs a limit. Give --cost, --tokens or --time.")
    owner = owner_filter(client, project, agent, task)
    present = next((each for each in client.items("/budgets", **owner) if each["per"] == per), None)
    if present:
        _report(inputs.edit(client, f"/budgets/{present['id']}", limits), as_json)
    else:
        _report(client.post("/budgets", {**owner, **limits, "per": per}), as_json)


@app.command("list")
def list_budgets(
    project: options.Project = None,
    agent: options.Agent = None,
    task: options.Task = None,
    as_json: options.AsJson = False,
) -> None:
    """List budgets, with what is spent of each."""
    client = Client()
    budgets = list(client.items("/budgets", **owner_filter(client, project, agent, task)))
    if as_json:
        return out_json(budgets)
    names = {one: f"{kind} {name}" for kind in ("project", "agent") for one, name in names_by_id(client, kind).items()}
    rows = [
        {
            "id": each["id"],
            "for": each["task"] or names.get(owner := each["project_id"] or each["agent_id"], owner),
            "per": each["per"],
            "cost": _standing(each, "cost_usd"),
            "tokens": _standing(each, "tokens"),
            "time": _standing(each, "seconds"),
        }
        for each in budgets
    ]
    table(rows, "No budgets. Set one with `stoker budget set`.")
    if any(each["max_cost_usd"] and (each["spent"] or {}).get("unpriced_calls") for each in budgets):
        say("Some model calls have no known price, and the cost leaves them out. `stoker usage` shows where.")
    return None


@app.command()
def edit(
    budget: BudgetId, cost: Cost = None, tokens: Tokens = None, time: Time = None, as_json: options.AsJson = False
) -> None:
    """Change a budget's limits. An empty value lifts one."""
    _report(inputs.edit(Client(), f"/budgets/{segment(budget)}", _limits(cost, tokens, time)), as_json)


@app.command()
def remove(budget: BudgetId) -> None:
    """Remove a budget."""
    Client().call("DELETE", f"/budgets/{segment(budget)}")
    out(f"Removed the budget {budget}.")


def _limits(cost: str | None, tokens: str | None, time: str | None) -> Json:
    return inputs.given(
        max_cost_usd=quantities.dollars("--cost", cost),
        max_tokens=quantities.count("--tokens", tokens),
        max_seconds=quantities.seconds("--time", time),
    )


def _standing(budget: Json, measure: str) -> str | None:
    limit, spent, shown = budget[f"max_{measure}"], budget["spent"], _MEASURES[measure]
    if limit is None:
        return None
    return f"{shown(spent[measure])} of {shown(limit)}" if spent else f"{shown(limit)} each"


def _report(budget: Json, as_json: bool) -> None:
    limits = (
        shown(limit) + (" tokens" if measure == "tokens" else "")
        for measure, shown in _MEASURES.items()
        if (limit := budget[f"max_{measure}"])
    )
    span = "in all" if budget["per"] == Per.TOTAL else f"a {budget['per']}"
    report(budget, as_json, f"The budget {budget['id']} allows {', '.join(limits)} {span}.")
