"""Stoker's own tools. Each is a schema and an operation, and its docstring is what a model reads."""

from abc import abstractmethod
from datetime import timedelta
from typing import Annotated, Any, ClassVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from domain.access import Permission
from domain.errors import Invalid
from domain.keys import task_key
from domain.limits import MAX_INSTRUCTION_CHARS, MAX_NAME_CHARS, MAX_PROMPT_CHARS, MAX_TITLE_CHARS, MAX_UPDATE_CHARS
from domain.memory import MemoryKind
from domain.scheduling import MAX_AHEAD
from store import agent_tools_family, comments, controls, follow_ups, memory, tasks, turns
from store.agent_tools_reach import Reach
from store.rows import Window
from store.tables import Agent, Task

Json = dict[str, Any]

_PAGE, _MEMORIES, _SHOWN_CHARS = 50, 10, 20_000
_NO_NUL = r"^[^\x00]*$"

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00-\x1f]*$")]
Name = Annotated[Line, Field(max_length=MAX_NAME_CHARS)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=_NO_NUL)]
Remark = Annotated[Text, Field(max_length=MAX_INSTRUCTION_CHARS)]
# Some model servers cannot compile a schema that has a choice of types.
Absent = SkipJsonSchema[None]
Key = Annotated[Name | Absent, Field(description="A key, such as TA-12. By default, your own task.")]
ProjectId = Annotated[Name | Absent, Field(description="Leave it out when you work on a task.")]


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    # What a person needs.
    needs: ClassVar[Permission] = Permission.VIEW
    only_reads: ClassVar[bool] = False

    @abstractmethod
    def run(self, reach: Reach) -> Json:
        """An answer with `error` is a refusal whose effects are kept."""


class CreateTask(Tool):
    """Create a task. If you work on a task, the new one is its child, with a workspace of its own, and you get a \
follow-up when it finishes or is held: end your turn instead of waiting or polling."""

    needs = Permission.CREATE
    title: Line = Field(max_length=MAX_TITLE_CHARS)
    description: str = Field("", max_length=MAX_PROMPT_CHARS, pattern=_NO_NUL, description="All that it needs to know.")
    acceptance_criteria: list[Annotated[Line, Field(max_length=2000)]] = Field([], max_length=100)
    depends_on: list[Name] = Field([], max_length=100, description="The keys of tasks that must be Done first.")
    agent: Name | Absent = Field(None, description="The name of a member of the project. By default, you.")
    start: bool = True
    project_id: ProjectId = None

    def run(self, reach: Reach) -> Json:
        tx, caller, project_id = reach.tx, reach.caller, reach.project_id(self.project_id)
        fields: Json = {
            "title": reach.redacted(project_id, self.title),
            "description": reach.redacted(project_id, self.description),
            "acceptance_criteria": [reach.redacted(project_id, each) for each in self.acceptance_criteria],
            "depends_on": [reach.task(key, Permission.VIEW).key for key in self.depends_on],
        }
        if isinstance(caller, Task):
            task = agent_tools_family.create_child(tx, caller, fields, self.agent)
        else:
            tasks.require_creating(tx, caller, project_id, start=self.start)
            agent_id = self.agent and agent_tools_family.member_named(tx, project_id, self.agent).id
            task = tasks.create(tx, caller, fields | {"project_id": project_id, "agent_id": agent_id}, (), start=False)
        if self.start:
            controls.start(tx, task, reach.name)
        return _card(reach, task)


class FollowUpTask(Tool):
    """Send a task a prompt for its next turn, now or later. To look at something again later, send one to your own \
task and end your turn."""

    needs = Permission.EXECUTE
    text: Text = Field(max_length=MAX_PROMPT_CHARS)
    task: Key = None
    send_at: AwareDatetime | Absent = Field(None, description="An RFC 3339 time with its zone, up to 30 days ahead.")
    delay_seconds: Annotated[float, Field(gt=0, le=MAX_AHEAD.total_seconds())] | Absent = Field(
        None, description="In place of send_at."
    )

    def run(self, reach: Reach) -> Json:
        if self.send_at and self.delay_seconds:
            raise Invalid("Give send_at or delay_seconds, not both.")
        tx, caller, task = reach.tx, reach.caller, reach.task(self.task)
        text = reach.redacted(task, self.text)
        when = tx.now + timedelta(seconds=self.delay_seconds) if self.delay_seconds else self.send_at
        if not isinstance(caller, Task):
            follow_ups.send(tx, caller, task, follow_ups.Draft(text, send_at=when))
        elif not agent_tools_family.wake(tx, caller, task, text, when):
            return {"error": f"Nothing was sent, and your task is held. {task.status.cause}"}
        return {"task": task.key, "send_at": when}


