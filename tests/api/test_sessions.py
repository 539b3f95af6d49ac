"""The link, the cookie, and what a page elsewhere can do with it."""

import re

import pytest

from tests.support.users import browser_like, code_in, new_user


@pytest.fixture
def signed_in(shared_service):
    browser = browser_like(shared_service)
    browser.post("/sessions", code=code_in(shared_service.post("/sign-in-links")))
    del browser.http.headers["Origin"]
    return browser


def test_the_printed_link_signs_in_once_and_signing_out_ends_the_session(shared_service):
    code = re.search(rf"{shared_service.url}/sign-in#(\S+)", shared_service.log())[1]
    browser = browser_like(shared_service)

    cookie = browser.http.post("/sessions", json={"code": code}).headers["set-cookie"]

    assert cookie.startswith(f"stoker_{shared_service.installation}=")
    assert ("HttpOnly" in cookie, "SameSite=strict" in cookie, "Secure" in cookie) == (True, True, False)
    assert browser.call("GET", "/me")["name"] == "admin"
    assert "has been used" in browser_like(shared_service).http.post("/sessions", json={"code": code}).text
    browser.call("DELETE", "/sessions/current")
    assert not browser.http.cookies
    assert browser.http.get("/me", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401


def test_the_cookie_opens_streams(shared_service, signed_in):
    key = shared_service.task(shared_service.project())["key"]

    with signed_in.stream(f"/tasks/{key}/events") as events:
        assert next(events).id == "1"


def test_the_cookie_works_only_for_the_boards_own_pages(shared_service, signed_in):
    own, other_port = shared_service.url, "http://127.0.0.1:1"
    expected = [
        ("GET", None, None, 200),
        ("GET", None, "same-origin", 200),
        ("GET", None, "none", 200),
        ("GET", None, "same-site", 403),
        ("GET", None, "cross-site", 403),
        ("GET", other_port, None, 403),
        ("POST", own, "same-origin", 201),
        ("POST", own, None, 201),
        ("POST", None, None, 403),
        ("POST", other_port, "same-site", 403),
        ("POST", other_port, None, 403),
        ("POST", "null", None, 403),
    ]

    def status(method, origin, site):
        headers = {name: value for name, value in (("Origin", origin), ("Sec-Fetch-Site", site)) if value}
        return signed_in.http.request(
            method, "/me" if method == "GET" else "/sign-in-links", headers=headers
        ).status_code

    assert [(*asked, status(*asked)) for *asked, _ in expected] == expected


def test_an_invited_user_gets_a_token_and_is_no_administrator(shared_service):
    user = new_user(shared_service)

    assert (user.call("GET", "/me")["state"], user.http.get("/users").status_code) == ("active", 403)
