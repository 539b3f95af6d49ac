"""Export, import, a sandbox's state and Storage, in a browser."""

import re

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.packages import changes, finished
from tests.support.repositories import commit, make_repository
from tests.support.waiting import eventually


def test_a_task_is_exported_imported_and_its_sandbox_removed(shared_service, page, tmp_path):
    service, repository = shared_service, make_repository(tmp_path / "app")
    key = finished(service, "echo work > work; echo stray > ../stray", service.project(repository))
    commit(repository, {"newer": "newer\n"})
    dialog = page.get_by_role("dialog")

    page.goto(f"/tasks/{key}")
    page.get_by_role("button", name="More actions").click()
    page.get_by_role("menuitem", name="Export").click()
    with page.expect_download() as download:
        dialog.get_by_role("button", name="Export").click()
    download.value.save_as(package := tmp_path / download.value.suggested_filename)
    expect(dialog).to_contain_text("outside every repository): workspace/stray")
    dialog.get_by_text("Close").click()
    expect(dialog).to_be_hidden()

    page.keyboard.press("Control+k")
    page.get_by_text("Import a task…").click()
    dialog.locator("input[type=file]").set_input_files(
        {"name": "a.zip", "mimeType": "application/zip", "buffer": b"PK"}
    )
    dialog.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("truncated")
    assert_accessible(page)
    dialog.locator("input[type=file]").set_input_files(package)
    dialog.get_by_label("A staged task").check()
    dialog.get_by_role("button", name="Import", exact=True).click()
    expect(dialog).to_contain_text("Applied to a different base")
    dialog.get_by_role("button", name=re.compile("^Open TA-")).click()

    expect(page.get_by_text(f"From {key}").first).to_be_visible()
    expect(page.get_by_text(re.compile("^Stops "))).to_be_visible()
    new = re.search(r"TA-\d+", page.url)[0]
    assert (service.get(new)["state"], changes(service, new)) == ("staged", {"work": "added"})
    page.get_by_role("button", name="Sandbox actions").click()
    page.get_by_role("menuitem", name="Stop").click()
    expect(page.get_by_text(re.compile("^Kept until "))).to_be_visible()

    page.goto("/settings/storage")
    (remove := page.get_by_role("button", name=f"Remove the sandbox of {new}", exact=True)).click()
    dialog.get_by_role("button", name="Remove", exact=True).click()
    expect(dialog).to_be_hidden()
    expect(remove).to_be_hidden()
    eventually(lambda: service.get(new)["sandbox_life"]["state"] == "removed")
