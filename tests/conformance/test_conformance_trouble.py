"""Every provider tells the kinds of trouble apart, from structured errors alone."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.model_server import Cut, HttpError, Text
from tests.support.stage import is_empty
from tests.support.subjects import PROVIDERS, REPLY, REQUEST, WITH_ACCOUNTS, WITH_MODELS
from tests.support.waiting import eventually

every_model = pytest.mark.parametrize("provider", WITH_MODELS)
THREE_DAYS = 3 * 24 * 3600
REPORT = "API Error: 401 Unauthorized and 429 Too Many Requests are handled. You've hit your usage limit."


def kinds_of_error(subject):
    return {event["data"]["kind"] for event in subject.events("error")}


@every_model
def test_a_usage_limit_is_waited_out_while_others_work(subject, make_subject):
    subject.model.default = subject.usage_limit(THREE_DAYS)
    subject.start()

    task = subject.wait_for(state="waiting")

    reset = datetime.now(UTC) + timedelta(seconds=THREE_DAYS)
    assert abs(datetime.fromisoformat(task["waiting_until"]) - reset) < timedelta(minutes=2)
    assert (task["column"], task["hold"], kinds_of_error(subject)) == ("in_progress", None, {"usage_limit"})
    subject.post("follow-ups", text="Are you there?")
    make_subject("demo").complete_a_turn()
    assert len(subject.model.requests) == 1
    assert subject.wait_for(state="waiting")["turns"] == 1
    assert subject.events("report") == subject.events("message") == subject.processes() == []


@every_model
@pytest.mark.parametrize("fault", [HttpError(529), HttpError(429), Cut()], ids=["overload", "bare-429", "cut-stream"])
def test_a_passing_fault_backs_off_and_the_task_goes_on_by_itself(subject, fault):
    subject.model.default = fault
    subject.start()

    eventually(lambda: subject.events("error"))
    subject.model.default = subject.reply

    subject.wait_for(state="completed")
    assert kinds_of_error(subject) == {"overloaded"}
    assert subject.heard(REQUEST) == 1
    assert [event["text"] for event in subject.events("message")] == [REPLY]


@every_model
def test_a_bad_request_fails_with_the_providers_words(subject):
    subject.model.default = HttpError(400)
    subject.start()

    task = subject.wait_for(state="failed", turns=1)

    assert "Scripted error 400" in task["reason"]
    assert subject.processes() == []


@pytest.mark.parametrize("provider", WITH_ACCOUNTS)
def test_a_refused_sign_in_pauses_every_agent_on_the_account_until_it_is_renewed(subject):
    service, renewed = subject.service, "sk-made-up-renewed"
    subject.start_busy()
    subject.model.default = lambda request: Text(REPLY) if renewed in str(request.headers) else HttpError(401)
    keys = [subject.key, service.task(subject.project, subject.join(subject.project), title=REQUEST)["key"]]

    for key in keys:
        assert "stoker login" in service.wait_for(key, state="paused")["reason"]
        assert is_empty(service, key)
    service.call("PATCH", f"/accounts/{subject.account['id']}", json={"secret": renewed})

    for key in keys:
        service.wait_for(key, state="completed", turns=2)
    assert [request.mentions(REQUEST) for request in subject.model.requests[-2:]] == [1, 1]


@pytest.mark.parametrize("provider", ["acp"])
def test_an_agent_that_signs_itself_in_fails_when_it_is_refused(subject):
    subject.model.default = HttpError(401)
    subject.start()

    subject.wait_for(state="failed", turns=1)

    assert kinds_of_error(subject) == {"sign_in"}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_report_about_errors_is_no_error(subject):
    subject.will_run(f'echo "{REPORT}"; echo "{REPORT}" >&2')
    subject.model.default = Text(REPORT)

    task = subject.complete_a_turn()

    assert (task["column"], task["turns"], subject.events("error")) == ("in_review", 1, [])
    assert any(REPORT in (event.get("text") or "") for event in subject.events())
