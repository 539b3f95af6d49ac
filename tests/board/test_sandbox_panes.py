"""Files, the terminal and the app server, on the task page."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.inside import project_with_app
from tests.support.stage import run_command

AGENT = """mkdir docs; echo '<script>alert(1)</script>' > docs/page.html; echo "See $PWD/docs/page.html."
echo 'The price is in `./app.pl:9`.' > "$STOKER_OUTPUT/summary.md" """


def test_a_person_reads_a_file_types_in_the_terminal_and_previews_the_app(shared_service, open_board, tmp_path):
    service = shared_service
    key = run_command(service, AGENT, project_with_app(service, tmp_path))
    service.wait_for(key, state="completed")
    preview_origin = f"http://{key.lower()}-{service.installation}.localhost:{service.port}"
    page = open_board(service, also=[preview_origin])

    page.goto(f"/tasks/{key}")
    page.get_by_role("link", name="docs/page.html").first.click()
    content = page.get_by_role("region", name="The file")
    expect(content).to_contain_text("<script>alert(1)</script>")
    page.go_back()
    page.get_by_role("link", name="app.pl:9").first.click()
    expect(content).to_contain_text("use strict;")
    expect(content.locator("mark")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("tab", name="Terminal").click()
    expect(page.get_by_text("Connected")).to_be_visible()
    page.keyboard.insert_text(r"kept=$((6*7)); printf '\033[38;2;250;200;10mgol%s\033[0m\n' d; touch typed")
    page.keyboard.press("Enter")
    expect(page.get_by_text("gold", exact=True).last).to_have_css("color", "rgb(250, 200, 10)")
    page.get_by_role("tab", name="Files").click()
    expect(content).to_be_visible()
    page.get_by_role("tab", name="Terminal").click()
    expect(page.get_by_role("textbox", name="Terminal input")).to_be_focused()
    page.keyboard.type("echo still $kept; exit\n")
    expect(page.get_by_text("still 42")).to_be_visible()
    expect(page.get_by_text("The shell has ended.")).to_be_visible()
    expect(page.get_by_role("tab", name="Changes 2")).to_be_visible()

    page.get_by_role("tab", name="App").click()
    page.get_by_role("tabpanel").get_by_role("button", name="Start").click()
    expect(page.get_by_role("region", name="The app server's log")).to_contain_text("listening with")
    with page.context.expect_page() as opened:
        page.get_by_role("button", name="Open preview").click()
    preview = opened.value
    expect(preview.locator("body")).to_contain_text("GET / HTTP/1.1")
    assert preview.url == f"{preview_origin}/" and "stoker_" not in preview.inner_text("body")
    echo = """new Promise((resolve) => Object.assign(new WebSocket(`ws://${location.host}/live`),
        { onopen() { this.send("reload") }, onmessage: ({ data }) => resolve(data) }))"""
    assert preview.evaluate(echo) == "reload"
    assert_accessible(page)
    page.get_by_role("tabpanel").get_by_role("button", name="Stop").click()
    expect(page.get_by_role("tabpanel").get_by_text("Stopped")).to_be_visible()
