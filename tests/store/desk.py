"""The real store with no service: a test plays the workflow and the agent, one transaction at a time."""

from domain.outcomes import Ending, Outcome
from domain.providers import Provider
from domain.redaction import Redactor
from domain.steps import News
from store import agents, people, projects, steps, tasks, turns
from store.tables import Task


class Desk:
    def __init__(self, loop, database):
        self.loop, self.database = loop, database
        self.person, self.project_id = self.write(self._populate)
        self.agent_id = self.agent("Demo")

    def _populate(self, tx):
        people.ensure_administrator(tx, self.database.home)
        tx.flush()
        person = people.authenticate(tx, self.database.home.token.read_text().strip())
        return person, projects.create(tx, {"name": "shop"}, {}).id

    def write(self, operation, *arguments, **options):
        return self.loop.run(self.database.write(operation, *arguments, **options))

    def on(self, task_id, operation):
        return self.write(lambda tx: operation(tx, tx.get(Task, task_id)))

    def get(self, task_id):
        return self.on(task_id, lambda _, task: task)

    def agent(self, name, **fields):
        plain = {"name": name, "provider": Provider.DEMO, "time_limit_seconds": 60, "stall_limit_seconds": 60}
        return self.write(agents.create, plain | fields, [self.project_id]).id

    def task(self, start=False, **fields):
        fields = {"project_id": self.project_id, "title": "Work", **fields}
        return self.write(tasks.create, self.person, fields, [], start=start).id

    def edit(self, task_id, **changes):
        self.on(task_id, lambda tx, task: tasks.edit(tx, self.person, task, changes, None))

    def advance(self, task_id, finished_turn=None):
        return self.write(steps.advance, News(task_id, finished_turn))

    def report(self, task_id, **progress):
        """As the agent of its open turn. Returns that turn."""

        def commit(tx, task):
            turn = turns.latest(tx, task)
            told = turns.Progress(delivered=True, **progress)
            turns.commit(tx, task_id, turn.number, turn.revision, told, Redactor([]))
            return turn

        return self.on(task_id, commit)

    def work(self, task_id, reply="Done.", ending=Ending.COMPLETED, **progress):
        """One whole turn, which it returns."""
        self.advance(task_id)
        turn = self.report(task_id, outcome=Outcome(ending, reply), **progress)
        self.advance(task_id, turn.number)
        return turn
