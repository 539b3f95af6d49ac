import asyncio
from contextlib import suppress

import pytest
from standardwebhooks import Webhook, WebhookVerificationError
from temporalio.service import RPCError

from store import tables, webhooks
from tests.support.repositories import repository_with_identity
from tests.support.temporal import Workflow
from tests.support.waiting import eventually


class Hook:
    def __init__(self, service, receiver, project, path, **fields):
        self.service = service
        url = f"http://{receiver.host}{path}"
        self.made = service.post("/webhooks", name=path[1:5], url=url, project_ids=[project["id"]], **fields)
        self.path = f"/webhooks/{self.made['id']}"

    def deliveries(self):
        return self.service.items(f"{self.path}/deliveries")

    def wait_for(self, state, attempts):
        def found():
            latest = self.deliveries()[0]
            return latest if (latest["state"], len(latest["attempts"])) == (state, attempts) else None

        return eventually(found, describe=self.deliveries)


def test_a_task_s_events_arrive_signed_and_with_none_of_its_text(sender, receiver):
    project, other = sender.project(), sender.project()
    sender.task(project)
    hook = Hook(sender, receiver, project, "/all?token=s3cret")
    chosen = Hook(sender, receiver, project, "/done", events=["task.done"])
    sender.task(other)
    key = sender.task(project, sender.agent(project, "echo plover"), title="plover")["key"]
    sender.wait_for(key, state="completed")
    sender.post(f"/tasks/{key}/comments", text="plover")
    sender.call("PATCH", f"/tasks/{key}", json={"column": "done"})
    sender.call("DELETE", f"/tasks/{key}")

    received = receiver.wait_for("/all?token=s3cret", 6)
    bodies = [Webhook(hook.made["secret"]).verify(each.body, each.headers) for each in received]
    kinds = ["created", "started", "completed", "commented", "done", "deleted"]
    assert sorted(each["type"] for each in bodies) == sorted(f"task.{kind}" for kind in kinds)
    assert {each["data"]["url"] for each in bodies} == {f"{sender.url}/tasks/{key}"}
    assert {each.headers["webhook-id"] for each in received} == {each["id"] for each in hook.deliveries()}
    assert [each["payload"]["type"] for each in chosen.deliveries()] == ["task.done"]
    told = f"{bodies} {sender.items('/webhooks')} {sender.items('/audit-log')} {sender.log()}"
    assert not [word for word in ("plover", "s3cret", hook.made["secret"]) if word in told]


def test_a_landing_is_announced_once_it_has_succeeded(sender, receiver, tmp_path):
    project = sender.project(repository_with_identity(tmp_path / "shop", {"a.txt": "a\n"}))
    hook = Hook(sender, receiver, project, "/landed", events=["task.landed"])
    key = sender.task(project, sender.agent(project, "echo b > a.txt"))["key"]
    sender.wait_for(key, state="completed")
    assert hook.deliveries() == []

    sender.post(f"/tasks/{key}/land")

    (received,) = receiver.wait_for("/landed", 1)
    body = Webhook(hook.made["secret"]).verify(received.body, received.headers)
    assert (body["type"], body["data"]["task"]) == ("task.landed", key)
    assert sender.get(key)["landing"]["state"] == "landed"


def test_a_rotated_secret_overlaps_and_a_redelivery_keeps_its_id(sender, receiver):
    hook = Hook(sender, receiver, sender.project(), "/keys")
    assert sender.cli("webhook", "test", "keys").stdout == "Delivered.\n"
    secrets = [hook.made["secret"], sender.cli("webhook", "rotate", "keys").stdout.strip()]
    again = f"{hook.path}/deliveries/{hook.deliveries()[0]['id']}/redeliver"
    sender.post(again)
    hook.wait_for("delivered", 2)
    newest = sender.post(f"{hook.path}/secret", overlap_hours=0)["secret"]
    sender.post(again)

    first, second, third = receiver.wait_for("/keys", 3)
    assert (first.body, first.headers["webhook-id"]) == (third.body, third.headers["webhook-id"])
    assert Webhook(newest).verify(third.body, third.headers)["type"] == "webhook.ping"
    for secret in secrets:
        Webhook(secret).verify(second.body, second.headers)
        with pytest.raises(WebhookVerificationError):
            Webhook(secret).verify(third.body, third.headers)


def test_no_redirect_is_followed_and_gone_turns_it_off(sender, receiver):
    project = sender.project()
    receiver.answers["/gone"] = 307, {"Location": "/elsewhere"}
    hook = Hook(sender, receiver, project, "/gone")
    sender.task(project)
    delivery = hook.wait_for("pending", 2)
    receiver.answers["/gone"] = 410
    sender.post(f"{hook.path}/deliveries/{delivery['id']}/redeliver")

    assert [each["status"] for each in hook.wait_for("failed", 3)["attempts"]] == [307, 307, 410]
    assert sender.call("GET", hook.path)["disabled_reason"] == "It answered 410 Gone."
    sender.task(project)
    assert len(hook.deliveries()) == 1
    assert receiver.at("/elsewhere") == []

    sender.call("PATCH", hook.path, json={"enabled": True, "url": f"http://{receiver.host}/back"})
    sender.task(project)
    receiver.wait_for("/back")


def test_a_receiver_that_asks_for_time_gets_nothing_meanwhile(sender, receiver):
    project = sender.project()
    receiver.answers["/busy"] = 429, {"Retry-After": "600"}
    hook = Hook(sender, receiver, project, "/busy")
    sender.task(project)
    hook.wait_for("pending", 1)

    sender.task(project)

    workflow = Workflow(sender, hook.deliveries()[0]["id"], "deliver")

    def timers():
        with suppress(RPCError):
            history = workflow.call("fetch_history").events
            return [each for each in history if each.HasField("timer_started_event_attributes")]

    assert eventually(timers)[0].timer_started_event_attributes.start_to_fire_timeout.seconds > 500
    assert len(receiver.at("/busy")) == 1


def test_retries_outlast_a_crash_and_end_in_turning_it_off(start_service, receiver):
    service = start_service(delivery_retry_seconds="[3600]")
    project = service.project()
    receiver.answers["/down-s3cret"] = 503
    down = Hook(service, receiver, project, "/down-s3cret")
    service.task(project)
    first = down.wait_for("pending", 1)

    late = Hook(service, receiver, project, "/late")
    service.kill(temporal=True)

    async def commit_and_tell_nobody():
        with service.open_database() as database:
            await database.write(
                lambda tx: webhooks.redeliver(tx, tx.get(tables.Webhook, down.made["id"]), first["id"])
            )
            await database.write(lambda tx: webhooks.ping(tx, tx.get(tables.Webhook, late.made["id"])))

    asyncio.run(commit_and_tell_nobody())
    service.configure(delivery_retry_seconds="[0.05]")
    service.start()

    late.wait_for("delivered", 1)
    eventually(lambda: not service.call("GET", down.path)["enabled"])
    assert down.deliveries()[0]["state"] == "failed"
    assert {each.headers["webhook-id"] for each in receiver.at("/down-s3cret")} == {first["id"]}
    workflow = Workflow(service, first["id"], "deliver")
    history = b"".join(each.SerializeToString() for each in workflow.call("fetch_history").events)
    assert not [word for word in ("s3cret", "whsec_", "task.created") if word in f"{history} {service.log()}"]
