"""Operations that are each plain enough, where one comes in the middle of another."""

import json
from datetime import timedelta

import pytest
from sqlmodel import select

from domain.access import Sharing
from domain.chat import ChatKind
from domain.errors import Conflict, Invalid
from domain.events import Event, EventType
from domain.forks import Context
from domain.keys import task_key
from domain.landing import Destination
from domain.outcomes import Ending, Outcome
from domain.permissions import Permissions
from domain.providers import AccountKind, Provider
from domain.pulls import Feedback
from domain.status import Column, Hold, State
from domain.viewer_page import Said
from store import (
    access,
    accounts,
    agents,
    beginnings,
    controls,
    dialogues,
    events,
    follow_ups,
    forks,
    members,
    planning,
    projects,
    pulls,
    readiness,
    tasks,
    title_search,
    users,
    viewer_page,
)
from store.secrets import Keyring
from store.tables import ChatMessage, FollowUp, Project, PullWatch, Question
from store.tables.projects import SecretUse


def sign_in(refresh_token):
    return json.dumps({"tokens": {"access_token": "made-up", "refresh_token": refresh_token}})


def send(desk, task_id, text, **draft):
    return desk.on(task_id, lambda tx, task: follow_ups.send(tx, desk.person, task, follow_ups.Draft(text, **draft)))


def chat(desk):
    said = select(ChatMessage.text).where(ChatMessage.kind == ChatKind.SYSTEM).order_by(ChatMessage.id)
    return desk.write(lambda tx: tx.exec(said).all())


def archive(desk):
    desk.write(projects.edit, desk.project_id, {"archived": True}, {}, None)


@pytest.mark.parametrize(
    ("changes", "kept"),
    [({"name": "Renamed"}, "refreshed"), ({"project_ids": []}, "refreshed"), ({"secret": sign_in("new")}, "new")],
)
def test_a_refreshed_sign_in_is_kept_unless_the_account_has_been_given_another(desk, changes, kept):
    fields = {"name": "Plan", "kind": AccountKind.CHATGPT_SUBSCRIPTION, "secret": sign_in("first"), "base_url": None}
    account = desk.write(accounts.create, desk.person, **fields, server=True, project_ids=[desk.project_id])
    task_id = desk.task(start=True, agent_id=desk.agent("Codex", provider=Provider.CODEX))
    desk.advance(task_id)

    desk.write(accounts.edit, desk.person, account.id, changes, None)
    desk.report(task_id, renewed_secret=sign_in("refreshed"))

    assert desk.on(task_id, Keyring).values(SecretUse.ACCOUNT) == {account.id: sign_in(kept)}


def test_a_run_ends_although_its_task_has_lost_its_assignee_between_turns(desk):
    task_id = desk.task(start=True)
    desk.advance(task_id)
    queued = send(desk, task_id, "More")
    desk.on(task_id, lambda tx, task: controls.pause(tx, task, "admin"))
    desk.write(controls.confirm, task_id, desk.get(task_id).status.owed)
    desk.work(task_id)

    desk.edit(task_id, agent_id=None)
    desk.on(task_id, lambda tx, task: follow_ups.remove(tx, desk.person, task, tx.get(FollowUp, queued.id), None))
    desk.on(task_id, lambda tx, task: controls.resume(tx, task, "admin"))
    desk.write(controls.confirm, task_id, desk.get(task_id).status.owed)
    desk.advance(task_id)

    assert desk.get(task_id).state is State.COMPLETED
    assert chat(desk) == ["Demo finished TA-1: Work"]


def test_follow_ups_that_come_due_together_go_in_their_order_whichever_timer_is_first(desk):
    task_id = desk.task(start=True)
    desk.work(task_id)
    morning = desk.write(lambda tx: tx.now) + timedelta(hours=1)
    hours = {"second": 1, "first": 0, "third": 1, "not yet": 3}
    ids = {text: send(desk, task_id, text, send_at=morning + timedelta(hours=each)).id for text, each in hours.items()}

    def come_due(tx):
        tx.now = morning + timedelta(hours=2)
        return [follow_ups.queue_if_due(tx, ids[text]) for text in ("third", "second", "first", "not yet")]

    assert desk.write(come_due) == [None, None, None, 3600]
    assert [desk.work(task_id).prompt for _ in range(3)] == ["first", "second", "third"]
    assert desk.get(task_id).state is State.COMPLETED


