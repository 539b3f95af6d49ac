"""Schemathesis against the OpenAPI document: no 5xx, and no answer outside its schema."""

import re
import socket
from contextlib import closing

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from tests.support.mcp_calls import Caller
from tests.support.repositories import make_repository
from tests.support.users import new_user

EXAMPLES = 4
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
ENDLESS = "/api/v1/pulse"
_PLACE = re.compile(r"url|address|host|issuer")

schemathesis.serializer.alias("application/zip", "application/octet-stream")


@pytest.fixture
def nowhere():
    """A port that is ours, and that refuses connections."""
    with closing(socket.socket()) as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture
def furnished(make_service, nowhere, tmp_path):
    """A service that has one of most things, and their ids. It has no sandbox, so no generated command runs."""
    service = make_service(sandbox="docker")
    service.environment |= {"ALL_PROXY": nowhere, "NO_PROXY": "127.0.0.1"}
    service.start()
    demo = service.post("/demo")
    key = service.post("/tasks", title="Fix the rounding", start=True, **demo)["key"]
    project = service.project(make_repository(tmp_path / "shop"))
    agent = service.agent(project, "true")
    weekly = {"title": "Weekly", "cron": "0 0 1 1 *", "time_zone": "UTC", "paused": True}
    made = {
        "agent_id": agent,
        "project_id": project,
        "user_id": new_user(service).user,
        "account_id": service.post("/accounts", name="a", kind="openai_api_key", secret="made-up", base_url=nowhere),
        "budget_id": service.post("/budgets", project_id=project["id"], per="day", max_tokens=10**9),
        "recurring_id": service.post("/recurring-tasks", project_id=project["id"], **weekly),
        "attachment_id": service.call("POST", f"/tasks/{key}/attachments?name=a.txt", content="a"),
        "follow_up_id": service.post(f"/tasks/{key}/follow-ups", text="Later", preset="next_week", time_zone="UTC"),
        "memory_id": Caller(f"{service.url}/mcp", service.token).call("propose_decision", task=key, text="Tabs"),
    }
    service.wait_for(key, state="completed")
    return service, {name: each["id"] for name, each in made.items()} | {"key": key}


def aimed(value, name, ids, nowhere):
    """A generated value with real ids in it, and with no address but one that the test holds."""
    if isinstance(value, dict):
        return {field: aimed(each, field, ids, nowhere) for field, each in value.items()}
    if isinstance(value, list):
        return [aimed(each, name, ids, nowhere) for each in value]
    if isinstance(value, str) and (_PLACE.search(name) or "://" in value):
        return nowhere
    return value if value is None else ids.get(name, value)


def test_no_request_gets_a_5xx_or_an_answer_outside_the_schema(furnished, nowhere):
    service, ids = furnished
    schema = schemathesis.openapi.from_dict(service.http.get(f"{service.url}/openapi.json").json())
    operations = [each.ok() for each in schema.get_all_operations() if each.ok().path != ENDLESS]
    headers, faults, accepted = {"Authorization": f"Bearer {service.token}"}, {}, set()
    # Reads come while everything is as it was made, and what is deleted goes before what it belongs to.
    operations.sort(key=lambda each: (each.method != "get", each.method == "delete", -len(each.path)))

    for operation in operations:
        wanted, unwanted = (operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(case=wanted | unwanted, real=st.sampled_from([ids, ids, {}]))
        def attempt(case, real):
            for part in ("path_parameters", "query", "body"):
                setattr(case, part, aimed(getattr(case, part), "", real, nowhere))
            response = case.call(service.url, headers=headers)
            accepted.update([case.operation.label] if response.status_code < 300 else [])
            try:
                case.validate_response(response, checks=CHECKS)
            except FailureGroup as failures:
                faults[case.operation.label] = failures.message

        attempt()

    assert not faults, "\n\n".join(faults.values())
    assert len(accepted) > len(operations) / 3, "Too few requests got past validation to show much."
