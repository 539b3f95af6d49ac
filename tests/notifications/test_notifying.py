"""Who is notified of what, in the app and through Apprise."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event

from domain.status import Column, State, Status
from store import announcements, delivery_queue, tasks
from store.tables import Delivery, Project
from tests.support.members import new_member, on_board, share
from tests.support.temporal import Workflow
from tests.support.waiting import eventually

SECRET = "hunter2-made-up-value"


@pytest.fixture(scope="module")
def people(long_lived_service):
    project = long_lived_service.project()
    roles = {"owner": "developer", "peer": "developer", "maintainer": "maintainer", "viewer": "viewer"}
    return project, *(new_member(long_lived_service, project, role) for role in roles.values())


def news(user, key):
    return [each for each in user.items("/notifications") if each["task"] == key]


def occasions(user, key):
    return [each["occasion"] for each in reversed(news(user, key))]


def test_approval_review_hold_and_failure_reach_those_who_can_act(shared_service, people):
    project, owner, peer, maintainer, viewer = people
    agent = shared_service.agent(project, "true", require_approval=True)
    failing = owner.task(project, shared_service.agent(project, "false"))["key"]
    private, shared = (owner.task(project, agent, sharing=each)["key"] for each in ("private", "shared"))
    for key in (private, shared):
        owner.wait_for(key, state="awaiting_approval")
    owner.post(f"/tasks/{private}/approve")
    peer.post(f"/tasks/{shared}/reject")
    owner.wait_for(private, state="completed")
    owner.wait_for(failing, state="failed")

    assert occasions(owner, private) == ["approval", "review"]
    assert occasions(maintainer, private) == occasions(peer, shared) == ["approval"]
    assert occasions(peer, private) == occasions(on_board(viewer), shared) == []
    assert news(owner, shared)[0]["headline"] == f"{shared} is held: its run was rejected"
    assert occasions(owner, failing) == ["failure"]

    share(owner, shared, "view_only")
    assert occasions(on_board(peer), shared) == []

    owner.post(f"/tasks/{private}/read")
    assert private not in owner.call("GET", "/notifications/unread")["tasks"]
    assert owner.post("/notifications/read", ids=[news(maintainer, private)[0]["id"]])["count"] == 3
    assert not news(maintainer, private)[0]["read"]
    assert owner.post("/notifications/read")["count"] == 0


def test_a_snooze_keeps_news_back_and_its_return_is_news(shared_service, people):
    project, owner, *_ = people
    key = owner.task(project, shared_service.agent(project, "true"), start=False)["key"]
    later = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    owner.post(f"/tasks/{key}/snooze", until=later)
    owner.post(f"/tasks/{key}/start")
    owner.wait_for(key, state="completed")
    scheduled = owner.post(f"/tasks/{key}/follow-ups", text="Later", send_at=later)
    owner.post(f"/tasks/{key}/snooze", until_done=True)
    owner.call("DELETE", f"/tasks/{key}/follow-ups/{scheduled['id']}")

    assert eventually(lambda: occasions(owner, key)) == ["returned"]


def test_comments_mention_those_who_can_see_and_are_their_authors_to_change(shared_service, people):
    project, owner, peer, maintainer, viewer = people
    key = owner.task(project)["key"]
    path = f"/tasks/{key}/comments"
    mentionable = {each["name"] for each in owner.items(f"/tasks/{key}/mentionable")}
    assert mentionable & {user.name for user in people[1:]} == {owner.name, maintainer.name}

    comment = owner.post(path, text=f"@{peer.name} @{maintainer.name} @{owner.name} look")
    assert comment["data"]["mentions"] == [maintainer.name, owner.name]
    share(owner, key, "shared")
    assert [occasions(each, key) for each in (owner, peer, maintainer)] == [[], [], ["mention"]]

    own = f"{path}/{comment['seq']}"
    owner.call("PATCH", own, json={"text": f"@{peer.name} @{maintainer.name} again"})
    assert [[each["excerpt"][-5:] for each in news(user, key)] for user in (peer, maintainer)] == [["again"]] * 2
    assert shared_service.http.patch(own, json={"text": "x"}).status_code == peer.http.delete(own).status_code == 403
    board = on_board(viewer)
    assert board.http.delete(f"{path}/{board.post(path, text='Mine')['seq']}").status_code == 403

    owner.call("DELETE", own)
    assert news(peer, key) == []
    assert "again" not in str(owner.events(key))
    assert [each["passage"]["text"] for each in board.call("GET", f"/tasks/{key}/viewer-page")["comments"]] == ["Mine"]
    assert owner.http.patch(own, json={"text": "x"}).status_code == owner.http.delete(f"{path}/1").status_code == 404

    peer.call("PUT", "/me/notifications", json={"in_app": ["review"]})
    owner.post(path, text=f"@{peer.name}")
    peer.call("PUT", "/me/notifications", json={"in_app": ["approval", "mention"]})
    assert news(peer, key) == []


def test_with_nobody_subscribed_a_move_costs_one_insert(shared_service, people):
    project, owner, *_ = people
    key, statements = owner.task(project)["key"], []

    def finish(tx):
        task = tasks.get(tx, key)
        tx.get(Project, task.project_id)
        event.listen(tx.connection(), "before_cursor_execute", lambda *call: statements.append(call[2]))
        running = Status(Column.IN_PROGRESS, State.RUNNING)
        announcements.of_move(tx, task, Status(), running)
        announcements.of_move(tx, task, running, Status(Column.IN_REVIEW, State.COMPLETED))

    async def run():
        with shared_service.open_database() as database:
            await database.write(finish)

    asyncio.run(run())
    assert [each.split()[:3] for each in statements if "pg_notify" not in each] == [["INSERT", "INTO", "notification"]]


def test_by_default_a_member_reaches_no_server_of_their_choosing(shared_service, people, receiver):
    owner = people[1]
    for address, status in ((f"json://{receiver.host}/refused", 403), ("email", 409), ("nonsense", 422)):
        answer = owner.http.post("/me/channels", json={"address": address})
        assert answer.status_code == status
        assert address == "email" or address not in answer.text


def test_a_viewer_gets_the_redacted_name_and_a_link_and_only_while_they_may(sender, receiver, mailbox):
    project = sender.project()
    viewer, maintainer = (new_member(sender, project, role) for role in ("viewer", "maintainer"))
    sender.call("PUT", f"/projects/{project['id']}/secrets/TOKEN", json={"value": SECRET})
    key = sender.task(project, title=f"Rotate {SECRET}")["key"]
    share(sender, key, "view_only")
    channel = viewer.post("/me/channels", address=f"json://{receiver.host}/viewer-s3cret")
    maintainer.post("/me/channels", address="email")
    unwanted = maintainer.post("/me/channels", address=f"json://{receiver.host}/unwanted", occasions=["hold"])
    maintainer.call("PUT", "/me/notifications", json={"in_app": []})

    sender.post(f"/tasks/{key}/comments", text=f"@{viewer.name} @{maintainer.name} plover")

    link = f"{sender.url}/tasks/{key}"
    [sent] = receiver.wait_for("/viewer-s3cret")
    assert sent.json()["title"].endswith(f"mentioned you in {key}")
    assert sent.json()["message"].split() == ["Rotate", "[redacted]", link]
    [(recipients, mail)] = eventually(lambda: mailbox)
    assert recipients == [maintainer.email]
    text = mail.get_body(("plain",)).get_content()
    assert "plover" in text and link in text and SECRET not in text
    assert news(maintainer, key) == maintainer.items(f"/me/channels/{unwanted['id']}/deliveries") == []
    assert news(viewer, key) == [], "to a token, the task is private"
    assert maintainer.http.post(f"/me/channels/{channel['id']}/test").status_code == 404

    # A message that is waiting for its next attempt when access ends.
    receiver.answers["/viewer-s3cret"] = 500
    sender.post(f"/tasks/{key}/comments", text=f"@{viewer.name} plover")

    def latest():
        return viewer.items(f"/me/channels/{channel['id']}/deliveries")[0]

    eventually(lambda: len(latest()["attempts"]) == 2)
    share(sender, key, "private")
    workflow = Workflow(sender, latest()["id"], "deliver")

    async def make_due():
        with sender.open_database() as database:
            await database.write(lambda tx: delivery_queue.queue(tx, tx.get(Delivery, latest()["id"])))

    asyncio.run(make_due())
    workflow.call("signal", "changed")
    eventually(lambda: latest()["state"] == "dropped")
    assert len(receiver.at("/viewer-s3cret")) == 3

    history = b"".join(each.SerializeToString() for each in workflow.call("fetch_history").events)
    told = f"{history} {sender.log()} {viewer.items('/me/channels')} {sender.items('/audit-log')}"
    assert not [word for word in ("s3cret", "plover", "Rotate", SECRET) if word in told]


def test_a_viewer_s_notification_has_no_text_in_the_app(shared_service, people):
    project, owner, _, _, viewer = people
    key = owner.task(project, title=f"Rotate {SECRET}")["key"]
    share(owner, key, "view_only")
    shared_service.call("PUT", f"/projects/{project['id']}/secrets/TOKEN", json={"value": SECRET})
    owner.post(f"/tasks/{key}/comments", text=f"@{viewer.name} plover")
    board = on_board(viewer)

    assert [(each["title"], each["excerpt"]) for each in news(board, key)] == [("Rotate [redacted]", None)]
    share(owner, key, "private")
    assert news(board, key) == board.call("GET", "/notifications/unread")["tasks"] == []


def test_an_administrator_s_address_is_dropped_once_they_are_a_member(sender, receiver):
    project = sender.project()
    user = new_member(sender, project, "viewer")
    sender.call("PATCH", f"/users/{user.id}", json={"administrator": True})
    path = f"/me/channels/{user.post('/me/channels', address=f'form://{receiver.host}/demoted')['id']}"
    sender.call("PATCH", f"/users/{user.id}", json={"administrator": False})

    user.post(f"{path}/test")

    eventually(lambda: user.items(f"{path}/deliveries")[0]["state"] == "dropped")
    assert receiver.at("/demoted") == []


def test_the_commands(sender, receiver):
    def run(*arguments, **options):
        done = sender.cli(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("notifications", "add", "--name", "phone", "--on", "mention", input=f"\ufeffjson://{receiver.host}/cli\r\n")
    assert run("notifications", "test", "phone") == "Delivered.\n"
    project = sender.project()
    key, name = sender.task(project)["key"], sender.call("GET", "/me")["name"]
    new_member(sender, project, "maintainer").post(f"/tasks/{key}/comments", text=f"@{name} hello")
    assert f"mentioned you in {key}" in run("notifications", "list")
    seq = sender.post(f"/tasks/{key}/comments", text="Tpyo")["seq"]
    run("comment", key, "--edit", str(seq), "Typo")
    assert sender.events(key, "comment")[-1]["text"] == "Typo"
