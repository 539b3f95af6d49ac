"""Any order of prompts, controls, silences, drains and lost machines keeps the promises.

The store is real. The workflows and the machines are played here, and each wakes only when the store tells it to.
"""

import asyncio
import random
from collections import Counter
from contextlib import closing, suppress

import pytest
from sqlmodel import select

from domain.errors import Conflict
from domain.outcomes import Ending, Outcome
from domain.projects import ProjectSettings, SandboxKind
from domain.providers import Provider
from domain.redaction import Redactor
from domain.status import State
from domain.steps import Action, News
from store import agents, controls, follow_ups, people, projects, steps, tasks, turns, upkeep, workers
from store.database import Database
from store.home import Home
from store.settings import Settings
from store.tables import Command, Task, Worker

TASKS, WORKERS, CAPACITY = range(1, 7), ("a", "b", "c"), 2
CONTROLS = (controls.start, controls.stop, controls.pause, controls.resume)


class World:
    """Each method is one transaction."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.away = set()
        # The workers on which each task's agent is alive.
        self.agents = {task: set() for task in TASKS}
        self.finished, self.awake = {}, set()

    def populate(self, tx, home):
        people.ensure_administrator(tx, home)
        tx.flush()
        self.person = people.authenticate(tx, home.token.read_text().strip())
        project = projects.create(tx, {"name": "shop"}, {})
        project.settings = ProjectSettings(takeover=True)
        limits = {"time_limit_seconds": 60, "stall_limit_seconds": 60, "max_parallel": 10}
        agents.create(tx, {"name": "Demo", "provider": Provider.DEMO, **limits}, [project.id])
        for _ in TASKS:
            tasks.create(tx, self.person, {"project_id": project.id, "title": "Work"}, [], start=True)

    def ask(self, tx):
        task = tx.get(Task, self.random.choice(TASKS))
        if self.random.random() < 0.5:
            follow_ups.send(tx, self.person, task, follow_ups.Draft("More"))
        else:
            self.random.choice(CONTROLS)(tx, task, "admin")

    def operate(self, tx):
        worker = tx.get(Worker, self.random.choice(WORKERS))
        match self.random.choice(["leave", "leave", "drain", "enable", "return", "return"]), worker.id in self.away:
            case "leave", False:
                self.away.add(worker.id)
                workers.fall_silent(tx, worker.id, worker.check_ins)
            case "leave", True:
                for alive in self.agents.values():
                    alive.discard(worker.id)
                if self.random.random() < 0.5:
                    workers.forget(tx, worker)
                else:
                    workers.take_over(tx, worker.id, worker.check_ins)
            case "drain", _:
                workers.drain(tx, worker, now=self.random.random() < 0.5)
            case "enable", _:
                workers.enable(tx, worker)
            case _:
                self.check_in(tx, worker.id)

    def check_in(self, tx, worker):
        self.away.discard(worker)
        for remnant in workers.check_in(tx, worker):
            workers.cleared(tx, worker, remnant.task_id, None)

    def work(self, tx, task=None):
        """Returns whether there was anything to do."""
        task = task or self.random.choice(TASKS)
        pending = select(Command).where(Command.task_id == task, Command.applied_at.is_(None))
        if task not in self.awake and not tx.exec(pending).first():
            return False
        step = steps.advance(tx, News(task, self.finished.get(task)), here=self.random.choice(WORKERS))
        self.awake.add(task)
        if step.action in (Action.WAIT, Action.CLOSE):
            if step.purpose != "Wait for a worker with room":
                self.awake.discard(task)
        elif step.machine not in self.away:
            self.carry_out(tx, tx.get(Task, task), step)
        return True

    def carry_out(self, tx, task, step):
        if step.action is Action.APPLY_CONTROL:
            self.agents[task.id] -= {step.machine} if step.effect == "kill" else set()
            controls.confirm(tx, task.id, step.effect)
        elif step.action is Action.REMOVE_SANDBOX:
            assert step.machine not in self.agents[task.id]
            upkeep.conclude_removal(tx, task.id, self.random.choice([None, None, "It has a stash."]))
        elif (turn := turns.latest(tx, task)).outcome:
            self.finished[task.id] = turn.number
        elif task.status.halt or not task.status.pausers:
            progress = turns.Progress(sandbox=SandboxKind.DOCKER, phase=(State.RUNNING, None))
            if task.status.halt or step.machine in self.agents[task.id]:
                self.agents[task.id].discard(step.machine)
                progress.outcome = Outcome(Ending.HALTED if task.status.halt else Ending.COMPLETED)
            else:
                self.agents[task.id].add(step.machine)
                progress.delivered = True
            turns.commit(tx, task.id, turn.number, turn.revision, progress, Redactor([]))

    def check(self, tx):
        rows = tx.exec(select(Task)).all()
        load = Counter(task.worker_id for task in rows if task.status.turn_open and task.worker_id)
        assert max(load.values(), default=0) <= CAPACITY
        for task in rows:
            assert self.agents[task.id] <= {task.worker_id}
            assert not task.status.turn_open or turns.latest(tx, task).leased
            assert (task.status.stranded_on is not None) == (task.worker_id in self.away)
            assert task.status.reason or (task.state is State.RUNNING and task.worker_id not in self.away)
            assert not self.agents[task.id] or task.state is not State.INTERRUPTED


async def play(world, settings):
    with closing(Database(settings, Home(settings.home))) as database:
        write = database.write
        await write(world.populate, database.home)
        for worker in WORKERS:
            await write(world.check_in, worker)
        for _ in range(250):
            with suppress(Conflict):
                await write(world.random.choice([world.ask, world.operate, *[world.work] * 3]))
            await database.read(world.check)

        # With every machine back and one of them drained, all work ends and that one is empty.
        for worker in WORKERS:
            await write(world.check_in, worker)
            await write(lambda tx, worker=worker: workers.enable(tx, tx.get(Worker, worker)))
        await write(lambda tx: workers.drain(tx, tx.get(Worker, "a"), now=False))
        for task in TASKS:
            with suppress(Conflict):
                await write(lambda tx, task=task: controls.resume(tx, tx.get(Task, task), "admin"))
        for _ in range(200):
            if not any([await write(world.work, task) for task in TASKS]):
                break
        await database.read(world.check)
        return await database.read(lambda tx: tx.exec(select(Task)).all())


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_workers_troubles_keeps_the_promises(postgres, tmp_path, seed):
    bucket = {"blob_url": "s3://never-asked", "blob_access_key_id": "made-up", "blob_secret_access_key": "made-up"}
    settings = Settings(home=tmp_path, database_url=postgres.new_database(), max_turns=CAPACITY, **bucket)

    rows = asyncio.run(play(World(seed), settings))

    assert [
        (task.worker_id, task.status) for task in rows if task.state not in (State.COMPLETED, State.INTERRUPTED)
    ] == []
    assert "a" not in {task.worker_id for task in rows}
