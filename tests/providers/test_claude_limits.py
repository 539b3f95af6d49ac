"""The real Claude Code: what it spends, how long it waits, and what it keeps when it is killed."""

from datetime import UTC, datetime

import pytest

from tests.support.model_formats import error_document
from tests.support.model_server import Cut, Gate, HttpError, Shell, Text, ToolCall, Usage
from tests.support.stage import folder, is_empty
from tests.support.waiting import eventually

pytestmark = pytest.mark.parametrize("provider", ["claude-code"])
# At $3 a million.
THREE_CENTS = Usage(input=10_000, output=0)


def test_a_plans_usage_windows_show_on_its_account(subject):
    subject.model.default = subject.usage_limit(3600)
    subject.start()

    reset = subject.wait_for(state="waiting")["waiting_until"]

    (account,) = (each for each in subject.service.items("/accounts") if each["id"] == subject.account["id"])
    assert account["windows"] == [
        {"name": "five_hour", "used": 0.25, "resets_at": reset},
        {"name": "seven_day", "used": 1, "resets_at": reset},
    ]


@pytest.mark.parametrize("seconds", [30, 600])
def test_a_keys_retry_after_is_waited_out_by_stoker(subject, seconds):
    subject.account_kind = "anthropic_api_key"
    subject.account = subject.new_account()
    subject.agent = subject.join(subject.project)
    subject.model.default = HttpError(429, {"retry-after": seconds})
    began = datetime.now(UTC)
    subject.start()

    until = datetime.fromisoformat(subject.wait_for(state="waiting")["waiting_until"])

    # The CLI adds up to a quarter, at random.
    assert (until - began).total_seconds() >= seconds
    assert (until - datetime.now(UTC)).total_seconds() <= seconds * 1.25
    assert (len(subject.model.requests), subject.processes()) == (1, [])
    assert subject.events("error")[0]["data"] == {"kind": "usage_limit"}


def test_an_empty_balance_is_a_usage_limit(subject):
    body = error_document(400, "Your credit balance is too low to access the Anthropic API.")
    subject.model.script(HttpError(400, body=body))

    subject.complete_a_turn()

    assert [event["data"]["kind"] for event in subject.events("error")] == ["usage_limit"]


@pytest.mark.parametrize(
    ("fault", "bound"),
    [(Gate(Text("Too late.")), "API_TIMEOUT_MS"), (Cut(silent=True), "CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS")],
    ids=["no-answer", "silent-stream"],
)
def test_a_model_that_falls_silent_is_given_up_on(subject, fault, bound):
    variables = {bound: "1000", "CLAUDE_CODE_MAX_RETRIES": "0"}
    subject.service.call("PATCH", f"/projects/{subject.project['id']}", json={"variables": variables})
    subject.model.script(fault)
    subject.start()

    errors = eventually(lambda: subject.events("error"))

    assert errors[0]["data"] == {"kind": "overloaded"}
    assert Cut().step.text not in [event["text"] for event in subject.events("message")]


def test_a_budget_holds_while_the_service_is_down_and_each_run_has_all_of_its_own(provider, service, make_subject):
    subject = make_subject(provider, service)
    service.post("/budgets", project_id=subject.project["id"], per="run", max_cost_usd=0.10)
    subject.model.script(Shell("true", usage=THREE_CENTS), Text("One.", THREE_CENTS))
    subject.complete_a_turn()
    subject.model.default = Shell("true", usage=THREE_CENTS)
    subject.model.script(gate := Gate(subject.model.default))
    subject.post("follow-ups", text="Spend")
    gate.wait_reached()
    service.kill()

    gate.release()

    journal = service.home / "sandboxes" / subject.key / "out" / "agent-1-0.journal"
    eventually(lambda: "budget_exhausted" in journal.read_text())
    assert len(subject.model.requests) == 2 + 4
    service.start()
    task = subject.wait_for(state="interrupted", hold="budget")
    assert task["usage"]["cost_usd"] == pytest.approx(6 * 0.03)
    assert is_empty(service, subject.key)


def test_a_subagents_use_is_counted_once_and_before_its_turn_ends(subject):
    delegate = ToolCall("Agent", {"description": "Look", "prompt": "Look around", "subagent_type": "general-purpose"})
    large = Usage(input=1000, output=200)
    subject.model.script(delegate, Shell("true", usage=large), Text("Seen.", large), gate := Gate(Text("Done.")))
    subject.start()
    gate.wait_reached()
    eventually(lambda: subject.service.get(subject.key)["usage"]["input_tokens"] == 2100)

    gate.release()

    usage = subject.wait_for(state="completed")["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (2200, 440)
    assert usage["cost_usd"] == pytest.approx((2200 * 3 + 440 * 15) / 1e6)
    assert [event["text"] for event in subject.events("message")] == ["Done."]


def test_the_clis_guess_at_an_unknown_models_price_is_not_shown(subject):
    subject.service.call("PATCH", f"/agents/{subject.agent['id']}", json={"model": "house-model"})

    usage = subject.complete_a_turn()["usage"]

    assert (usage["input_tokens"], usage["cost_usd"]) == (100, None)


def test_a_base_url_that_ends_in_v1_is_named_as_a_cause(subject):
    subject.service.call("PATCH", f"/accounts/{subject.account['id']}", json={"base_url": f"{subject.model.url}/v1"})
    subject.start()

    assert "base URL" in subject.wait_for(state="failed")["reason"]


def test_a_request_that_is_too_long_for_any_session_fails_instead_of_looping(subject):
    subject.model.default = subject.too_long()
    subject.start()

    assert "too long" in subject.wait_for(state="failed", turns=1)["reason"]


def test_the_transcript_is_written_before_each_step_so_that_a_kill_loses_none(subject):
    """CLAUDE_CODE_EAGER_FLUSH is in no manual. Without it, the model is asked before the prompt is on disk."""
    transcripts = []

    def look_then_die(request):
        session = request.headers["x-claude-code-session-id"]
        files = (folder(subject.service, subject.key) / "transcript" / "claude" / "projects").glob(f"*/{session}.jsonl")
        transcripts.extend(file.read_text() for file in files)
        return Shell("kill -KILL $PPID")

    subject.complete_a_turn()
    subject.model.script(look_then_die)
    subject.post("follow-ups", text="Second request")

    subject.wait_for(state="completed", turns=2)
    assert ["Second request" in transcript for transcript in transcripts] == [True]
    assert len(subject.events("warning")) == subject.heard("kill -KILL") == 1
