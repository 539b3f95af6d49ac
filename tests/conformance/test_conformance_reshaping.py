"""Every provider can be rewound, forked to, and asked for a handoff."""

import json

import pytest

from tests.support.model_server import Text
from tests.support.subjects import PROVIDERS, REQUEST, WITH_MODELS
from tests.support.waiting import eventually


@pytest.mark.parametrize("provider", PROVIDERS)
def test_after_a_rewind_or_a_fork_the_agent_knows_the_kept_turns_and_no_others(subject, provider):
    service, asks_a_model = subject.service, provider in WITH_MODELS
    subject.complete_a_turn()
    source = subject.key
    subject.will_run("echo wrong > wrong.txt")
    subject.post("follow-ups", text="Wrong request")
    subject.wait_for(state="completed", turns=2)
    subject.will_only_reply()

    subject.post("rewind", turn=0, files=True)
    subject.post("follow-ups", text="Better request")

    subject.wait_for(state="completed", turns=3)
    assert "wrong.txt" not in subject.changes()
    if asks_a_model:
        assert [subject.heard(text) for text in (REQUEST, "Wrong request", "Better request")] == [1, 0, 1]
        subject.model.script(Text("The till wants mending."))

    subject.key = subject.post("fork", context="compact")["key"]
    subject.post("follow-ups", text="Forked request")

    fork = subject.wait_for(state="completed", turns=4)
    assert fork["fork"]["context"] == ("full" if provider == "command" else "compact")
    if asks_a_model:
        assert [subject.heard(text) for text in ("wants mending", "Better request", "Forked request")] == [1, 0, 1]
    # A judge is asked just as a handoff's writer is, so one provider of each driver will do.
    if provider in ("claude-code", "openai"):
        subject.model.script(
            Text(json.dumps({"ranking": [{"task": key, "reason": "Why"} for key in (subject.key, source)]}))
        )
        judgments = f"/groups/{service.post('/groups', tasks=[source, subject.key])['id']}/judgments"
        service.post(judgments)
        ranking = eventually(lambda: service.items(judgments)[0]["ranking"])
        assert [place["task"] for place in ranking] == [subject.key, source]
