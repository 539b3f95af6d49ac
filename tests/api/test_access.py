"""Who gets in, and what never comes out."""

from datetime import UTC, datetime, timedelta

import pytest
from fastapi.routing import iter_route_contexts

from api.app import ROUTERS
from api.calls import Needs
from tests.support.waiting import eventually

SECRET = "made-up-secret-71c0ffee"
FOREIGN = "attacker.example"


def routes():
    return [route for module in ROUTERS for route in iter_route_contexts(module.router.routes)]


def test_every_route_declares_one_permission():
    declared = {
        route.name: sum(isinstance(each.call, Needs) for each in route.dependant.dependencies) for route in routes()
    }

    assert "create_task" in declared
    assert {name for name, count in declared.items() if count != 1} == set()


def test_no_route_but_the_health_check_and_the_ways_in_answers_without_a_token(shared_service):
    paths = shared_service.http.get(f"{shared_service.url}/openapi.json").json()["paths"]

    answers = {
        (method, path): shared_service.http.request(
            method, shared_service.url + path, headers={"Authorization": ""}, json={}
        ).status_code
        for path, operations in paths.items()
        for method in operations
    }

    assert {route: status for route, status in answers.items() if status != 401} == {
        ("get", "/healthz"): 200,
        ("get", "/readyz"): 200,
        ("get", "/livez"): 200,
        ("get", "/api/v1/sign-in-methods"): 200,
        ("get", "/api/v1/oidc/start"): 404,
        ("get", "/api/v1/oidc/callback"): 404,
        ("post", "/api/v1/sessions"): 422,
        ("post", "/api/v1/tokens/by-password"): 422,
        ("post", "/api/v1/invitations/look-up"): 422,
        ("post", "/api/v1/invitations/accept"): 422,
    }


def test_the_token_file_is_private(shared_service):
    private = ["token", "secret.key", *([] if shared_service.settings.database_url else ["stoker.db"])]
    assert {(shared_service.home / name).stat().st_mode & 0o077 for name in private} == {0}


def test_a_form_posted_from_another_origin_makes_no_task(shared_service):
    project = shared_service.project()
    body = f'{{"project_id": "{project["id"]}", "title": "Forged"}}'

    for origin in (f"https://{FOREIGN}", "null", "http://127.0.0.1:1"):
        headers = {"Origin": origin, "Content-Type": "text/plain"}
        assert shared_service.http.post("/tasks", content=body, headers=headers).status_code == 403

    assert shared_service.items("/tasks", project_id=project["id"]) == []
    assert shared_service.http.get("/tasks", headers={"Origin": shared_service.url}).status_code == 200


@pytest.mark.parametrize("path", ["/api/v1/tasks", "/api/v1/tasks/TA-1/events", "/mcp", "/healthz", "/openapi.json"])
def test_a_rebound_name_is_refused_everywhere(shared_service, path):
    host = f"{FOREIGN}:{shared_service.port}"
    headers = {"Host": host, "Origin": f"http://{host}", "Accept": "text/event-stream"}

    response = shared_service.http.get(shared_service.url + path, headers=headers)

    assert response.status_code == 403
    assert "STOKER_ALLOWED_HOSTS" in response.json()["detail"]


def test_only_a_persons_live_token_approves(shared_service, tmp_path):
    service, ledger = shared_service, tmp_path / "ledger"
    project = service.project()
    working = service.task(project, service.agent(project, f"echo $STOKER_AGENT_TOKEN > {ledger}; sleep 600"))["key"]
    key = service.task(project, service.agent(project, "true", require_approval=True))["key"]
    service.wait_for(key, state="awaiting_approval")
    expired = service.post("/tokens", name="brief", expires_at=(datetime.now(UTC) + timedelta(seconds=2)).isoformat())
    revoked = service.post("/tokens", name="revoked")
    service.call("DELETE", f"/tokens/{revoked['id']}")
    agents = eventually(lambda: ledger.exists() and ledger.read_text().strip())

    def status_with(token, method="POST", path=f"/tasks/{key}/approve"):
        return service.http.request(method, path, headers={"Authorization": f"Bearer {token}".strip()}).status_code

    eventually(lambda: status_with(expired["token"], "GET", "/tasks") == 401)
    assert [status_with(token) for token in ("", expired["token"], revoked["token"], agents)] == [401, 401, 401, 403]
    assert (service.get(key)["state"], service.get(key)["turns"]) == ("awaiting_approval", 0)
    assert status_with(service.post("/tokens", name="lasting")["token"]) == 200
    service.wait_for(key, state="completed")
    service.post(f"/tasks/{working}/stop")


def test_a_secret_in_a_refused_request_is_in_neither_answer_nor_log(shared_service):
    http, project = shared_service.http, shared_service.project()
    answers = [
        http.get("/tasks", headers={"Authorization": f"Bearer {SECRET}"}),
        http.put(f"/projects/{project['id']}/secrets/KEY", json={"value": SECRET}, headers={"Authorization": ""}),
        http.put(f"/projects/{project['id']}/secrets/KEY", json={"value": [SECRET]}),
        http.put(f"/projects/{project['id']}/secrets/KEY", json={"valeu": SECRET}),
        http.put(
            f"/projects/{project['id']}/secrets/KEY",
            content=f'{{"value": "{SECRET}',
            headers={"Content-Type": "application/json"},
        ),
        http.put(f"/projects/{project['id']}/secrets/{SECRET}", json={"value": "KEY"}),
        http.post("/accounts", json={"name": "work", "kind": SECRET, "secret": SECRET}),
        http.post(
            "/projects", json={"name": "shop", "repositories": [{"url": f"https://me:{SECRET}@127.0.0.1:1/shop"}]}
        ),
    ]

    assert [answer.status_code for answer in answers] == [401, 401, 422, 422, 422, 422, 422, 422]
    assert SECRET not in "".join(answer.text for answer in answers) + shared_service.log()


def test_secrets_are_encrypted_at_rest_and_never_read_back(shared_service):
    service, project = shared_service, shared_service.project()
    service.call("PUT", f"/projects/{project['id']}/secrets/KEY", json={"value": SECRET})
    account = service.call(
        "POST",
        "/accounts",
        json={"name": "work", "kind": "anthropic_api_key", "secret": SECRET},
        headers={"Idempotency-Key": project["id"]},
    )
    key = service.task(project, service.agent(project, 'printf %s "$KEY" | wc -c'))["key"]
    service.wait_for(key, state="completed")

    assert service.output(key) == [str(len(SECRET))]
    assert SECRET not in str([account, service.items("/accounts"), service.items(f"/projects/{project['id']}/secrets")])
    assert not any(SECRET.encode() in file.read_bytes() for file in service.home.glob("stoker.db*"))
    service.call("DELETE", f"/accounts/{account['id']}")
