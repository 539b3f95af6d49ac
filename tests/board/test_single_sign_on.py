"""OpenID Connect, on a service where it is the only way in but for the printed link."""

from contextlib import closing
from secrets import token_hex

import httpx2
import pytest
from joserfc.jwk import RSAKey
from playwright.sync_api import expect

from tests.support.oidc_provider import CLIENT_SECRET, OidcProvider
from tests.support.service import Service
from tests.support.users import PASSWORD, code_in


@pytest.fixture(scope="module")
def provider():
    with closing(OidcProvider()) as provider:
        yield provider


@pytest.fixture(scope="module")
def company(provider, tmp_path_factory, temporal):
    settings = {"oidc_name": "Example ID", "oidc_domains": '["Example.org"]', "password_sign_in": False}
    with closing(Service(tmp_path_factory.mktemp("company"), quick=True, **provider.settings, **settings)) as service:
        yield service.start()


@pytest.fixture
def visitor(company):
    with httpx2.Client(base_url=f"{company.url}/api/v1", trust_env=False) as visitor:
        yield visitor


def provider_answer(visitor, **query):
    """The address to which the provider sends the browser back."""
    return visitor.get(visitor.get("/oidc/start", params=query).headers["location"]).headers["location"]


def outcome(visitor, provider, **person):
    """The user, or the name of the refusal."""
    visitor.cookies.clear()
    provider.will_sign_in(**person)
    page, me = visitor.get(provider_answer(visitor)).headers["location"], visitor.get("/me")
    assert me.is_success == (page == "/")
    return me.json() if me.is_success else page.removeprefix("/sign-in?refusal=")


def invite(company):
    return company.post("/users", name=token_hex(4), email=f"{token_hex(4)}@example.com")


def test_in_a_browser_a_stranger_is_refused_and_an_invited_user_ends_where_they_began(company, provider, open_board):
    invited, page = invite(company), open_board(company, signed_in=False, also=[provider.url])
    provider.will_sign_in(email="stranger@example.com")
    page.goto("/settings/profile")
    page.get_by_role("link", name="Continue with Example ID").click()

    expect(page.get_by_role("alert")).to_contain_text("Ask an administrator to invite you")
    expect(page.get_by_label("Password")).to_have_count(0)

    provider.will_sign_in(email=invited["email"])
    page.goto("/settings/profile")
    page.get_by_role("link", name="Continue with Example ID").click()

    expect(page.get_by_label("Name", exact=True).first).to_have_value(invited["name"])


def test_who_may_join(company, provider, visitor):
    invited, joiner = invite(company), f"{token_hex(4)}@example.org"

    assert outcome(visitor, provider, email=invited["email"], email_verified=False) == "unverified"
    assert outcome(visitor, provider, email=invited["email"], email_verified=None) == "unverified"
    assert outcome(visitor, provider, email="someone@sub.example.org") == "not_invited"
    assert outcome(visitor, provider, sub="first", email=invited["email"].upper(), bare=True)["id"] == invited["id"]
    assert outcome(visitor, provider, sub="first", email="renamed@example.net")["id"] == invited["id"]
    assert outcome(visitor, provider, sub="second", email=invited["email"]) == "taken"
    joined = outcome(visitor, provider, email=joiner, name="Admin")
    assert (joined["name"], joined["administrator"], visitor.get("/projects").json()["items"]) == ("Admin 2", False, [])
    company.call("PATCH", f"/users/{invited['id']}", json={"disabled": True})
    assert outcome(visitor, provider, sub="first") == "disabled"
    latest = company.items("/audit-log", kind="session")[0]
    assert (latest["action"], latest["details"]) == ("refused", {"reason": "disabled"})


def test_an_id_token_that_is_not_ours_is_refused(company, provider, visitor):
    faults = [{"nonce": "other"}, {"aud": "other"}, {"iss": f"{provider.url}/other"}, {"exp": 1}]
    forged = [*({"token": fault} for fault in faults), {"signer": RSAKey.generate_key(2048, {"kid": "one"})}]
    forged.append({"token": {"sub": "not whom the profile is of"}, "bare": True})

    assert {outcome(visitor, provider, email="forged@example.org", **each) for each in forged} == {"provider"}
    assert CLIENT_SECRET not in company.log() + str(company.items("/audit-log"))


def test_an_answer_works_once_and_only_in_the_browser_that_asked(provider, visitor):
    provider.will_sign_in(email=f"{token_hex(4)}@example.org")
    earlier = provider_answer(visitor)
    answer = provider_answer(visitor, next="//example.com/")
    cookies = dict(visitor.cookies)

    def ends_on(address, cookies):
        visitor.cookies = cookies
        return visitor.get(address).headers["location"].removeprefix("/sign-in?refusal=")

    assert (
        ends_on(earlier, cookies) == ends_on(answer, {}) == ends_on(answer, dict.fromkeys(cookies, "AAAA")) == "expired"
    )
    assert ends_on(earlier.partition("&")[0] + "&" + answer.partition("&")[2], cookies) == "provider"
    assert ends_on(answer.replace("code=", "error="), cookies) == "declined"
    assert [ends_on(answer, cookies), ends_on(answer, cookies)] == ["/", "provider"]


def test_passwords_are_off_everywhere(company, visitor):
    invited = invite(company)
    guess = {"email": invited["email"], "password": PASSWORD}
    answers = [
        visitor.post("/invitations/accept", json={"code": code_in(invited["invitation"]), "password": PASSWORD}),
        visitor.post("/sessions", json=guess),
        visitor.post("/tokens/by-password", json=guess | {"name": "laptop"}),
        company.http.put("/me/password", json={"password": PASSWORD}),
    ]

    assert [answer.status_code for answer in answers] == [403] * 4
