"""Inviting someone, and their command on another machine."""

from secrets import token_hex

from tests.cli.commanding import ok
from tests.support.users import PASSWORD, browser_like


def test_an_invited_user_connects_from_another_home_and_disconnects(shared_service, tmp_path):
    service, name = shared_service, token_hex(4)
    email, laptop = f"{name}@example.com", {"STOKER_HOME": str(tmp_path / "laptop"), "STOKER_URL": ""}
    code = ok(service, "user", "invite", email).stdout.strip().partition("/invitation#")[2]
    browser = browser_like(service)
    browser.post("/invitations/accept", code=code, password=PASSWORD)

    wrong = service.cli("connect", service.url, "--email", email, input="wrong", **laptop)
    ok(service, "connect", service.url, "--email", email, input=PASSWORD, **laptop)
    connected = ok(service, "connect", service.url, "--email", email, input=PASSWORD + "\r\n", **laptop)

    assert (wrong.returncode, "password is wrong" in wrong.stderr) == (5, True)
    assert f"Signed in as {name}" in connected.stdout
    assert (tmp_path / "laptop" / "connection.json").stat().st_mode & 0o077 == 0
    assert service.url in ok(service, "whoami", **laptop).stdout
    assert browser.items("/tokens")[0]["expires_at"]

    ok(service, "my-secret", "set", "KEY", input="made-up-value", **laptop)
    ok(service, "password", input=f"{PASSWORD}\nanother password\n", **laptop)
    browser.post("/sessions", code=ok(service, "board", **laptop).stdout.strip().partition("#")[2])
    assert [each["name"] for each in browser.items("/me/secrets")] == ["KEY"]

    ok(service, "disconnect", **laptop)
    assert (browser.items("/tokens"), list((tmp_path / "laptop").iterdir())) == ([], [])
    ok(service, "user", "disable", email)
    assert [name, email, "disabled"] in [line.split()[:3] for line in ok(service, "user", "list").stdout.splitlines()]
    assert f"{name} (disabled: false → true)" in ok(service, "audit", "--kind", "user", "--limit", "1").stdout
