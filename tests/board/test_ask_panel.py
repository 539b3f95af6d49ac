"""A side chat, and Ask with a card and a hand-off."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.members import new_member
from tests.support.stage import until


def send(box, text):
    box.fill(text)
    box.press("Control+Enter")


def test_a_side_chat_a_card_and_a_hand_off(shared_service, open_board):
    service, project = shared_service, shared_service.project()
    user, _ = new_member(service, project, "developer"), service.agent(project)
    key = user.task(project, service.agent(project, f"echo working; {until('go')}"))["key"]
    user.wait_for_output(key, "working")
    for text in ("First thing", "Second thing"):
        user.post(f"/tasks/{key}/follow-ups", text=text)
    page = open_board(user=user)

    page.goto(f"/board?task={key}#pane=side-chat")
    send(page.get_by_label("Side question"), "How is it going?")
    expect(page.get_by_role("log", name="Questions and answers")).to_contain_text("Last said: working")

    page.keyboard.press("Control+k")
    page.get_by_label("Search tasks and commands").fill("Ask")
    page.keyboard.press("Enter")
    panel, queue = page.get_by_role("complementary", name="Ask"), page.get_by_role("region", name="Queued follow-ups")
    question = panel.get_by_label("Question", exact=True)
    expect(question).to_be_focused()
    queue.get_by_role("button", name="Queued follow-ups").click()
    send(question, "Give follow-up 2 of this task another model")
    panel.get_by_role("link", name="Open in the follow-up queue").click()
    expect(queue.locator("[aria-current]")).to_contain_text("Second thing")

    panel.get_by_role("switch", name="Allow Actions").click()
    send(question, "Replace follow-up 2 with Better thing")
    card = panel.get_by_role("group", name=f"Replace follow-up 2 in the queue of {key}")
    expect(card).to_contain_text("There is no Undo.")
    expect(queue).to_contain_text("Second thing")
    assert_accessible(page)
    card.get_by_role("button", name="Confirm").click()
    expect(queue).to_contain_text("Better thing")
    expect(card.get_by_role("button")).to_have_count(0)

    send(question, "Stop it")
    expect(panel.get_by_role("button", name="Confirm")).to_be_visible()
    user.post(f"/tasks/{key}/stop")
    expect(panel.get_by_role("group", name=f"Stop {key}")).to_contain_text("Ask again for a fresh card.")
    expect(panel.get_by_role("button", name="Confirm")).to_have_count(0)
