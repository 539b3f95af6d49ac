"""What people do on a task's page."""

import re

import pytest
from playwright.sync_api import expect

from tests.steering.steering import Puppet
from tests.support.browser import assert_accessible
from tests.support.repositories import git, repository_with_identity
from tests.support.stage import release, run_command, until
from tests.support.waiting import eventually

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"


@pytest.fixture
def puppet(shared_service, tmp_path):
    puppet = Puppet(shared_service, tmp_path, require_approval=True)
    yield puppet
    puppet.release()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def reply(page):
    return page.get_by_role("textbox", name="Reply", exact=True)


def printed(page):
    return page.locator("[data-type=output]")


def test_a_run_is_approved_redirected_and_given_a_queue_and_a_schedule(shared_service, puppet, page):
    key = puppet.start()
    page.goto(f"/tasks/{key}")
    button(page.get_by_role("tabpanel"), "Approve").click()
    eventually(lambda: puppet.prompts() == ["first"])

    reply(page).fill("another way")
    button(page, "Redirect").click()
    eventually(lambda: puppet.prompts()[1:] and "another way" in puppet.prompts()[1])

    for text in ("one", "two", "three"):
        expect(reply(page)).to_have_value("")
        reply(page).fill(text)
        reply(page).press("Control+Enter")
    queued = page.get_by_role("region", name="Queued follow-ups").get_by_role("listitem")
    expect(queued).to_have_count(3)
    button(queued.nth(2), "Move up").click()
    expect(queued.nth(1)).to_contain_text("three")
    button(queued.nth(2), "Remove").click()
    button(queued.first, "Edit").click()
    page.get_by_role("textbox", name="Follow-up", exact=True).fill("ONE")
    button(page, "Save").click()
    expect(queued).to_have_text([re.compile("^ONE"), re.compile("^three")])

    reply(page).fill("check tomorrow")
    button(page, "Schedule send").click()
    assert button(page, "Schedule").get_by_text("Schedule").evaluate("label => label.scrollWidth <= label.clientWidth")
    page.get_by_role("button", name="Tomorrow morning").click()
    scheduled = page.get_by_role("region", name="Scheduled")
    expect(scheduled).to_contain_text("check tomorrow")
    expect(scheduled).to_contain_text("9:00")
    assert_accessible(page)
    button(scheduled, "Send now").click()
    expect(queued).to_have_count(3)

    puppet.release()
    shared_service.wait_for(key, state="completed")
    assert [prompt.split()[-1] for prompt in puppet.prompts()[2:]] == ["ONE", "three", "tomorrow"]


def test_a_line_is_commented_on_and_the_work_landed(shared_service, page, tmp_path):
    repository = repository_with_identity(tmp_path / "shop", {"a.txt": "old\n"})
    command = 'if grep -q "Say better"; then echo better; else echo new; fi > a.txt; echo "Mend a" > "$STOKER_OUTPUT/commit-message.txt"; echo "See $STOKER_OUTPUT/commit-message.txt."'  # noqa: E501
    key = run_command(shared_service, command, shared_service.project(repository))
    shared_service.wait_for(key, state="completed")
    page.goto(f"/board?task={key}")

    printed(page).get_by_role("link").click()
    expect(page.get_by_role("dialog", name="Commit message")).to_contain_text("Mend a")
    page.go_back()
    expect(page.get_by_role("dialog", name="Commit message")).to_be_hidden()
    page.get_by_role("tab", name="Changes").click()
    assert reply(page).count() == 0, "The pane that was left can still be typed in"
    button(page, "Comment on line 1 of a.txt").click()
    page.keyboard.type("Say better")
    page.reload()
    expect(page.get_by_role("textbox", name="Your comment on line 1")).to_have_value("Say better")
    assert_accessible(page)
    button(page, "Send 1 comment").click()
    expect(page.locator("[data-type=prompt]").last).to_contain_text("Say better")
    shared_service.wait_for(key, state="completed", turns=2)

    page.go_back()
    expect(page.locator(".diff-code-insert")).to_have_text("better")
    button(page, "Land").click()
    button(page.get_by_role("dialog", name="Land the work"), "Land").click()
    expect(page.get_by_text("Landed", exact=True)).to_be_visible()
    (destination,) = shared_service.get(key)["landing"]["destinations"]
    assert git(repository, "show", f"{destination['commit']}:a.txt") == "better"
    assert git(repository, "log", "-1", "--format=%s", destination["commit"]) == "Mend a"


