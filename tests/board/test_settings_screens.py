"""One pass through Settings that changes something in each section."""

import re
from secrets import token_hex

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible
from tests.support.repositories import make_repository
from tests.support.users import new_user
from tests.support.waiting import eventually

SECRET = "made-up-first-line\nmade-up-second-line"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    link = page.get_by_role("main").get_by_role("link", name=name, exact=True).first
    link.click()
    # Until the next page is drawn, a label would find the fields of the last.
    expect(link.and_(page.locator(":not([aria-current])"))).to_have_count(0)


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def save(page, button="Save"):
    press(page, button)
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()


def expect_fault(field, text):
    expect(field).to_have_accessible_description(re.compile(text))
    expect(field).to_have_attribute("aria-invalid", "true")


def stored(page):
    return page.evaluate("JSON.stringify([sessionStorage, localStorage])")


@pytest.fixture
def project(shared_service):
    return shared_service.project()


def test_every_part_of_a_project(shared_service, page, project, tmp_path):
    path, field = f"/projects/{project['id']}", page.get_by_label
    page.goto(f"/settings{path}/repositories")
    press(page, "Add repository")
    field("URL or path").fill(str(make_repository(tmp_path / "shop")))
    save(page)

    follow(page, "Sandbox")
    field("Set-up command").fill("make")
    press(page, "Add variable")
    field("Name", exact=True).fill("HOME")
    field("Value").fill("1")
    press(page, "Save")
    expect_fault(field("Name", exact=True), "Stoker sets HOME")
    assert_accessible(page)
    field("Name", exact=True).fill("CI")
    save(page)

    follow(page, "Secrets")
    field("Name").fill("DEPLOY_KEY")
    field("Value").fill(SECRET)
    assert "made-up" not in stored(page)
    press(page, "Add secret")
    expect(page.get_by_role("cell", name="DEPLOY_KEY", exact=True)).to_be_visible()
    expect(field("Value")).to_be_empty()

    follow(page, "Workflow")
    page.get_by_role("switch", name="Autopilot").click()
    choose(page, "Landing", "Push a branch")
    field("Hours of work").fill("")
    field("Hours of work").press_sequentially("1.50")
    save(page)

    follow(page, "Checks")
    press(page, "Add check")
    field("Name").fill("tests")
    field("Command", exact=True).fill("make test")
    save(page)

    follow(page, "MCP servers")
    press(page, "Add server")
    field("Name").fill("docs")
    field("URL").fill("http://127.0.0.1:9/mcp")
    choose(page, "Token's secret", "DEPLOY_KEY")
    save(page)

    now = shared_service.call("GET", path)
    assert [each["name"] for each in now["repositories"]] == ["shop"]
    assert (now["setup_command"], now["variables"]) == ("make", {"CI": "1"})
    assert (now["checks"][0]["command"], now["mcp_servers"][0]["token_secret"]) == ("make test", "DEPLOY_KEY")
    budget = project["settings"]["family_budget"] | {"seconds": 5400}
    assert now["settings"] == project["settings"] | {"autopilot": True, "landing": "branch", "family_budget": budget}

    follow(page, "General")
    press(page, "Archive")
    expect(page.get_by_text("This project is archived")).to_be_visible()
    press(page, "Delete")
    press(page, "Delete project")
    expect(page).to_have_url(re.compile(r"/settings/projects$"))
    assert shared_service.http.get(path).status_code == 404


def test_an_edit_outlasts_other_peoples_and_replaces_none_unasked(shared_service, page, project):
    path, image = f"/projects/{project['id']}", page.get_by_label("Image", exact=True)
    page.goto(f"/settings{path}/sandbox")
    image.fill("mine")
    shared_service.call("PATCH", path, json={"setup_command": "theirs"})
    expect(page.get_by_label("Set-up command")).to_have_value("theirs")
    save(page)

    image.fill("mine again")
    shared_service.call("PATCH", path, json={"image": "theirs"})
    page.reload()
    press(page, "Save")
    expect(page.get_by_text("Someone changed this while you were editing")).to_be_visible()
    assert shared_service.call("GET", path)["image"] == "theirs"
    save(page, "Save mine")

    now = shared_service.call("GET", path)
    assert (now["image"], now["setup_command"]) == ("mine again", "theirs")


