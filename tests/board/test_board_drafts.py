"""Half-written text, while things change around it."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_a_comment_stays_one_and_an_untouched_form_follows_its_task(shared_service, page):
    key = shared_service.task(shared_service.project(), title="Before")["key"]
    page.goto(f"/board?task={key}#reply=now")
    expect(page.get_by_role("textbox", name="Reply")).to_be_focused()
    button(page, "Send as: Follow-up").click()
    page.get_by_role("menuitem", name="Comment").click()

    button(page, "More actions").click()
    page.get_by_role("menuitem", name="Resubmit").click()
    dialog = page.get_by_role("dialog", name="Resubmit the task")
    expect(dialog.get_by_label("Title")).to_have_value("Before")
    shared_service.call("PATCH", f"/tasks/{key}", json={"title": "After"})
    expect(dialog.get_by_label("Title")).to_have_value("After")
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()

    button(page, "More actions").click()
    page.get_by_role("menuitem", name="Delete").click()
    button(page, "Cancel").press("Escape")
    expect(button(page, "Cancel")).to_be_hidden()

    assert f"task={key}" in page.url
    expect(button(page, "Send as: Comment")).to_be_visible()


def test_an_instruction_and_an_objective_outlast_changes_from_elsewhere(shared_service, page):
    service, project = shared_service, shared_service.project()
    key = service.task(project, service.agent(project, "sleep 600"))["key"]
    page.goto(f"/team?project={project['id']}")
    page.get_by_placeholder(f"An instruction for {key}").fill("Keep the schema")
    service.post(f"/tasks/{key}/stop")
    expect(page.get_by_text(f"You began this for {key}.")).to_be_visible()
    expect(button(page, "Give task")).to_have_count(0)
    assert_accessible(page)
    button(page, "Use it as a new task").click()
    expect(button(page, "Give task")).to_be_enabled()

    objective = service.post(f"/projects/{project['id']}/objectives", title="Tidy")
    page.goto(f"/objectives?objective={objective['id']}")
    instructions = page.get_by_role("dialog").get_by_label("Instructions")
    instructions.fill("Mine")
    service.call("PATCH", f"/objectives/{objective['id']}", json={"description": "Theirs"})
    expect(page.get_by_text("Someone changed this while you were editing")).to_be_visible()
    expect(instructions).to_have_value("Mine")
    button(page, "Discard yours").click()
    expect(instructions).to_have_value("Theirs")
