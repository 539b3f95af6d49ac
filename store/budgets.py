"""Budgets: keeping them, measuring a task against them, and stopping it when one is used up."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, bindparam, or_
from sqlmodel import col, select

from domain.access import Person
from domain.budgets import Amounts, Balance, Per, Spent, allowance, check_limit, exhausted, period
from domain.errors import Forbidden, Invalid
from domain.events import Event, EventType
from domain.keys import task_key
from domain.status import Hold
from store import access, controls, events, family, slots, spending
from store.database import Tx
from store.rows import find, revise
from store.spending import LEDGER
from store.tables import Agent, Budget, Descent, Project, Task, Turn
from store.transitions import control_topic

_APPLYING = select(Budget).where(
    or_(
        col(Budget.project_id) == bindparam("project"),
        col(Budget.agent_id) == bindparam("agent"),
        col(Budget.task_id) == bindparam("task"),
        col(Budget.task_id).in_(family.ANCESTORS),
    )
)


def create(tx: Tx, fields: Mapping[str, Any]) -> Budget:
    budget = Budget(**fields, created_at=tx.now)
    if [budget.project_id, budget.agent_id, budget.task_id].count(None) != 2:
        raise Invalid("A budget belongs to one thing: give one of project_id, agent_id and task.")
    if budget.project_id:
        find(tx, Project, budget.project_id, Invalid)
    if budget.agent_id:
        find(tx, Agent, budget.agent_id, Invalid)
    check_limit(budget.limit)
    tx.add(budget)
    announce(tx)
    return budget


def edit(tx: Tx, budget_id: str, changes: Mapping[str, Any], version: int | None) -> Budget:
    budget = find(tx, Budget, budget_id)
    revise(budget, changes, version)
    check_limit(budget.limit)
    announce(tx)
    return budget


def remove(tx: Tx, budget_id: str) -> None:
    tx.delete(find(tx, Budget, budget_id))
    announce(tx)


def listed(tx: Tx, person: Person, owners: Mapping[str, object]) -> Sequence[Budget]:
    found = tx.exec(select(Budget).filter_by(**owners).order_by(col(Budget.created_at))).all()
    return [budget for budget in found if _is_seen(tx, person, budget)]


def get(tx: Tx, person: Person, budget_id: str) -> Budget:
    budget = find(tx, Budget, budget_id)
    if not _is_seen(tx, person, budget):
        raise Forbidden("That budget belongs to an agent, or to a project or task that you may not see.")
    return budget


def counts_only_seen(tx: Tx, person: Person, budget: Budget) -> bool:
    """What is spent of a budget tells of every task that draws on it."""
    if budget.task_id and not person.administrator:
        return not access.hidden_among(tx, person, [each.id for each in family.descendants(tx, budget.task_id)])
    return access.sees_every_task(tx, person, budget.project_id or "")


def balances(tx: Tx, task: Task, agent_id: str | None) -> list[Balance]:
    return [
        _balance(tx, budget, task)
        for budget in tx.all(_APPLYING, project=task.project_id, agent=agent_id, task=task.id)
    ]


def spent_so_far(tx: Tx, budget: Budget) -> Spent | None:
    """None for a budget that each run or task has to itself."""
    if budget.per is Per.RUN or (budget.per is Per.TASK and not budget.task_id):
        return None
    return spending.total(tx, *_shared_scope(tx, budget))


def enforce(tx: Tx, task: Task, turn: Turn) -> Amounts:
    """End the turn if a budget is used up: for good, or until the budget renews. Returns what is left."""
    found = balances(tx, task, turn.agent_id)
    if (spent := exhausted(found)) and not task.status.halt:
        if spent.renews_at and controls.can_suspend(tx, turn):
            controls.suspend(tx, task, spent.exhaustion or "")
        else:
            controls.hold(tx, task, Hold.BUDGET, spent.exhaustion or "")
    return allowance(found)


def warn_of_unknown_price(tx: Tx, task: Task, turn: Turn) -> None:
    if allowance(balances(tx, task, turn.agent_id)).cost_usd is not None:
        text = "This model has no known price, so the money budget cannot count its calls. Set max_tokens as well."
        events.append(tx, task, [Event(EventType.WARNING, text)])


def _is_seen(tx: Tx, person: Person, budget: Budget) -> bool:
    if budget.task_id:
        return bool(access.among(tx, person, [budget.task_id]))
    return access.is_member(tx, person, budget.project_id or "")


def _balance(tx: Tx, budget: Budget, task: Task) -> Balance:
    if budget.per is Per.RUN:
        scope = [LEDGER.run_id == task.run_id]
    elif budget.per is Per.TASK and not budget.task_id:
        # Children draw on their root's share, or each new one would bring a fresh budget.
        scope = [_family(family.root_id(tx, task))]
    else:
        scope = _shared_scope(tx, budget)
    whose = f"{task_key(budget.task_id)}'s" if budget.task_id else "The agent's" if budget.agent_id else "The project's"
    current = period(budget.per, tx.now)
    return Balance(budget.id, whose, budget.per, budget.limit, spending.total(tx, *scope), current and current[1])


def _shared_scope(tx: Tx, budget: Budget) -> list[ColumnElement[bool]]:
    if budget.task_id:
        owner = _family(budget.task_id)
    else:
        owner = LEDGER.agent_id == budget.agent_id if budget.agent_id else LEDGER.project_id == budget.project_id
    current = period(budget.per, tx.now)
    return [owner, LEDGER.day >= current[0]] if current else [owner]


def _family(root_id: int) -> ColumnElement[bool]:
    descendants = select(Descent.task_id).where(Descent.ancestor_id == root_id)
    return or_(LEDGER.task_id == root_id, LEDGER.task_id.in_(descendants))


def announce(tx: Tx) -> None:
    """Running turns measure themselves again, and waiting tasks try again."""
    working = tx.exec(select(Turn.task_id).where(col(Turn.ended_at).is_(None)))
    tx.topics.update(map(control_topic, working))
    slots.wake_blocked(tx)