def test_agents_accounts_budgets_and_schedules(shared_service, page, project, model):
    name, field, here = f"new-{token_hex(4)}", page.get_by_label, {"project_id": project["id"]}
    page.goto(f"/settings/agents?project={project['id']}")
    follow(page, "Use the reviewer template")
    field("Name").fill(name)
    choose(page, "Provider", "Codex")
    press(page, "Create agent")
    expect(page.get_by_text("Stoker cannot take single tools from codex")).to_be_visible()
    assert_accessible(page)
    choose(page, "Provider", "Demo")
    press(page, "Create agent")
    expect(page.get_by_role("link", name=name)).to_be_visible()

    follow(page, "Permissions")
    field(f"Shell: {name}").click()
    expect(page.get_by_text("A shell can read and write any file")).to_be_visible()
    expect(field(f"Shell: {name}")).not_to_be_checked()
    field(f"Write: {name}").click()
    eventually(lambda: shared_service.items("/agents", **here)[0]["permissions"]["write"])
    [agent] = shared_service.items("/agents", **here)
    assert (agent["role"], agent["require_approval"]) == ("Reviewer", True)
    assert agent["permissions"] == {"read": True, "write": True, "shell": False, "network": False}

    follow(page, "Accounts")
    follow(page, "New account")
    field("Name").fill(name)
    field("Base URL").fill(model.url)
    page.get_by_role("switch", name="Server account").click()
    choose(page, "Granted to", project["name"])
    key = page.get_by_role("textbox", name="API key")
    key.fill("made-up key")
    key.press("Control+Enter")
    expect_fault(key, "A key has no spaces")
    key.fill("made-up-key")
    assert "made-up" not in stored(page)
    key.press("Control+Enter")
    expect(page.get_by_role("row", name=name)).to_contain_text(project["name"])

    follow(page, "Budgets")
    follow(page, "New budget")
    field("Cost").fill("12.5")
    press(page, "Create budget")
    expect(page.get_by_role("row", name=project["name"])).to_contain_text("$0.00 of $12.50")

    follow(page, "Recurring tasks")
    follow(page, "New recurring task")
    field("Title").fill(name)
    field("Cron expression").fill("0 25 * * *")
    expect_fault(field("Cron expression"), "Bad hour")
    field("Cron expression").fill("30 6 1 1 *")
    expect(page.get_by_text("At 06:30 on January 1")).to_be_visible()
    press(page, "Create recurring task")
    follow(page, name)
    press(page, "Pause")
    expect(page.get_by_role("button", name="Resume", exact=True)).to_be_visible()
    press(page, "Run now")
    firings = page.get_by_role("region", name="Past firings")
    expect(firings).to_contain_text("Run by")
    [task] = shared_service.items("/tasks", **here)
    expect(firings.get_by_role("link")).to_have_text(task["key"])
    shared_service.call("DELETE", f"/tasks/{task['key']}", params={"force": True})
    assert_accessible(page)

    follow(page, "Doctor")
    expect(page.get_by_text("Agents run on the host, with no isolation.")).to_be_visible()


def test_a_member_on_a_phone_may_look_but_not_change(shared_service, open_board, project):
    member, agent = new_user(shared_service), shared_service.agent(project)
    shared_service.call("PUT", f"/projects/{project['id']}/members/{member.id}", json={"role": "developer"})
    page = open_board(user=member, color_scheme="dark", **PHONE)

    page.goto("/settings/doctor")
    expect(page.get_by_text("For administrators")).to_be_visible()
    page.get_by_label("Section").select_option("Permissions")
    expect(page.get_by_label(f"Shell: {agent['name']}")).to_be_disabled()
    page.get_by_label("Section").select_option("Projects")
    follow(page, project["name"])

    expect(page.get_by_label("Name")).to_be_disabled()
    expect(page.get_by_role("button", name="Delete")).to_have_count(0)
    assert_accessible(page)
