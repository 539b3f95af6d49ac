"""Passwords, invitations, tokens, personal secrets and the audit log."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from secrets import token_hex

from tests.support.users import PASSWORD, browser_like, code_in, new_user

NEW_PASSWORD = "another caf\u00e9 password"


def signed_in(service, user, password=PASSWORD):
    browser = browser_like(service)
    browser.post("/sessions", email=user.email.upper(), password=password)
    return browser


def status(client):
    return client.http.get("/me").status_code


def guess(service, email, password, address):
    """The service takes its loopback peer for a proxy, so each test can have an address of its own."""
    body = {"email": email, "password": password}
    return browser_like(service).http.post("/sessions", json=body, headers={"X-Forwarded-For": address})


def test_changing_a_password_needs_the_old_one_and_ends_the_other_sessions(shared_service):
    user = new_user(shared_service)
    here, there = signed_in(shared_service, user), signed_in(shared_service, user)
    tries = [
        {"password": NEW_PASSWORD},
        {"current_password": "wrong", "password": NEW_PASSWORD},
        {"current_password": PASSWORD, "password": "short"},
        {"current_password": PASSWORD, "password": NEW_PASSWORD},
    ]

    assert [here.http.put("/me/password", json=body).status_code for body in tries] == [422, 422, 422, 204]
    assert [status(client) for client in (here, there, user)] == [200, 401, 200]
    assert guess(shared_service, user.email, PASSWORD, "127.0.1.1").status_code == 401
    assert status(signed_in(shared_service, user, "another cafe\u0301 password")) == 200
    stored = b"".join(file.read_bytes() for file in shared_service.home.glob("stoker.db*"))
    assert PASSWORD.encode() not in stored and PASSWORD not in shared_service.log()


def test_guesses_sent_side_by_side_are_throttled_until_a_reset(shared_service):
    service, user = shared_service, new_user(shared_service)

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda number: guess(service, user.email, f"wrong {number}", "127.0.1.2"), range(8)))
    right, nobody = guess(service, user.email, PASSWORD, "127.0.1.2"), guess(service, PASSWORD, "x", "127.0.1.2")

    assert sorted(answer.status_code for answer in answers) == [401] * 5 + [429] * 3
    assert (right.status_code, 0 < int(right.headers["retry-after"]) <= 900) == (429, True)
    assert {answer.text for answer in answers if answer.status_code == 401} == {nobody.text}
    assert guess(service, user.email, PASSWORD, "127.0.1.3").status_code == 201
    refused = [each["subject"] for each in service.items("/audit-log") if each["address"] == "127.0.1.2"]
    assert refused == ["an unknown address", *[user.name] * 5]

    replaced, link = (code_in(service.post(f"/users/{user.id}/invitation")) for _ in range(2))
    assert user.http.post("/sessions", json={"code": link}).status_code == 401
    accepted = [
        user.http.post("/invitations/accept", json={"code": code, "password": NEW_PASSWORD}).status_code
        for code in (replaced, link, link)
    ]
    assert accepted == [401, 200, 401]
    assert guess(service, user.email, NEW_PASSWORD, "127.0.1.2").status_code == 201


def test_disabling_shuts_every_door_and_removing_leaves_only_the_tasks(shared_service):
    service, user, project = shared_service, new_user(shared_service), shared_service.project()
    service.call("PUT", f"/projects/{project['id']}/members/{user.id}", json={"role": "developer"})
    key, browser, link = user.task(project)["key"], signed_in(service, user), user.post("/sign-in-links")
    user.post("/accounts", name="own", kind="anthropic_api_key", secret="sk-ant-made-up-own")

    with browser.stream(f"/tasks/{key}/events") as events:
        next(events)
        service.call("PATCH", f"/users/{user.id}", json={"disabled": True})
        assert list(events) == []
    assert [status(user), status(browser), guess(service, user.email, PASSWORD, "127.0.1.4").status_code] == [401] * 3

    service.call("PATCH", f"/users/{user.id}", json={"disabled": False})
    assert [status(user), status(browser)] == [200, 401]
    assert browser.http.post("/sessions", json={"code": code_in(link)}).status_code == 401
    assert service.http.post("/users", json={"name": user.name.upper(), "email": "a@example.com"}).status_code == 409
    assert service.http.post("/users", json={"name": token_hex(4), "email": user.email}).status_code == 409
    assert user.http.patch("/me", json={"email": "a@example.com"}).status_code == 422

    service.call("DELETE", f"/users/{user.id}")
    removed = {each["kind"] for each in service.items("/audit-log")[:4]}
    assert (status(user), removed) == (401, {"user", "token", "member", "account"})
    assert service.http.patch(f"/users/{user.id}", json={"disabled": False}).status_code == 404
    assert service.post("/users", name=user.name, email=user.email)["id"] != user.id
    assert service.get(key)["key"] == key


def test_anyone_keeps_a_personal_account_and_only_administrators_the_servers(shared_service):
    service, user = shared_service, new_user(shared_service)
    fields = {"name": "kept", "kind": "openai_api_key", "secret": "made-up-key"}
    own, servers = (
        f"/accounts/{made['id']}"
        for made in (user.post("/accounts", **fields), service.post("/accounts", server=True, **fields))
    )

    answers = [
        user.http.patch(own, json={"secret": "made-up-renewed", "base_url": None}),
        user.http.patch(own, json={"base_url": service.url}),
        user.http.patch(servers, json={"name": "mine"}),
        user.http.delete(servers),
        service.http.delete(own),
        user.http.delete(own),
        service.http.delete(servers),
    ]

    assert [answer.status_code for answer in answers] == [200, 403, 403, 403, 404, 204, 204]


def test_a_token_that_expires_makes_nothing_that_outlasts_it(shared_service):
    end = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    brief, browser = shared_service.post("/tokens", name="brief", expires_at=end), browser_like(shared_service)
    holding = {"Authorization": f"Bearer {brief['token']}"}

    made = shared_service.call("POST", "/tokens", json={"name": "made"}, headers=holding)
    browser.post("/sessions", code=code_in(shared_service.call("POST", "/sign-in-links", headers=holding)))

    assert made["expires_at"] == browser.post("/tokens", name="made")["expires_at"] == brief["expires_at"]


def test_a_personal_secret_reaches_only_its_owners_tasks_whoever_starts_them(shared_service):
    service, owner, project = shared_service, new_user(shared_service), shared_service.project()
    service.call("PUT", f"/projects/{project['id']}/members/{owner.id}", json={"role": "developer"})
    service.call("PUT", f"/projects/{project['id']}/secrets/KEY", json={"value": "the project's"})
    for value in ("made-up-rotated-secret", "made-up-personal-secret"):
        owner.call("PUT", "/me/secrets/KEY", json={"value": value})
    agent = service.agent(project, 'echo "${#KEY} $KEY made-up-rotated-secret"', max_parallel=2)

    theirs, other = owner.task(project, agent, start=False)["key"], service.task(project, agent)["key"]
    service.post(f"/tasks/{theirs}/start")

    for key, said in ((theirs, "23 [redacted] [redacted]"), (other, "13 [redacted] made-up-rotated-secret")):
        service.wait_for(key, state="completed")
        assert service.output(key) == [said]
    assert [each["name"] for each in owner.items("/me/secrets")] == ["KEY"]
    assert service.http.delete("/me/secrets/KEY").status_code == 404


def test_the_audit_log_tells_who_changed_what_and_holds_no_secret(shared_service):
    boss, hidden = new_user(shared_service, "boss-" + token_hex(4), administrator=True), "made-up-hidden-value"
    project = boss.project()
    name, path = project["name"], f"/projects/{project['id']}"
    boss.call("PATCH", path, json={"settings": {"lead_review": True}, "variables": {"KEY": hidden}})
    boss.call("PATCH", path, json={"name": name})
    boss.call("PUT", f"{path}/secrets/KEY", json={"value": hidden})
    boss.call("DELETE", f"{path}/secrets/KEY")
    boss.call("PUT", f"{path}/members/{boss.id}", json={"role": "viewer"})
    boss.call("PUT", f"{path}/members/{boss.id}", json={"role": "developer"})
    account = boss.post("/accounts", name="work", kind="anthropic_api_key", secret=hidden)
    boss.call("PATCH", f"/accounts/{account['id']}", json={"secret": hidden + "2"})
    agent = boss.agent(project, permissions={"write": False, "shell": False})
    boss.call("PATCH", f"/agents/{agent['id']}", json={"project_ids": []})
    key = boss.task(project)["key"]
    boss.call("PUT", f"/tasks/{key}/sharing", json={"sharing": "shared"})
    assert boss.http.put(f"{path}/members/{boss.id}", json={"role": "none"}).status_code == 422
    boss.call("PATCH", f"/users/{boss.id}", json={"administrator": False})

    entries = shared_service.items("/audit-log", actor_id=boss.id, limit=5)[::-1]

    assert [(each["kind"], each["action"]) for each in entries if each["action"] != "changed"] == [
        ("session", "signed in"),
        ("token", "created"),
        ("project", "created"),
        ("secret", "created"),
        ("secret", "removed"),
        ("member", "created"),
        ("account", "created"),
        ("agent", "created"),
        ("team", "joined"),
        ("team", "left"),
    ]
    assert [each["details"] for each in entries if each["kind"] == "agent"] == [
        {"provider": "demo", "write": "false", "shell": "false"}
    ]
    assert [(each["subject"], each["details"]) for each in entries if each["action"] == "changed"] == [
        (boss.name, {"password": "changed"}),
        (name, {"lead_review": "false → true", "variables": "changed"}),
        (f"{boss.name}, in {name}", {"role": "viewer → developer"}),
        ("work", {"secret": "changed"}),
        (key, {"sharing": "private → shared"}),
        (boss.name, {"administrator": "true → false"}),
    ]
    assert {(each["actor"], each["address"]) for each in entries} == {(boss.name, "127.0.0.1")}
    assert hidden not in str(entries)
    assert boss.http.get("/audit-log").status_code == 403


def test_behind_a_proxy_links_and_the_cookie_are_https_and_the_last_administrator_stays(start_service):
    public = "https://stoker.example.com"
    service = start_service(public_url="HTTPS://Stoker.example.com:443/")
    me, invited = (
        service.call("GET", "/me"),
        service.post("/users", name="b", email="b@example.com", administrator=True),
    )
    own = f"/users/{me['id']}"
    tries = [service.http.patch(own, json={"administrator": False}), service.http.patch(own, json={"disabled": True})]

    assert [answer.status_code for answer in (*tries, service.http.delete(own))] == [409] * 3
    assert f"{public}/sign-in#" in service.log()
    assert invited["invitation"]["url"].startswith(f"{public}/invitation#")
    assert service.items("/audit-log", kind="service")[0]["details"]["public_url"] == public

    body = {"code": code_in(invited["invitation"]), "password": PASSWORD}
    cookie = service.http.post("/invitations/accept", json=body, headers={"Origin": public}).headers["set-cookie"]
    through_proxy = {"Host": "stoker.example.com", "Origin": public, "Cookie": cookie.partition(";")[0]}

    assert cookie.startswith("__Host-stoker_") and "; Secure" in cookie
    browser_like(service).call("DELETE", own, headers=through_proxy)
    assert status(service) == 401
