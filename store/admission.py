"""Lets a task that wants a turn have one, or records what stands in its way."""

from collections.abc import Sequence
from dataclasses import replace

from domain import lifecycle
from domain.budgets import exhausted
from domain.keys import task_key
from domain.lifecycle import Admission, Obstacle
from domain.limits import MAX_UPDATE_CHARS, cut
from domain.permissions import why_unenforceable
from domain.projects import ASIDES, SandboxKind
from domain.status import Pauser, State
from store import accounts, budgets, dependencies, lapses, slots, turns, upkeep
from store.database import Tx
from store.tables import Account, Agent, PauseAll, Project, Run, Task
from store.transitions import set_status


def try_next_turn(tx: Tx, task: Task) -> None:
    follow_ups = lapses.due(tx, task)
    if not (follow_ups or task.needs_briefing or task.needs_continuing or task.status.asking):
        _withdraw(tx, task)
        return
    room = slots.Slots.of_open_turns(tx)
    candidates = slots.candidates(tx, task.project_id, task.agent_id)
    agent = candidates[0] if task.agent_id else _first_able(tx, task, [*filter(room.free, candidates)])
    account = accounts.for_task(tx, task, agent) if agent else None
    admission = Admission(
        obstacle=_obstacle(tx, task, agent, account) if candidates else Obstacle("The project has no agent. Add one."),
        needs_approval=bool(agent and (agent.require_approval or task.inherits_approval)),
        no_slot=None if task.kind in ASIDES else room.shortage(task, agent),
    )
    approved = task.status.approved or task.approve_later_runs or any(each.approved for each in follow_ups)
    status = lifecycle.admit(replace(task.status, approved=approved), admission, tx.now)
    if agent and (status.turn_open or status.phase is State.AWAITING_APPROVAL or Pauser.ACCOUNT in status.pausers):
        task.agent_id = agent.id
    if agent and status.turn_open:
        turns.begin(tx, task, agent, account, follow_ups, status)
    else:
        # An approval that came with a follow-up goes when that is removed.
        set_status(tx, task, replace(status, approved=task.status.approved))
        task.in_line_since = (task.in_line_since or tx.now) if status.state is State.QUEUED else None


def sandbox_kind(tx: Tx, task: Task) -> SandboxKind:
    """A task keeps the kind that it began in."""
    return task.sandbox or (SandboxKind.HOST if tx.get_one(Project, task.project_id).demo else tx.settings.sandbox)


def is_able(tx: Tx, task: Task, agent: Agent) -> bool:
    """Given a slot, it could take the task's next turn now."""
    return not _obstacle(tx, task, agent, accounts.for_task(tx, task, agent))


def _withdraw(tx: Tx, task: Task) -> None:
    run, last = tx.get_one(Run, task.run_id), turns.latest(tx, task)
    had_turn = last is not None and last.run_id == run.id
    set_status(tx, task, lifecycle.withdraw(task.status, last.outcome if last and had_turn else None))
    if not had_turn and run.before:
        run.result, task.run_id = "withdrawn", last.run_id if last else None
        set_status(tx, task, lifecycle.restore(task.status, run.before))


def _first_able(tx: Tx, task: Task, idle: Sequence[Agent]) -> Agent | None:
    """If none can take it, the first one's obstacle is what the task waits for."""
    able = (agent for agent in idle if len(idle) == 1 or is_able(tx, task, agent))
    return next(able, idle[0] if idle else None)


def _obstacle(tx: Tx, task: Task, agent: Agent | None, account: Account | None) -> Obstacle | None:
    if tx.get(PauseAll, 1):
        return Obstacle("", pauser=Pauser.EVERYTHING)
    if task.status.blocked_by:
        return Obstacle(task.status.blockage)
    if dependencies.would_take_hidden_work(tx, task):
        return Obstacle(
            "It would start from the work of a task that is not shared with its owner. Have that one shared, or "
            "have the owner set depends_on again."
        )
    if task.forking and task.forking.writer_id:
        writer = task_key(task.forking.writer_id)
        return Obstacle(f"Its handoff is being written, as {writer}. Stop that to use the full history instead.")
    if task.status.asking:
        return Obstacle(f"Its agent asks: {cut(task.question or '', MAX_UPDATE_CHARS)} Answer with a follow-up.")
    if refusal := upkeep.why_not_on_host(tx, task):
        return Obstacle(refusal)
    if agent is None:
        return None
    if reason := why_unenforceable(agent.permissions, agent.provider, task.sandbox or tx.settings.sandbox):
        return Obstacle(f"{agent.name}'s permissions cannot be enforced here. {reason}")
    if spent := exhausted(budgets.balances(tx, task, agent.id)):
        return Obstacle(spent.exhaustion or "", spent.renews_at)
    return accounts.obstacle(tx, task, agent, account)