def test_an_archived_project_takes_no_task_whose_number_was_reserved(desk):
    source = desk.task(start=True)
    desk.work(source)
    planned = desk.on(source, lambda tx, task: forks.plan(tx, desk.person, task, None, Context.FULL))
    reserved = desk.write(beginnings.reserve_id, desk.project_id, desk.person.id)
    archive(desk)

    with pytest.raises(Conflict, match="is archived"):
        desk.write(forks.create, desk.person, planned, reserved, None, Context.FULL, {})
    with pytest.raises(Conflict, match="is archived"):
        desk.task(id=reserved)


def test_a_plan_for_a_project_that_was_archived_meanwhile_ends_and_says_why(desk):
    desk.write(projects.edit, desk.project_id, {"lead_id": desk.agent("Lead")}, {}, None)
    desk.write(lambda tx: planning.post(tx, desk.person, tx.get(Project, desk.project_id), "Do it", []))
    desk.work(-1, json.dumps({"tasks": [{"title": "It"}]}))
    archive(desk)

    assert desk.write(planning.conclude, 1)
    assert chat(desk) == ["No task was made: the project has been archived."]


def test_a_task_stays_while_another_would_start_from_its_work_through_one_that_never_ran(desk):
    first = desk.task(start=True)
    desk.work(first, checkpoint="c0ffee", bases=[])
    skipped = desk.task(depends_on=[task_key(first)])
    last = desk.task(depends_on=[task_key(skipped)])
    for each in (first, skipped):
        desk.edit(each, column=Column.DONE)

    def delete(task_id):
        desk.on(task_id, lambda tx, task: tasks.delete(tx, desk.person, task, None, 0, force=True))

    with pytest.raises(Conflict, match="TA-3 would start from its work"):
        delete(first)
    delete(last)
    delete(first)


def test_a_change_of_prerequisites_alone_is_on_record(desk):
    done, task_id = desk.task(), desk.task()
    desk.edit(done, column=Column.DONE)

    desk.edit(task_id, depends_on=[task_key(done)])

    (edited,), _ = desk.write(events.of_task, task_id, 0, 10, [EventType.EDITED])
    assert edited.data["fields"] == ["depends_on"]


def test_an_agent_that_leaves_a_project_leaves_its_tasks_and_their_approvals(desk):
    finished, ahead, scheduled = (desk.task(agent_id=desk.agent_id) for _ in range(3))
    others = desk.task(agent_id=desk.agent("Other"))
    desk.on(finished, lambda tx, task: controls.start(tx, task, "admin"))
    with pytest.raises(Conflict, match="Demo has TA-1 in progress"):
        desk.write(agents.remove, desk.agent_id)
    desk.work(finished)
    for each in (ahead, others):
        desk.on(each, lambda tx, task: controls.approve(tx, task, "admin", later_runs=True))
    later = send(desk, scheduled, "Later", approved=True, send_at=desk.write(lambda tx: tx.now) + timedelta(days=1))

    desk.write(agents.remove, desk.agent_id)

    left = [desk.get(each) for each in (finished, ahead, scheduled, others)]
    assert [(bool(task.agent_id), task.approve_later_runs) for task in left] == [(False, False)] * 3 + [(True, True)]
    assert not desk.write(lambda tx: tx.get(FollowUp, later.id)).approved


def test_a_second_failure_says_that_the_task_is_held_and_the_chat_quotes_its_cause_as_it_is(desk):
    task_id = desk.task()
    for _ in range(2):
        desk.on(task_id, lambda tx, task: controls.start(tx, task, "admin"))
        desk.work(task_id, "There is no data-7.csv.", Ending.FAILED)

    status = desk.get(task_id).status
    assert status.hold is Hold.FAILED_TWICE
    assert status.reason == (
        "There is no data-7.csv. It has failed twice in a row, so it is held. Start it again or send it a follow-up."
    )
    assert chat(desk) == ["TA-1 is held. There is no data-7.csv."]


def test_a_checks_log_that_a_person_sends_on_is_withheld_from_viewers_also_in_a_fork(desk):
    task_id = desk.task(start=True)
    desk.work(task_id)
    failed = [Feedback("1", "The check tests failed", "The end of its log")]
    desk.write(lambda tx: tx.add(PullWatch(task_id=task_id, changed_at=tx.now, unsent=failed)))
    desk.on(task_id, lambda tx, task: pulls.send_feedback(tx, desk.person, task))
    send(desk, task_id, "And tidy up")
    assert "The end of its log" in desk.work(task_id).prompt
    desk.work(task_id)
    planned = desk.on(task_id, lambda tx, task: forks.plan(tx, desk.person, task, None, Context.FULL))
    reserved = desk.write(beginnings.reserve_id, desk.project_id, desk.person.id)
    desk.write(forks.create, desk.person, planned, reserved, None, Context.FULL, {})

    for each in (task_id, reserved):
        asked = [said for said in desk.on(each, viewer_page.read).page.conversation if said.kind is not Said.REPLY]
        assert [said.passage and said.passage.text for said in asked] == ["Work", None, "And tidy up"]


