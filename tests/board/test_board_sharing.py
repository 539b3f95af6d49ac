"""An administrator adds a member, the owner shares a task, and the member's open page follows."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.members import give_role, share
from tests.support.repositories import make_repository
from tests.support.users import new_user

SECRET = "made-up-s3cr3t-value"
WORK = 'echo LOG-LINE; echo "key = $KEY" > settings.py; echo "Rounded once." > "$STOKER_OUTPUT/summary.md"'


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_sharing_from_the_settings_to_the_viewers_page(shared_service, page, open_board, tmp_path):
    service, person = shared_service, new_user(shared_service)
    project = service.project(make_repository(tmp_path / "shop"))
    for name, value in (("KEY", SECRET), ("PIN", "1234")):
        service.call("PUT", f"/projects/{project['id']}/secrets/{name}", json={"value": value})
    key = service.task(project, service.agent(project, WORK), title=f"Rotate {SECRET}")["key"]

    page.goto(f"/settings/projects/{project['id']}/members")
    press(page, "New role")
    page.get_by_role("textbox", name="Name").fill("Run only")
    page.get_by_role("checkbox", name="tasks:execute", exact=True).check()
    press(page, "Save role")
    expect(page.get_by_role("row", name="run-only")).to_contain_text("View, execute")
    choose(page, "Person to add", person.name)
    choose(page, "Their role", "viewer")
    press(page, "Add member")
    expect(page.get_by_role("combobox", name=f"Role of {person.name}")).to_have_value("viewer")

    service.wait_for(key, state="completed")
    page.goto(f"/tasks/{key}")
    press(page, "More actions")
    page.get_by_role("menuitem", name="Sharing…").click()
    page.get_by_role("radio", name="Shared Teammates").click()
    expect(page.get_by_text("acts as its owner")).to_be_visible()
    page.get_by_role("radio", name="Shared (view only)").click()
    press(page, "Preview as viewer")
    preview = page.get_by_role("dialog", name="Preview as viewer")
    expect(preview).to_contain_text("key = [redacted]")
    expect(preview).to_contain_text("This task was given: PIN.")
    page.keyboard.press("Escape")
    assert service.get(key)["sharing"] == "private"
    press(page, "Save")
    expect(page.get_by_role("main").get_by_text("View only", exact=True)).to_be_visible()

    theirs = open_board(user=person)
    theirs.goto("/board")
    tile = theirs.get_by_role("article", name=f"{key} Rotate [redacted]")
    expect(tile).to_contain_text("View only")
    expect(tile.get_by_role("button")).to_have_accessible_name(f"Pin {key}")
    for name in ("New task", "Pause all"):
        expect(theirs.get_by_role("button", name=name)).to_have_count(0)
    tile.click()
    drawer = theirs.get_by_role("dialog", name=f"Task {key}")
    drawer.get_by_role("textbox", name="Comment").fill("Looks right.")
    press(drawer, "Post comment")
    expect(drawer.get_by_role("region", name="Comments").get_by_role("article")).to_contain_text("Looks right.")
    expect(drawer).to_contain_text("key = [redacted]")
    assert SECRET not in theirs.content() and "LOG-LINE" not in theirs.content()
    assert_accessible(theirs)

    share(service, key, "shared")
    give_role(service, project, person, "run-only")
    press(drawer, "More actions")
    expect(theirs.get_by_role("menuitem", name="Start")).to_be_visible()
    for name in ("Sharing", "Delete", "Fork", "Resubmit"):
        expect(theirs.get_by_role("menuitem", name=name)).to_have_count(0)

    share(service, key, "private")
    expect(drawer).to_contain_text("This task is no longer shared with you")
    expect(theirs.get_by_text("Rotate")).to_have_count(0)
