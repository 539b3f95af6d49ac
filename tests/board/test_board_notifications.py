"""Mentions, the bell, channels and webhooks, in a browser."""

from contextlib import closing

from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.browser import assert_accessible
from tests.support.members import new_member, share
from tests.support.receivers import HttpReceiver


def test_a_viewer_and_an_owner_mention_each_other(shared_service, page, open_board):
    service, project = shared_service, shared_service.project()
    viewer, me = new_member(service, project, "viewer"), service.call("GET", "/me")["name"]
    key = service.task(project, title="Round the prices")["key"]
    share(service, key, "view_only")
    service.post("/notifications/read")
    theirs = open_board(user=viewer)
    theirs.goto("/board")

    page.goto(f"/tasks/{key}")
    page.get_by_role("button", name="Send as").click()
    page.get_by_role("menuitem", name="Comment").click()
    reply = page.get_by_role("textbox", name="Reply")
    reply.fill(f"Plover, @{viewer.name[:-2]}")
    expect(page.get_by_role("option", name=viewer.name)).to_contain_text("View only")
    reply.press("Enter")
    expect(reply).to_have_value(f"Plover, @{viewer.name} ")
    reply.press("Control+Enter")
    expect(page.locator("mark")).to_have_text(f"@{viewer.name}")

    theirs.get_by_role("button", name="Notifications, 1 unread").click()
    news = theirs.get_by_role("link", name=f"{me} mentioned you in {key}")
    expect(news).to_contain_text("Round the prices")
    expect(news).not_to_contain_text("Plover")
    assert_accessible(theirs)
    news.click()
    theirs.get_by_role("textbox", name="Comment").fill(f"Seen, @{me[:-1]}")
    theirs.get_by_role("option", name=me).first.click()
    theirs.get_by_role("button", name="Post comment").click()
    expect(page.get_by_text("Seen,")).to_be_visible()
    expect(theirs.locator("[aria-label=Notifications]")).to_be_attached()

    page.get_by_role("button", name="Actions for your comment").click()
    page.get_by_role("menuitem", name="Edit").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Lapwing")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("[data-type=comment]").first).to_contain_text("Lapwing")

    with closing(HttpReceiver()) as receiver:
        page.goto("/settings/notifications")
        page.get_by_role("button", name="New channel").click()
        page.get_by_label("Address").fill(f"json://{receiver.host}/me")
        page.get_by_role("button", name="Add channel").click()
        page.get_by_role("checkbox", name="Review: JSON").click()
        page.get_by_role("button", name="Actions for JSON").click()
        page.get_by_role("menuitem", name="Send a test").click()
        expect(page.get_by_text("Delivered")).to_be_visible()
        [channel] = service.items("/me/channels")
        service.call("DELETE", f"/me/channels/{channel['id']}")
        assert "review" not in channel["occasions"]

        page.goto("/settings/webhooks/new")
        page.get_by_role("textbox", name="Name").fill("CI")
        page.get_by_role("textbox", name="Address").fill(f"http://{receiver.host}/ci")
        page.get_by_role("button", name="Create webhook").click()
        secret = page.get_by_role("textbox", name="Signing secret").input_value()
        page.get_by_role("button", name="Done").click()
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_role("row", name="webhook.ping")).to_contain_text("Delivered")
        service.call("DELETE", f"/webhooks/{service.items('/webhooks')[0]['id']}")
        # It also hears of whatever earlier tests' tasks still do.
        [ping] = (each for each in receiver.at("/ci") if not each.json()["type"].startswith("task."))
        assert Webhook(secret).verify(ping.body, ping.headers)["type"] == "webhook.ping"