class GetTask(Tool):
    """Read a task: where it stands and why, its instructions, and its agent's report."""

    only_reads = True
    task: Key = None

    def run(self, reach: Reach) -> Json:
        tx, task = reach.tx, reach.task(self.task)
        return _card(reach, task) | {
            "parent": next(iter(reach.keys([task.parent_id] if task.parent_id else [])), None),
            "description": reach.redacted(task, task.description, _SHOWN_CHARS),
            "acceptance_criteria": [reach.redacted(task, each) for each in task.acceptance_criteria],
            "depends_on": reach.keys(task.prerequisite_ids),
            "latest_update": reach.redacted(task, task.latest_update or ""),
            "report": reach.redacted(task, turns.report(tx, task), _SHOWN_CHARS),
        }


class ListTasks(Tool):
    """List your own task and its descendants or, if you work on no task, a project's tasks."""

    only_reads = True
    project_id: ProjectId = None
    cursor: Name | Absent = Field(None, description="The `next` of the page before.")

    def run(self, reach: Reach) -> Json:
        page = reach.cards(reach.project_id(self.project_id), Window(_PAGE, self.cursor))
        return {"items": [_card(reach, task) for task in page.items], "next": page.next}


class AskHuman(Tool):
    """Ask a person something that you cannot go on without, then end your turn. The answer is your next prompt."""

    needs = Permission.EXECUTE
    question: Remark

    def run(self, reach: Reach) -> Json:
        follow_ups.ask_human(reach.tx, reach.task(None), self.question)
        return {"next": "End your turn now. Your task waits, and the answer is your next prompt."}


class SearchMemory(Tool):
    """Search the project's memory: summaries, review notes and decisions. Only accepted decisions bind."""

    only_reads = True
    query: Text = Field(max_length=2000, description="Any of these words.")
    project_id: ProjectId = None

    def run(self, reach: Reach) -> Json:
        project_id = reach.project_id(self.project_id)
        items = [
            {
                "kind": entry.kind,
                "state": entry.state,
                "task": entry.task_id and task_key(entry.task_id),
                "text": reach.redacted(project_id, entry.text, _SHOWN_CHARS // 4),
            }
            for entry in memory.search(reach.tx, project_id, reach.memories(), self.query, 0, _MEMORIES)
        ]
        return {"items": items}


class ProposeDecision(Tool):
    """Propose a decision for the whole project, with its reason. If a person accepts it, later tasks are told."""

    needs = Permission.CHANGE
    text: Remark
    task: Key = None

    def run(self, reach: Reach) -> Json:
        task = reach.task(self.task)
        entry = memory.remember(reach.tx, task, MemoryKind.DECISION, reach.redacted(task, self.text))
        reach.tx.flush()
        return {"id": entry.id, "state": entry.state}


class Comment(Tool):
    """Leave a comment for people on a task. It wakes nobody, and no agent reads it."""

    text: Remark
    task: Key = None

    def run(self, reach: Reach) -> Json:
        task = reach.task(self.task)
        text = reach.redacted(task, self.text)
        author_id = None if isinstance(reach.caller, Task) else reach.caller.id
        return {"task": task.key, "seq": comments.add(reach.tx, reach.name, author_id, task, text)}


def _card(reach: Reach, task: Task) -> Json:
    status = task.status
    if reach.is_closed(task):
        return {"key": task.key, "column": status.column, "state": status.state, "reason": "It is not shared."}
    return {
        "key": task.key,
        "title": reach.redacted(task, task.title),
        "agent": task.agent_id and reach.tx.get_one(Agent, task.agent_id).name,
        "column": status.column,
        "state": status.state,
        "hold": status.hold,
        "reason": status.reason and reach.redacted(task, reach.veiled(status.reason), MAX_UPDATE_CHARS),
    }
