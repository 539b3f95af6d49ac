import re

from playwright.sync_api import expect

from tests.reshaping.shaping import Workshop
from tests.support.browser import assert_accessible, hold_toasts
from tests.support.waiting import eventually


def open_dialog(page, item):
    page.get_by_role("button", name="More actions").click()
    page.get_by_role("menuitem", name=item).click()
    return page.get_by_role("dialog")


def test_a_task_is_rewound_forked_resubmitted_compared_judged_and_saved(page, shared_service, tmp_path):
    service, shop = shared_service, Workshop(shared_service, tmp_path)
    key, demo = shop.finished("echo first line > one", "echo > two"), shop.hire(None)
    hold_toasts(page)
    page.goto(f"/tasks/{key}")

    open_dialog(page, "Follow-up history").get_by_role("button", name="Rewind to initial").click()
    page.get_by_label("Reason").fill("Too far")
    page.get_by_label("Also rewind files to this point").check()
    page.get_by_role("button", name="Rewind", exact=True).click()
    expect(page.get_by_text("Rewound: no longer in the conversation")).to_be_visible()
    assert shop.changes(key) == ["one"]
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    eventually(lambda: shop.changes(key) == ["one", "two"])

    dialog = open_dialog(page, "Fork…")
    dialog.get_by_label("Agent and provider").select_option(demo["id"])
    dialog.get_by_label("Compact handoff").check()
    dialog.get_by_role("button", name="Fork").click()
    page.get_by_role("button", name="Compact handoff").click()
    expect(dialog).to_contain_text("Asked so far")
    page.go_back()
    page.get_by_role("link", name=key, exact=True).click()
    expect(page.get_by_text("Forked tasks")).to_be_visible()

    open_dialog(page, "Resubmit…").get_by_label("Instructions").fill("$ echo other line > one")
    dialog.get_by_role("button", name="Launch").click()
    tabs = page.get_by_role("navigation", name="Variants of").get_by_role("link")
    expect(tabs).to_have_count(2)
    group = f"/groups/{service.get(key)['group_id']}"
    variant = service.call("GET", group)["variants"][1]["key"]
    expect(page).to_have_url(re.compile(f"/tasks/{variant}$"))
    service.wait_for(variant, state="completed")

    # The address changes first, and the page of the variant then replaces the tabs.
    expect(tabs.last).to_have_attribute("aria-current", "page")
    first, second = tabs.first.bounding_box(), tabs.last.bounding_box()
    page.mouse.move(second["x"] + 30, second["y"] + 10)
    page.mouse.down()
    page.mouse.move(first["x"] + 10, first["y"] + 10, steps=12)
    expect(page.get_by_text("You have moved the item from position 2 to position 1")).to_be_attached()
    page.mouse.up()
    eventually(lambda: service.call("GET", group)["variants"][0]["key"] == variant)

    page.goto(group)
    expect(page.get_by_role("region", name=f"code/one in {key}")).to_contain_text("first line")
    expect(page.get_by_role("region", name=f"code/one in {variant}")).to_contain_text("other line")
    service.call("PATCH", f"/agents/{demo['id']}", json={"require_approval": True})
    page.get_by_role("button", name="Judge").click()
    dialog.get_by_role("combobox", name="Judge").select_option(demo["id"])
    dialog.get_by_role("button", name="Judge").click()
    dialog.get_by_role("button", name="Approve").click()
    expect(dialog.get_by_role("listitem").first).to_contain_text(variant)
    expect(page).to_have_url(re.compile(f"judgment={service.items(f'{group}/judgments')[0]['id']}"))
    service.call("PATCH", f"/agents/{demo['id']}", json={"require_approval": False})
    page.reload()
    dialog.get_by_role("button", name=f"Pick {variant}").click()
    expect(dialog.get_by_role("button", name=f"Winner: {variant}")).to_be_visible()
    assert_accessible(page)
    page.go_back()
    expect(dialog).to_be_hidden()

    open_dialog(page, "Save as objective…").get_by_label("Title").fill("Write one")
    dialog.get_by_role("button", name="Save objective").click()
    page.get_by_role("button", name="Open", exact=True).click()
    page.get_by_role("dialog", name="Objective", exact=True).get_by_label("Instructions").fill("$ echo > launched")
    dialog.get_by_role("button", name="Save objective").click()
    row = page.get_by_role("article", name="Write one")
    expect(row).to_contain_text("$ echo > launched")
    row.get_by_role("button", name="Launch", exact=True).click()
    expect(page).to_have_url(re.compile(r"task=TA-\d+"))
    launched = re.search(r"task=(TA-\d+)", page.url)[1]
    service.wait_for(launched, state="completed")
    assert shop.changes(launched) == ["launched"]
