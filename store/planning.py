"""A message in a project's chat, and the tasks that its lead makes of it."""

from collections.abc import Sequence

from sqlmodel import col, select

from domain.access import Permission, Person, Sharing
from domain.chat import ChatKind
from domain.commands import Errand, Wakeup
from domain.events import fit_to_show
from domain.keys import number_in
from domain.lead import Member, Plan, PlannedTask, answer_in, planning_prompt
from domain.sharing import private_to
from domain.status import Column
from store import access, attachments, chat, consultations, controls, leads, projects, slots, tasks
from store.audience import Audience
from store.database import Tx
from store.secrets import Keyring
from store.tables import Agent, ChatMessage, Consultation, Project, Task

_OPEN_TASKS_SHOWN = 100


def post(tx: Tx, person: Person, project: Project, text: str, attachment_ids: Sequence[str]) -> ChatMessage:
    projects.refuse_if_archived(project)
    lead = leads.of(tx, project)
    # The message is the instructions of the tasks to come, so it is as open as they will be.
    audience = Audience(person, project.settings.default_sharing)
    question = _question(tx, project, audience, text) if lead else ""
    shown = fit_to_show(text, Keyring(tx, project, person.id).redactor, len(text))
    message = ChatMessage(project_id=project.id, kind=ChatKind.PERSON, author=person.name, text=shown, at=tx.now)
    message.private_to = private_to(person.id, audience.sharing)
    tx.add(message)
    tx.flush()
    tx.topics.add(chat.topic(project.id))
    files = attachments.give_to_message(tx, person, message, attachment_ids)
    if lead is None:
        _say(tx, message, "The project has no lead, so no task was made. Give it one, and send the message again.")
        return message
    consultation = Consultation(project_id=project.id, message_id=message.id)
    attachments.pass_on(tx, files, consultations.ask(tx, consultation, lead, audience, "Plan the work", question))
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
    message, person = tx.get_one(ChatMessage, consultation.message_id), access.person(tx, asking.owner_id, lead)
    if said := plan.reply if plan else reply:
        shown = fit_to_show(said, Keyring(tx, asking).redactor)
        chat.post(tx, asking.project_id, ChatKind.LEAD, lead, shown, private_to=message.private_to)
    if Permission.CREATE not in access.permissions_in(tx, person, asking.project_id):
        _say(tx, message, f"No task was made: {message.author} may no longer create tasks in this project.")
    elif tx.get_one(Project, asking.project_id).archived:
        _say(tx, message, "No task was made: the project has been archived.")
    elif plan:
        _carry_out(tx, message, person, plan)
    else:
        why = (
            f"{lead} did not answer. {asking.status.cause or ''}" if reply is None else f"{lead}'s answer held no plan."
        )
        _say(tx, message, f"{why.strip()} No task was made: send the message again, or make the tasks by hand.")
    consultations.close(tx, consultation)
    return True


def _question(tx: Tx, project: Project, audience: Audience, text: str) -> str:
    members = [
        Member(each.name, each.role, each.expertise, each.job_description)
        for each in slots.candidates(tx, project.id, None)
    ]
    unfinished = select(Task).where(
        Task.project_id == project.id, Task.id > 0, Task.column != Column.DONE, col(Task.deleted_at).is_(None)
    )
    open_tasks = tx.exec(unfinished.where(audience.tasks(tx)).order_by(col(Task.id).desc()).limit(_OPEN_TASKS_SHOWN))
    return planning_prompt(
        text,
        members,
        [f"{task.key} ({task.column}): {task.title}" for task in open_tasks],
        chat.recent(tx, project.id, audience, ChatKind.PERSON, ChatKind.LEAD),
        chat.recent(tx, project.id, audience, ChatKind.INTERVENTION),
    )


def _carry_out(tx: Tx, message: ChatMessage, person: Person, plan: Plan) -> None:
    """`person` has the lead's name, and the rights of whoever asked."""
    project_id, sharing = message.project_id, Sharing.PRIVATE if message.private_to else None
    members = {member.name.casefold(): member.id for member in slots.candidates(tx, project_id, None)}
    files = attachments.of_message(tx, message.id)
    made: list[Task] = []
    remarks: list[str] = []
    for planned in plan.tasks:
        prerequisites = [_prerequisite(tx, person, project_id, made, named) for named in planned.depends_on]
        agent_id = members.get((planned.assignee or "").strip().casefold())
        fields = _fields(project_id, planned, agent_id, prerequisites) | {"sharing": sharing}
        task = tasks.create(tx, person, fields, [], start=False)
        attachments.pass_on(tx, files, task)
        made.append(task)
        if planned.assignee and not agent_id:
            remarks.append(f"{task.key} is unassigned, because its assignee is not a member of the project.")
        if None in prerequisites:
            remarks.append(f"{task.key} was to wait for a task that is not known, and does not.")
    count = f"{len(made)} task{'' if len(made) == 1 else 's'}"
    text = f"{person.name} created {count}{': ' if made else ''}{', '.join(task.key for task in made)}."
    _say(tx, message, " ".join((text, *remarks)), [task.id for task in made])


def _fields(
    project_id: str, planned: PlannedTask, agent_id: str | None, prerequisites: Sequence[Task | None]
) -> dict[str, object]:
    fields = planned.model_dump(include={"title", "description", "acceptance_criteria", "priority"})
    return fields | {
        "project_id": project_id,
        "agent_id": agent_id,
        "depends_on": [each.key for each in prerequisites if each],
    }


def _prerequisite(tx: Tx, person: Person, project_id: str, earlier: Sequence[Task], named: int | str) -> Task | None:
    """Only an earlier task can be named, so a plan holds no cycle."""
    by_place_or_title = {name: task for place, task in enumerate(earlier, 1) for name in (str(place), task.title)}
    task = by_place_or_title.get(str(named)) or tx.get(Task, number_in(str(named)))
    known = task and task.project_id == project_id and task.is_work and not task.deleted_at
    return task if task and known and Permission.VIEW in access.permissions_on(tx, person, task) else None


def _say(tx: Tx, asked: ChatMessage, text: str, task_ids: Sequence[int] = ()) -> None:
    chat.post(tx, asked.project_id, ChatKind.SYSTEM, controls.STOKER, text, task_ids, asked.private_to)
