"""The real Codex CLI on a made-up ChatGPT sign-in, with a stand-in for the server that refreshes it."""

import base64
import json
import threading
import time
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex

import pytest

from tests.providers.test_codex import follow_up
from tests.support.model_server import Gate, HttpError, Shell, Text
from tests.support.stage import folder
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("codex")

DAY = 86400


def jwt(expires):
    plan = {"chatgpt_plan_type": "pro", "chatgpt_account_id": "made-up", "chatgpt_user_id": "user"}
    parts = ({"alg": "none"}, {"exp": expires, "jti": token_hex(8), "https://api.openai.com/auth": plan}, "signature")
    return ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)


def tokens(expires):
    return {"id_token": jwt(expires), "access_token": jwt(expires), "refresh_token": token_hex(20)}


class SignInServer(BaseHTTPRequestHandler):
    """Honours each refresh token once. It is also Codex's proxy, so that it sees any call to another host."""

    def do_POST(self):
        server = self.server
        if server.tokens["refresh_token"].encode() in self.rfile.read(int(self.headers["content-length"])):
            server.refreshes += 1
            server.tokens = tokens(server.expiry)
            status, document = 200, server.tokens
        else:
            status, document = 401, {"error": {"code": "refresh_token_reused"}}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def do_CONNECT(self):
        self.server.elsewhere.append(self.path)
        self.send_error(502)


@pytest.fixture
def issuer():
    with ThreadingHTTPServer(("127.0.0.1", 0), SignInServer) as server:
        server.refreshes, server.elsewhere, server.expiry = 0, [], int(time.time()) + 10 * DAY
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
        assert server.elsewhere == []


def sign_in(service, model, issuer, days_left, secret=None):
    """Returns the account's id, and a function that starts a task on it."""
    issuer.tokens = tokens(int(time.time()) + days_left * DAY)
    stored = {"tokens": issuer.tokens | {"account_id": "made-up"}, "last_refresh": "2026-01-01T00:00:00.123456789Z"}
    secret = secret or json.dumps({"OPENAI_API_KEY": None, **stored})
    fields = {"name": token_hex(4), "kind": "chatgpt_subscription", "base_url": f"{model.url}/v1"}
    account = service.post("/accounts", secret=secret, **fields)
    url = f"http://127.0.0.1:{issuer.server_port}"
    variables = {"CODEX_REFRESH_TOKEN_URL_OVERRIDE": url, "ALL_PROXY": url, "NO_PROXY": "127.0.0.1"}
    project = service.project(variables=variables)
    agent = service.agent(project, provider="codex", model="gpt-5.5", account_id=account["id"], max_parallel=2)
    return account["id"], lambda: service.task(project, agent)["key"]


def test_a_refreshed_sign_in_is_stored_and_never_shown(shared_service, model, issuer):
    service = shared_service
    account_id, start = sign_in(service, model, issuer, days_left=-1)
    model.script(Shell("cat $HOME/auth.json"))

    service.wait_for(key := start(), state="completed")
    follow_up(service, key, "Again")
    service.wait_for(second := start(), state="completed")
    # At once, since an agent is kept warm only for a while.
    file = folder(service, second) / "home/auth.json"
    assert file.exists()
    service.post(f"/tasks/{second}/sandbox/stop")
    eventually(lambda: not file.exists())

    assert issuer.refreshes == 1
    assert {each.headers["authorization"] for each in model.requests} == {f"Bearer {issuer.tokens['access_token']}"}
    assert model.requests[1].mentions(issuer.tokens["refresh_token"])
    assert not any(token in json.dumps(service.events(key)) for token in issuer.tokens.values())
    assert [path.suffix for path in (folder(service, key) / "transcript").rglob("*") if path.is_file()] == [".jsonl"]
    (account,) = (each for each in service.items("/accounts") if each["id"] == account_id)
    assert datetime.fromisoformat(account["expires_at"]).timestamp() == issuer.expiry


def test_a_task_whose_sign_in_another_has_refreshed_goes_on_with_the_new_one(start_service, model, issuer):
    service = start_service(backoff_seconds=0.1)
    _, start = sign_in(service, model, issuer, days_left=5)
    old = f"Bearer {issuer.tokens['access_token']}"
    model.default = lambda request: HttpError(401) if request.headers["authorization"] == old else Text("Done.")
    gate = Gate(HttpError(401))
    model.script(lambda _: gate)
    behind = start()
    gate.wait_reached()
    service.wait_for(start(), state="completed")

    gate.release()

    service.wait_for(behind, state="completed")
    assert issuer.refreshes == 1


def test_a_revoked_sign_in_is_reported_as_such(shared_service, model, issuer):
    _, start = sign_in(shared_service, model, issuer, days_left=-1)
    issuer.tokens, model.default = tokens(0), HttpError(401)

    task = shared_service.wait_for(start(), state="paused")

    assert "stoker login" in task["reason"]
    assert not (folder(shared_service, task["key"]) / "home/auth.json").exists()


def test_a_secret_that_is_no_sign_in_is_refused_with_the_fix(shared_service, model, issuer):
    no_identity = '{"tokens": {"access_token": "made-up", "refresh_token": "made-up"}}'
    _, start = sign_in(shared_service, model, issuer, days_left=5, secret=no_identity)

    assert "codex login" in shared_service.wait_for(start(), state="failed")["reason"]
