"""Any order of controls, prompts, outcomes and crashes keeps the promises.

The store and its rules are real. The workflow and the sandbox are played by the rules below, one step at a time, so
that every interleaving with people's requests can occur.
"""

import asyncio
import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from sqlmodel import select

from domain.errors import Conflict
from domain.outcomes import Ending, Outcome
from domain.providers import Provider
from domain.redaction import Redactor
from domain.status import Column, Effect, State
from domain.steps import Action, News
from store import agents, controls, follow_ups, people, projects, steps, tasks, turns
from store.database import Database
from store.home import Home
from store.settings import Settings
from store.tables import Command, PauseAll, Task, Turn
from tests.support.empty_database import give_empty_database

TASKS = (1, 2)
DAY = timedelta(days=1)
any_task = st.sampled_from(TASKS)
CONTROLS = (
    controls.start,
    controls.stop,
    controls.pause,
    controls.resume,
    controls.approve,
    controls.reject,
    controls.hold_queue,
    controls.send_queue,
)


class Lifecycle(RuleBasedStateMachine):
    def __init__(self, require_approval, postgres):
        super().__init__()
        self.require_approval, self.postgres = require_approval, postgres
        self.root = Path(tempfile.mkdtemp())
        self.loop = asyncio.Runner()
        self.database = self.loop.run(self.open_database())
        self.person = self.write(self.populate)
        self.texts = (f"<{number}>" for number in count())
        self.acknowledged = {task: [] for task in TASKS}
        self.received = {task: Counter() for task in TASKS}
        self.processes = dict.fromkeys(TASKS)
        self.launched = dict.fromkeys(TASKS)
        self.finished = dict.fromkeys(TASKS)
        # A workflow sleeps until a command comes, so a missed wake-up shows as a task that never moves.
        self.asleep = dict.fromkeys(TASKS, True)

    async def open_database(self):
        url = self.postgres and self.postgres.new_database()
        if not url:
            give_empty_database(self.root)
        return Database(Settings(home=self.root, database_url=url, backoff_seconds=1e-12), Home(self.root))

    def populate(self, tx):
        people.ensure_administrator(tx, self.database.home)
        tx.flush()
        person = people.authenticate(tx, self.database.home.token.read_text().strip())
        project = projects.create(tx, {"name": "shop"}, {})
        limits = {"time_limit_seconds": 60, "stall_limit_seconds": 60, "require_approval": self.require_approval}
        agents.create(tx, {"name": "Demo", "provider": Provider.DEMO, **limits}, [project.id])
        for _ in TASKS:
            tasks.create(tx, person, {"project_id": project.id, "title": "Work"}, [], start=False)
        return person

    def write(self, operation, *arguments):
        return self.loop.run(self.database.write(operation, *arguments))

    def status(self, task):
        return self.write(lambda tx: tx.get(Task, task).status)

    def request(self, task, operation):
        with suppress(Conflict):
            self.write(lambda tx: operation(tx, tx.get(Task, task)))
            return True

    @rule(task=any_task, control=st.sampled_from(CONTROLS))
    def control(self, task, control):
        self.request(task, lambda tx, row: control(tx, row, "admin"))

    @rule(task=any_task, send_queue=st.booleans())
    def interrupt(self, task, send_queue):
        self.request(task, lambda tx, row: controls.interrupt(tx, row, "admin", send_queue))

    @rule(task=any_task, column=st.sampled_from(Column))
    def move(self, task, column):
        self.request(task, lambda tx, row: controls.move(tx, row, "admin", column))

    @rule(task=any_task, redirect=st.booleans())
    def send(self, task, redirect):
        text = next(self.texts)
        send = partial(follow_ups.redirect, run_id=None) if redirect else follow_ups.send
        if self.request(task, lambda tx, row: send(tx, self.person, row, follow_ups.Draft(text))):
            self.acknowledged[task].append(text)

    @rule(task=any_task)
    def schedule(self, task):
        text = next(self.texts)
        self.request(
            task, lambda tx, row: follow_ups.send(tx, self.person, row, follow_ups.Draft(text, send_at=tx.now + DAY))
        )
        self.acknowledged[task].append(text)

    @rule(
        task=any_task,
        place=st.integers(0, 3),
        change=st.sampled_from(["edit", "move", "remove", "send now", "come due"]),
    )
    def change_a_follow_up(self, task, place, change):
        unsent = self.write(lambda tx: follow_ups.unsent(tx, tx.get(Task, task), 0, 1000))
        if not unsent:
            return
        chosen, text = unsent[place % len(unsent)], next(self.texts)

        def apply(tx, row):
            follow_up = follow_ups.get(tx, row, chosen.id)
            if change == "come due":
                tx.now += 2 * DAY
                follow_ups.queue_if_due(tx, chosen.id)
            elif change == "send now":
                follow_ups.send_now(tx, self.person, row, follow_up)
            elif change == "remove":
                follow_ups.remove(tx, self.person, row, follow_up, None)
            else:
                follow_ups.edit(
                    tx, self.person, row, follow_up, {"text": text} if change == "edit" else {"before": None}, None
                )

        if self.request(task, apply) and change in ("edit", "remove"):
            self.acknowledged[task].remove(chosen.text)
            self.acknowledged[task] += [text] if change == "edit" else []

    @rule(control=st.sampled_from([controls.pause_all, controls.resume_all]))
    def control_everything(self, control):
        with suppress(Conflict):
            self.write(control, "admin")

    @rule(task=any_task)
    def suspend(self, task):
        self.request(task, lambda tx, row: controls.suspend(tx, row, "A budget is used up."))

    @rule(task=any_task)
    def lose_the_workflow(self, task):
        self.finished[task], self.asleep[task] = None, False

    @rule(
        task=any_task,
        endings=st.lists(
            st.sampled_from([None, Ending.COMPLETED, Ending.FAILED, Ending.OVERLOADED]), min_size=1, max_size=4
        ),
    )
    def work(self, task, endings):
        for ending in endings:
            self.workflow_step(task, ending)

    def workflow_step(self, task, ending):
        """Returns whether there was anything to do."""
        pending = select(Command).where(Command.task_id == task, Command.applied_at.is_(None))
        if self.asleep[task] and not self.write(lambda tx: tx.exec(pending).first()):
            return False
        step = self.write(steps.advance, News(task, self.finished[task]))
        self.asleep[task] = step.action in (Action.WAIT, Action.CLOSE)
        if step.action is Action.APPLY_CONTROL:
            after = {Effect.KILL: None, Effect.FREEZE: "frozen", Effect.THAW: "running"}[step.effect]
            self.processes[task] = self.processes[task] and after
            self.write(controls.confirm, task, step.effect)
        elif step.action is Action.RUN_TURN:
            self.play_turn(task, step.turn, ending)
        return True

    def play_turn(self, task, number, ending):
        turn, status = self.write(lambda tx: tx.get(Turn, (task, number))), self.status(task)
        progress = turns.Progress()
        if turn.outcome:
            self.finished[task] = number
        elif status.halt:
            progress.outcome = Outcome(Ending.HALTED)
        elif status.pausers:
            self.asleep[task] = True
        elif self.launched[task] != number:
            assert self.processes[task] != "frozen"
            assert status.approved or not self.require_approval
            assert not self.write(lambda tx: tx.get(PauseAll, 1))
            self.launched[task], self.processes[task], progress.delivered = number, "running", True
            self.received[task].update(word for word in turn.prompt.split() if word.startswith("<"))
        elif ending:
            progress.outcome = Outcome(ending, "It ended.")
            self.processes[task] = "running" if ending is Ending.COMPLETED else None
        self.write(turns.commit, task, number, turn.revision, progress, Redactor([]))

    @invariant()
    def acknowledged_means_kept_and_never_twice(self):
        for task in TASKS:
            waiting, open_turn = self.write(
                lambda tx, task=task: (
                    follow_ups.unsent(tx, tx.get(Task, task), 0, 1000),
                    turns.latest(tx, tx.get(Task, task)),
                )
            )
            held = Counter(follow_up.text for follow_up in waiting)
            if open_turn and not open_turn.ended_at and not open_turn.delivered:
                held.update(word for word in open_turn.prompt.split() if word.startswith("<"))
            assert self.received[task] + held == Counter(self.acknowledged[task])

    @invariant()
    def the_board_tells_the_truth(self):
        statuses = {task: self.status(task) for task in TASKS}
        assert sum(status.turn_open for status in statuses.values()) <= 1
        for task, status in statuses.items():
            assert status.reason or status.state is State.RUNNING or status.column is Column.DONE
            assert status.turn_open or status.state is not State.RUNNING
            assert not status.hold or status.column is Column.TODO
            if status.state is State.PAUSED and status.owed is not Effect.KILL:
                assert self.processes[task] != "running"
            if status.state is State.INTERRUPTED:
                assert self.processes[task] is None

    def teardown(self):
        try:
            self.run_to_rest()
        finally:
            self.database.close()
            self.loop.close()
            shutil.rmtree(self.root)

    def run_to_rest(self):
        """With nobody in the way, every task comes to an end."""
        self.control_everything(controls.resume_all)
        for _ in range(1000):
            for task in TASKS:
                self.control(task, controls.resume)
                self.control(task, controls.approve)
            if not any([self.workflow_step(task, Ending.COMPLETED) for task in TASKS]):  # noqa: C419
                break
        assert {self.status(task).state for task in TASKS} <= {
            State.IDLE,
            State.COMPLETED,
            State.FAILED,
            State.INTERRUPTED,
        }
        self.acknowledged_means_kept_and_never_twice()


@pytest.mark.parametrize("require_approval", [False, True])
@pytest.mark.parametrize(("database", "examples"), [("sqlite", 10), ("postgres", 2)])
def test_any_sequence_of_controls_keeps_the_promises(request, require_approval, database, examples):
    postgres = request.getfixturevalue("postgres") if database == "postgres" else None
    run_state_machine_as_test(
        lambda: Lifecycle(require_approval, postgres), settings=settings(max_examples=examples, stateful_step_count=60)
    )
