"""From an empty Stoker to a running task."""

import re

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.model_steps import Text
from tests.support.repositories import make_repository
from tests.support.users import new_user

KEY = "sk-ant-made-up-for-the-first-run"


def test_the_demo_takes_one_step_and_a_task_of_ones_own_three(start_service, open_board, model, tmp_path):
    # No engine answers.
    service = start_service(sandbox="docker")
    page = open_board(service)
    member = open_board(service, user=new_user(service))
    member.goto("/")
    expect(member.get_by_text("You are in no project yet")).to_be_visible()
    member.close()

    page.goto("/")
    expect(page.get_by_text("There is no sandbox")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Run the demo").click()
    expect(page).to_have_url(re.compile(r"task=TA-1"))
    service.wait_for("TA-1", state="running")
    service.call("DELETE", "/tasks/TA-1", params={"force": True})

    page.goto("/")
    page.get_by_label("Name").fill("shop")
    page.get_by_label("Repository").fill(str(tmp_path / "shop"))
    service.kill()
    page.get_by_role("button", name="Create project").click()
    expect(page.get_by_text("Stoker did not answer")).to_be_visible()
    service.sandbox = "host"
    service.start()
    page.get_by_role("button", name="Create project").click()
    expect(page.get_by_label("Repository")).to_have_attribute("aria-invalid", "true")
    make_repository(tmp_path / "shop")
    page.get_by_role("button", name="Create project").click()

    page.get_by_role("combobox", name="Provider").click()
    page.get_by_role("option", name="Anthropic API").click()
    page.get_by_label("Base URL").fill(model.url)
    page.get_by_role("textbox", name="API key").fill(KEY)
    assert KEY not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    page.get_by_role("button", name="Create agent").click()

    model.script(Text("Tidied."))
    page.get_by_label("What should").fill("Tidy the README\nKeep it short.")
    expect(page.get_by_text("Agents run on the host, with no isolation.")).to_be_visible()
    page.get_by_label("What should").press("Control+Enter")

    expect(page).to_have_url(re.compile(r"task=TA-2"))
    assert service.wait_for("TA-2", state="completed")["title"] == "Tidy the README"
    assert any(value.endswith(KEY) for value in model.requests[0].headers.values())
    assert page.evaluate("Object.entries(sessionStorage).filter(([k, v]) => /settings:/.test(k) && v != '{}')") == []
