"""From an invitation to a signed-in user, on the board."""

import re
from secrets import token_hex

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.users import PASSWORD


def test_a_link_signs_in_once_and_leads_to_no_other_site(shared_service, open_board):
    link, page = shared_service.post("/sign-in-links")["url"], open_board(signed_in=False)

    page.goto(link.replace("#", "?next=/.//example.com#"))

    expect(page.get_by_role("button", name="Menu of admin")).to_be_visible()
    assert (page.url, page.evaluate("document.cookie")) == (f"{shared_service.url}/example.com", "")
    page.goto(link)
    expect(page.get_by_role("button", name="Menu of admin")).to_be_visible()
    page.context.clear_cookies()
    page.goto("about:blank")
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")
    expect(page.get_by_role("alert").get_by_role("code")).to_have_text("stoker board")
    assert_accessible(page)


def test_an_invited_user_joins_makes_a_token_signs_in_again_and_is_disabled(shared_service, page, open_board):
    name = f"<b>{token_hex(4)}</b>"
    email, guest = f"{token_hex(4)}@example.com", open_board(signed_in=False)
    page.goto("/settings/users/new")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Email").fill(email)
    page.get_by_role("button", name="Make invitation").click()

    guest.goto(page.get_by_role("textbox", name="Link").input_value())
    for password in ("short", PASSWORD):
        expect(guest.get_by_text("Use 12 to")).to_have_count(int(password == PASSWORD))
        guest.get_by_label("Password", exact=True).fill(password)
        guest.keyboard.press("Enter")
    guest.get_by_role("button", name=f"Menu of {name}").click()
    guest.get_by_role("menuitem", name="Sign out").click()
    expect(guest).to_have_url(re.compile("/sign-in"))

    guest.goto("/settings/profile#pane=changes")
    guest.get_by_label("Email").and_(guest.locator("[name]")).fill(email)
    guest.get_by_label("Password", exact=True).fill(PASSWORD)
    guest.keyboard.press("Enter")
    expect(guest).to_have_url(re.compile("/settings/profile#pane=changes$"))
    guest.get_by_role("button", name="New token").click()
    guest.get_by_role("dialog").get_by_label("Name").fill("laptop")
    guest.keyboard.press("Enter")
    token = guest.get_by_role("textbox", name="Token").input_value()
    guest.get_by_role("button", name="Done").click()
    assert shared_service.call("GET", "/me", headers={"Authorization": f"Bearer {token}"})["email"] == email
    expect(guest.get_by_role("dialog")).to_have_count(0)
    assert_accessible(guest)

    page.get_by_role("button", name="Done").click()
    page.get_by_role("button", name=f"Actions for {name}").click()
    page.get_by_role("menuitem", name="Disable").click()
    expect(guest.get_by_role("heading", name="Sign in to Stoker")).to_be_visible()
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("row").filter(has_text="Disabled: false → true").first).to_contain_text(name)
