"""An agent that asks a question, and sets itself a wake-up."""

from playwright.sync_api import expect

from tests.support.mcp_calls import calling
from tests.support.stage import run_command


def test_answering_with_a_file_and_seeing_the_wake_up_and_that_it_cost_nothing(shared_service, page):
    project = shared_service.project()
    asks, wakes = (
        calling("ask_human", question="Which one?"),
        calling("follow_up_task", text="Look", delay_seconds=9000),
    )
    key = run_command(shared_service, f"if grep plan.txt; then {wakes}; else {asks}; fi", project)

    page.goto(f"/tasks/{key}")
    reply = page.get_by_role("form", name=f"Reply to {key}")
    expect(reply.get_by_role("button", name="Answer")).to_be_visible()
    reply.locator("input[type=file]").set_input_files({"name": "plan.txt", "mimeType": "text/plain", "buffer": b"A"})
    expect(reply).to_contain_text("plan.txt")
    reply.locator("textarea").first.fill("This one")
    reply.get_by_role("button", name="Answer").click()
    expect(page.get_by_text("From this task")).to_be_visible()

    page.goto(f"/usage?project={project['id']}")
    expect(page.get_by_role("region", name="Cost per day")).to_contain_text("No cost was counted")