def test_text_stays_text_edits_are_saved_and_the_layout_is_remembered(shared_service, page):
    service, project = shared_service, shared_service.project()
    description = f"{HOSTILE}\n\n[link](javascript:alert(3)) ![picture](http://elsewhere.invalid/a.png)"
    key = service.task(project, service.agent(project, "cat"), title=HOSTILE, description=description)["key"]
    service.wait_for(key, state="completed")
    service.post(f"/tasks/{key}/unread")
    page.goto(f"/tasks/{key}")

    expect(page.get_by_role("heading", level=2)).to_have_text(HOSTILE)
    expect(printed(page).first).to_have_text(HOSTILE)
    expect(page.get_by_role("region", name="Description")).to_contain_text(HOSTILE)
    expect(page.locator("main :is(img, script, [href^=javascript])")).to_have_count(0)
    eventually(lambda: not service.call("GET", f"/tasks/{key}/mark")["unread"])

    page.keyboard.press("e")
    page.get_by_role("textbox", name="Title").fill("Calm")
    page.keyboard.press("Enter")
    button(page, "Add criteria").click()
    page.get_by_role("textbox", name="Acceptance criteria").fill("Fast\n\nRight")
    page.keyboard.press("Control+Enter")
    service.wait_for(key, title="Calm", acceptance_criteria=["Fast", "Right"])

    sections = page.locator("[data-rfd-droppable-id=sections] > section")
    button(page, "Hide Attachments").click()
    button(page, "Description").click()
    button(page, "Move Details").press("Space")
    expect(page.locator("[data-dragging]")).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_text(re.compile("to position 2"))).to_be_attached()
    page.keyboard.press("Space")
    expect(sections.nth(1)).to_have_attribute("aria-label", "Details")
    page.reload()
    expect(sections.nth(1)).to_have_attribute("aria-label", "Details")
    expect(button(page, "Description")).to_have_attribute("aria-expanded", "false")
    expect(page.get_by_role("region", name="Attachments")).to_have_count(0)

    button(page, "Enlarge Description").click()
    expect(page.get_by_role("dialog")).to_contain_text(HOSTILE)
    page.go_back()
    page.get_by_role("button", name="Layout").click()
    page.get_by_role("menuitem", name="Reset layout").click()
    expect(sections.first).to_have_attribute("aria-label", "Details")
    expect(page.get_by_role("region", name="Attachments")).to_be_visible()

    page.set_viewport_size({"width": 1366, "height": 500})
    button(page, "More actions").click()
    expect(page.get_by_role("menu", name="More actions")).to_be_in_viewport(ratio=1)
    page.get_by_role("menuitem").last.click()
    expect(page.get_by_role("dialog")).to_contain_text(f"Delete {key}?")


def test_a_flood_of_output_is_followed_and_can_be_read_back_without_a_gap(shared_service, page):
    key = run_command(shared_service, f"echo 0; {until('go')}; seq 5000")
    page.goto(f"/tasks/{key}")
    expect(printed(page)).to_have_text(["0"])
    release(shared_service, key, "go")
    expect(printed(page).last).to_have_text("5000")
    expect(printed(page).last).to_be_in_viewport()

    conversation = page.get_by_role("region", name=f"Conversation of {key}")

    def scrolled_far_back():
        conversation.evaluate("list => list.scrollBy(0, -3000)")
        numbers = [*map(int, printed(page).all_text_contents())]
        assert numbers == [*range(numbers[0], numbers[-1] + 1)]
        return numbers[0] < 4400

    eventually(scrolled_far_back)
    conversation.press("Home")
    expect(printed(page).first).to_have_text("0")
    button(page, "Jump to latest").click()
    expect(printed(page).last).to_have_text("5000")


def test_a_killed_service_is_told_of_and_the_page_catches_up_with_its_draft(service, open_board):
    key = run_command(service, f"seq 5; {until('more')}; seq 6 10; {until('last')}; seq 11 15")
    page = open_board(service)
    page.goto(f"/board?task={key}")
    expect(printed(page)).to_have_count(5)
    reply(page).fill("half a thought")

    service.kill()
    release(service, key, "more")
    button(page, "Queue").click()
    expect(page.get_by_text("Stoker did not answer")).to_be_visible()
    expect(page.get_by_text(re.compile("not answering"))).to_be_visible()
    service.start()
    expect(printed(page)).to_have_count(10)
    release(service, key, "last")

    expect(printed(page)).to_have_text([str(number) for number in range(1, 16)])
    expect(page.get_by_text(re.compile("not answering"))).to_be_hidden()
    page.reload()
    expect(reply(page)).to_have_value("half a thought")
