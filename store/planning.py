"""A message in a project's chat, and the tasks that its lead makes of it."""

from collections.abc import Sequence

from sqlmodel import col, select

from domain.access import Person
from domain.chat import ChatKind
from domain.commands import Errand, Wakeup
from domain.events import fit_to_show
from domain.keys import number_in
from domain.lead import Member, Plan, PlannedTask, answer_in, planning_prompt
from domain.status import Column
from store import attachments, chat, consultations, controls, leads, projects, slots, tasks
from store.database import Tx
from store.secrets import Keyring
from store.tables import Agent, ChatMessage, Consultation, Project, Task, User

_OPEN_TASKS_SHOWN = 100


def post(tx: Tx, person: Person, project: Project, text: str, attachment_ids: Sequence[str]) -> ChatMessage:
    projects.refuse_if_archived(project)
    lead = leads.of(tx, project)
    question = _question(tx, project, text) if lead else ""
    shown = fit_to_show(text, Keyring(tx, project).redactor, len(text))
    message = ChatMessage(project_id=project.id, kind=ChatKind.PERSON, author=person.name, text=shown, at=tx.now)
    tx.add(message)
    tx.flush()
    tx.topics.add(chat.topic(project.id))
    files = attachments.give_to_message(tx, person, message, attachment_ids)
    if lead is None:
        _say(tx, project.id, "The project has no lead, so no task was made. Give it one, and send the message again.")
        return message
    consultation = Consultation(project_id=project.id, message_id=message.id)
    attachments.pass_on(tx, files, consultations.ask(tx, consultation, lead, person.id, "Plan the work", question))
    tx.notices.append(Wakeup(Errand.PLAN, str(consultation.id)))
    return message


def conclude(tx: Tx, consultation_id: int) -> bool:
    """Make the tasks, if the lead has answered. Returns whether nothing is left to wait for."""
    consultation = tx.get(Consultation, consultation_id)
    if consultation is None:
        return True
    asking = consultations.asking(tx, consultation)
    if not consultations.is_over(asking):
        return False
    reply, lead = consultations.answer(tx, asking), tx.get_one(Agent, asking.agent_id).name
    plan = answer_in(reply or "", Plan)
    if said := plan.reply if plan else reply:
        chat.post(tx, asking.project_id, ChatKind.LEAD, lead, fit_to_show(said, Keyring(tx, asking).redactor))
    if plan:
        _carry_out(tx, consultation, asking, lead, plan)
    else:
        why = (
            f"{lead} did not answer. {asking.status.cause or ''}" if reply is None else f"{lead}'s answer held no plan."
        )
        _say(
            tx, asking.project_id, f"{why.strip()} No task was made: send the message again, or make the tasks by hand."
        )
    consultations.close(tx, consultation)
    return True


def _question(tx: Tx, project: Project, text: str) -> str:
    members = [
        Member(each.name, each.role, each.expertise, each.job_description)
        for each in slots.candidates(tx, project.id, None)
    ]
    unfinished = select(Task).where(
        Task.project_id == project.id, Task.id > 0, Task.column != Column.DONE, col(Task.deleted_at).is_(None)
    )
    open_tasks = tx.exec(unfinished.order_by(col(Task.id).desc()).limit(_OPEN_TASKS_SHOWN))
    return planning_prompt(
        text,
        members,
        [f"{task.key} ({task.column}): {task.title}" for task in open_tasks],
        chat.recent(tx, project.id, ChatKind.PERSON, ChatKind.LEAD),
        chat.recent(tx, project.id, ChatKind.INTERVENTION),
    )


def _carry_out(tx: Tx, consultation: Consultation, asking: Task, lead: str, plan: Plan) -> None:
    owner = tx.get_one(User, asking.owner_id)
    person = Person(owner.id, lead, owner.administrator)
    members = {member.name.casefold(): member.id for member in slots.candidates(tx, asking.project_id, None)}
    files = attachments.of_message(tx, consultation.message_id)
    made: list[Task] = []
    remarks: list[str] = []
    for planned in plan.tasks:
        prerequisites = [_prerequisite(tx, asking.project_id, made, named) for named in planned.depends_on]
        agent_id = members.get((planned.assignee or "").strip().casefold())
        task = tasks.create(tx, person, _fields(asking.project_id, planned, agent_id, prerequisites), [], start=False)
        attachments.pass_on(tx, files, task)
        made.append(task)
        if planned.assignee and not agent_id:
            remarks.append(f"{task.key} is unassigned, because its assignee is not a member of the project.")
        if None in prerequisites:
            remarks.append(f"{task.key} was to wait for a task that is not known, and does not.")
    count = f"{len(made)} task{'' if len(made) == 1 else 's'}"
    text = f"{lead} created {count}{': ' if made else ''}{', '.join(task.key for task in made)}."
    _say(tx, asking.project_id, " ".join((text, *remarks)), [task.id for task in made])


def _fields(
    project_id: str, planned: PlannedTask, agent_id: str | None, prerequisites: Sequence[Task | None]
) -> dict[str, object]:
    fields = planned.model_dump(include={"title", "description", "acceptance_criteria", "priority"})
    return fields | {
        "project_id": project_id,
        "agent_id": agent_id,
        "depends_on": [each.key for each in prerequisites if each],
    }


def _prerequisite(tx: Tx, project_id: str, earlier: Sequence[Task], named: int | str) -> Task | None:
    """Only an earlier task can be named, so a plan holds no cycle."""
    by_place_or_title = {name: task for place, task in enumerate(earlier, 1) for name in (str(place), task.title)}
    task = by_place_or_title.get(str(named)) or tx.get(Task, number_in(str(named)))
    return task if task and task.project_id == project_id and task.is_work and not task.deleted_at else None


def _say(tx: Tx, project_id: str, text: str, task_ids: Sequence[int] = ()) -> None:
    chat.post(tx, project_id, ChatKind.SYSTEM, controls.STOKER, text, task_ids)