def test_ask_searches_titles_before_the_transaction_that_takes_up_its_request(desk):
    wanted = desk.task(title="Mend the till")
    for _ in range(25):
        desk.task()

    def ask(tx):
        dialogues.ask(tx, desk.person, dialogues.begin(tx, desk.person, None, "Which?"), "Which?", None)

    desk.write(ask)
    desk.advance(-1)
    desk.report(-1, outcome=Outcome(Ending.COMPLETED, json.dumps({"search": ["TILL"]})))
    for _ in range(2):
        desk.loop.run(title_search.run_ahead(desk.database, -1))
    desk.advance(-1, finished_turn=0)

    assert desk.write(lambda tx: tx.get(Question, 1).found_ids) == [wanted]
    assert "Mend the till" in desk.get(-2).description


def test_a_set_up_trusts_a_projects_files_only_while_no_offline_agent_has_worked_there(desk):
    offline = desk.agent("Offline", permissions=Permissions(shell=False, network=False))
    task_id = desk.task(start=True, agent_id=desk.agent_id)
    desk.work(task_id)
    assert desk.on(task_id, readiness.all_agents_are_online)

    desk.advance(desk.task(start=True, agent_id=offline))

    assert not desk.on(task_id, readiness.all_agents_are_online)


def new_member(tx, project_id):
    user = users.create(tx, "Member", "member@example.com", administrator=False)
    members.put(tx, project_id, user.id, "developer")
    return access.person(tx, user.id)


def test_a_hidden_tasks_key_stays_out_of_reasons_once_it_is_deleted(desk):
    member = desk.write(new_member, desk.project_id)
    _living, deleted, erased, _shared = desk.task(), desk.task(), desk.task(), desk.task(sharing=Sharing.SHARED)
    for each in (deleted, erased):
        desk.on(each, lambda tx, task: tasks.discard(tx, task, "admin"))
    desk.write(tasks.erase, erased)

    def refuse(tx):
        with access.veiled_refusals(tx, member):
            raise Conflict("TA-1, TA-2, TA-3, TA-4, TA-5")

    assert desk.write(access.veiled, member, "TA-1, TA-2, TA-3, TA-4, TA-5") == "another task, " * 3 + "TA-4, TA-5"
    with pytest.raises(Conflict, match=r"^another task, TA-2, TA-3, TA-4, TA-5$"):
        desk.write(refuse)


def test_edits_to_a_landed_task_that_never_ran_are_not_pushed_as_an_answer_to_feedback(desk):
    desk.write(projects.edit, desk.project_id, {"settings": {"push_fixes": True}}, {}, None)
    task_id = desk.task(checkpoint="edited", landed_checkpoint="imported")
    desk.edit(task_id, column=Column.DONE)
    desk.write(pulls.follow, task_id, [Destination("shop", "stoker/TA-1", "c0ffee", "https://example.com/pull/1")])

    desk.write(pulls.record, task_id, 1, desk.get(task_id).pull_requests, [], 0)

    assert desk.get(task_id).landing is None


def test_a_page_of_events_ends_early_on_long_tool_calls_too(desk):
    task_id, call = desk.task(), Event(EventType.TOOL_CALL, "Write", {"input": {"content": "x" * 200_000}})
    desk.on(task_id, lambda tx, task: events.append(tx, task, [call] * 30))

    page, more = desk.write(events.of_task, task_id, 1, 1000, ())

    assert (len(page), more) == (20, True)


def test_a_child_is_refused_an_account_that_does_not_serve_its_parents_owner(desk):
    member = desk.write(new_member, desk.project_id)
    fields = {"name": "Own", "kind": AccountKind.OPENAI_API_KEY, "secret": "made-up", "base_url": None}
    account = desk.write(accounts.create, member, **fields, server=False, project_ids=[])
    child = {"project_id": desk.project_id, "title": "Part", "parent": task_key(desk.task(sharing=Sharing.SHARED))}

    with pytest.raises(Invalid, match="only the task owner's accounts"):
        desk.write(tasks.create, member, child | {"account_id": account.id}, [], start=False)
    assert desk.write(tasks.create, member, child, [], start=False).owner_id == desk.person.id
