"""The board screen: its columns, lists, pins and keyboard."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible, hold_toasts
from tests.support.waiting import eventually


@pytest.fixture
def project(shared_service):
    return shared_service.project()


def card(place, task):
    return place.get_by_role("article", name=re.compile(f"^{task['key']} "))


def lane(page, name):
    return page.get_by_role("region", name=name, exact=True)


def drag(page, source, target):
    source.hover(position={"x": 110, "y": 16})
    page.mouse.down()
    box = target.bounding_box()
    page.mouse.move(box["x"] + 120, box["y"] + 300, steps=8)
    expect(target.locator("[data-over]")).to_be_visible()
    page.mouse.up()


def test_dragging_starts_stops_and_reorders(shared_service, project, page):
    shared_service.agent(project, "echo '<img src=x onerror=alert(1)>'; sleep 600", name=f"Worker {project['id']}")
    first, second, third = (shared_service.task(project, title=title) for title in ("First", "Second", "Third"))
    page.goto(f"/board?project={project['id']}")

    drag(page, card(page, first), lane(page, "In progress"))
    running = card(lane(page, "In progress"), first)
    expect(running).to_contain_text("<img src=x onerror=alert(1)>")
    expect(running).to_contain_text(f"Worker {project['id']}")
    expect(running.get_by_role("progressbar")).to_be_visible()
    assert shared_service.get(first["key"])["state"] == "running"
    assert_accessible(page)

    drag(page, running, lane(page, "To do"))
    page.get_by_role("dialog").get_by_role("button", name="Stop").click()
    expect(card(lane(page, "To do"), first)).to_contain_text("Held: stopped")
    assert shared_service.agent_processes(first["key"]) == []

    expect(page.get_by_role("dialog")).to_have_count(0)
    card(page, third).press("Space")
    expect(card(page, third)).to_have_attribute("data-lifted", "true")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Space")
    order = [third["key"], second["key"], first["key"]]
    eventually(lambda: [each["key"] for each in shared_service.items("/tasks", project_id=project["id"])] == order)


def test_a_task_is_written_found_and_approved_from_the_keyboard(shared_service, project, page):
    shared_service.agent(project, "echo done", require_approval=True)
    blocked = shared_service.task(project, title="Later", depends_on=[shared_service.task(project)["key"]])
    page.goto(f"/board?project={project['id']}")
    expect(card(page, blocked)).to_contain_text(f"Blocked by {blocked['depends_on'][0]}")

    title = page.get_by_role("textbox", name="Title", exact=True)
    expect(page.get_by_role("button", name="New task")).to_be_visible()  # The key comes with the projects.
    page.keyboard.press("c")
    title.fill(f"Ship {project['id']}")
    page.reload()
    page.get_by_role("button", name="New task").click()
    expect(title).to_have_value(f"Ship {project['id']}")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(
        {"name": "plan.txt", "mimeType": "text/plain", "buffer": b"the plan"}
    )
    expect(page.get_by_role("button", name="Remove plan.txt")).to_be_visible()
    page.get_by_role("switch", name="Start now").check()
    assert_accessible(page)
    title.press("Control+Enter")
    expect(lane(page, "In progress").get_by_role("article")).to_contain_text("Needs approval")
    [task] = shared_service.items("/tasks", project_id=project["id"], state="awaiting_approval")
    assert [file["name"] for file in shared_service.items(f"/tasks/{task['key']}/attachments")] == ["plan.txt"]

    approval = page.get_by_role("group", name=f"Approval of {task['key']}")
    expect(approval).to_contain_text("read, write, shell, network")
    approval.get_by_role("button", name="Approve").click()
    expect(card(lane(page, "In review"), task)).to_be_visible()

    page.keyboard.press("/")
    page.keyboard.type("later")
    expect(page).to_have_url(re.compile("q=later"))
    expect(page.get_by_role("article")).to_have_count(1)
    page.go_back()
    expect(page.get_by_role("article")).to_have_count(3)
    expect(page.get_by_label("Search by title or key")).to_have_value("")

    page.keyboard.press("Control+k")
    page.get_by_label("Search tasks and commands").fill(f"ship {project['id']}")
    expect(page.get_by_role("dialog").get_by_role("button", name=task["key"])).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(f"task={task['key']}"))


def test_snoozes_and_bulk_changes_can_be_undone(shared_service, project, open_board):
    tasks = [shared_service.task(project) for _ in range(3)]
    shared_service.post("/groups", tasks=[each["key"] for each in tasks[:2]])
    page = open_board(color_scheme="dark")
    hold_toasts(page)
    page.goto(f"/board?project={project['id']}")

    card(page, tasks[0]).press("s")
    page.get_by_role("tab", name="Until done").click()
    expect(page.get_by_role("dialog")).to_contain_text("Nothing is under way")
    page.get_by_role("tab", name="Duration").click()
    assert_accessible(page)
    page.get_by_role("button", name="Next week").click()
    expect(card(page, tasks[0])).to_have_count(0)
    page.get_by_role("link", name="Snoozed").click()
    expect(page.get_by_role("article")).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("article")).to_have_count(0)
    eventually(lambda: shared_service.items("/tasks", project_id=project["id"], view="pinned") == [])

    page.get_by_role("link", name="List").click()
    card(page, tasks[2]).press("x")
    page.keyboard.press("j")
    page.keyboard.press("x")
    assert_accessible(page)
    page.get_by_role("toolbar").get_by_role("button", name="Pin", exact=True).click()
    page.get_by_role("link", name="Pinned").click()
    expect(page.get_by_role("article")).to_have_text([re.compile(each["key"]) for each in (tasks[2], tasks[1])])


def swipe(row, *xs):
    screen, y = row.page.context.new_cdp_session(row.page), row.bounding_box()["y"] + 40
    for index, x in enumerate(xs):
        kind = "touchMove" if index else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        row.evaluate("new Promise(requestAnimationFrame)")
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_tasks_and_objectives_are_swiped_on_a_phone(shared_service, project, open_board):
    tasks = [shared_service.task(project) for _ in range(2)]
    shared_service.post(f"/projects/{project['id']}/objectives", title="Upgrade")
    page = open_board(**PHONE)
    hold_toasts(page)
    page.goto(f"/board/list?project={project['id']}")
    toast, pins = page.get_by_role("alert"), page.get_by_role("button", name="Pin menu of")
    expect(page.get_by_role("article")).to_have_count(2)

    swipe(card(page, tasks[0]), 100, 160, 260, 110)
    swipe(card(page, tasks[0]), 100, 160, 260)
    expect(toast).to_have_text([f"Pinned {tasks[0]['key']}Undo"])
    swipe(card(page, tasks[1]), 100, 160, 260)
    expect(toast).to_have_text([f"Pinned {tasks[1]['key']}, after 1 other changeUndo"])
    expect(pins).to_have_count(2)
    toast.get_by_role("button", name="Undo").click()
    expect(pins).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

    page.goto(f"/objectives?project={project['id']}")
    objective = page.get_by_role("article", name="Upgrade")
    page.get_by_label("Search the objectives").fill("downgrade")
    expect(page.get_by_text("No objective fits")).to_be_visible()
    page.get_by_label("Clear the search").click()
    swipe(objective, 100, 160, 260)
    expect(pins).to_have_count(1)
    swipe(objective, 260, 200, 100)
    page.get_by_role("dialog", name="Snooze Upgrade").get_by_role("button", name="1 day").click()
    expect(objective).to_have_count(0)
    expect(toast).to_have_text(["Snoozed UpgradeUndo"])
    toast.get_by_role("button", name="Undo").click()
    expect(pins).to_have_count(1)


def test_objectives_are_dragged_into_order_by_mouse_keyboard_and_a_held_finger(shared_service, project, open_board):
    for title in "CBA":
        shared_service.post(f"/projects/{project['id']}/objectives", title=title)
    page = open_board(**PHONE)
    page.goto(f"/objectives?project={project['id']}")
    rows, said = page.get_by_role("article"), page.locator("[id^=rfd-announcement]")

    def stored(**query):
        return "".join(each["title"] for each in shared_service.items("/objectives", project_id=project["id"], **query))

    def expect_order(titles):
        eventually(lambda: stored() == titles)
        expect(rows.get_by_role("link")).to_have_text([*titles])

    expect_order("ABC")
    assert_accessible(page)
    top, middle, bottom = (rows.nth(index).bounding_box()["y"] + 20 for index in range(3))

    page.mouse.move(60, top)
    page.mouse.down()
    page.mouse.move(60, bottom, steps=8)
    expect(said).to_contain_text("to position 3")
    page.mouse.up()
    expect_order("BCA")
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.get_by_role("article", name="C", exact=True).press("Space")
    expect(said).to_contain_text("lifted")
    page.keyboard.press("ArrowUp")
    expect(said).to_contain_text("to position 1")
    page.keyboard.press("Space")
    expect_order("CBA")

    # It goes sideways first, as a swipe to pin would.
    screen = page.context.new_cdp_session(page)
    screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": 60, "y": bottom}]})
    expect(said).to_contain_text("lifted")
    for x, y in ((120, bottom), (180, bottom), (180, middle)):
        screen.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [{"x": x, "y": y}]})
        page.evaluate("new Promise(requestAnimationFrame)")
    expect(said).to_contain_text("to position 2")
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect_order("CAB")
    assert stored(view="pinned") == ""

    rows.get_by_role("link", name="B").click()
    expect(page.get_by_role("dialog").get_by_label("Title")).to_have_value("B")
