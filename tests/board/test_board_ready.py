from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.repositories import commit, make_repository
from tests.support.stage import release, run_command, until


def test_a_project_gets_ready_on_the_board(shared_service, page, tmp_path):
    files = {"stoker.toml": '\nsteup = "<b>make</b>"', "package.json": "{}", "package-lock.json": "{}"}
    repository = make_repository(tmp_path / "shop", files)
    project = shared_service.project(repository)

    page.goto(f"/settings/projects/{project['id']}/sandbox")
    expect(page.get_by_role("alert").filter(has_text="line 2")).to_contain_text("Did you mean setup?")
    expect(page.locator("[data-faulty]")).to_have_text('steup = "<b>make</b>"')
    assert_accessible(page)
    page.get_by_role("button", name="Propose anew").click()
    expect(page.get_by_role("dialog")).to_contain_text('setup = "npm ci')
    page.keyboard.press("Escape")
    commit(repository, {"stoker.toml": f"setup = '''cat config/local; {until('go')}'''"})
    page.get_by_role("button", name="Fetch and read again").click()
    expect(page.get_by_text("Its result is reused until any file changes.")).to_be_visible()

    page.goto(f"/settings/projects/{project['id']}/files")
    page.get_by_role("textbox", name="Path").fill("config/local")
    page.get_by_role("textbox", name="Content").fill("COLOUR=green\n")
    page.get_by_role("button", name="Add file").click()
    expect(page.get_by_role("cell", name="config/local", exact=True)).to_be_visible()

    key = run_command(shared_service, "true", project)
    page.goto(f"/tasks/{key}")
    expect(page.get_by_role("log", name="Latest output")).to_have_text("COLOUR=green")
    release(shared_service, key, "go")
    expect(page.get_by_role("log", name="Latest output")).to_be_hidden()
