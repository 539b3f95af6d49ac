"""A task changes its account or its provider between turns."""

import pytest

from tests.support.subjects import REPLY, REQUEST, WITH_ACCOUNTS, WITH_MODELS


def signed_with(subject, account):
    return account["secret"] in str(subject.model.requests[-1].headers)


@pytest.mark.parametrize("provider", WITH_ACCOUNTS)
def test_another_account_carries_on_the_same_conversation_also_past_a_limit(subject):
    second, third = subject.new_account(), subject.new_account()
    subject.will_run("echo from the tool")
    subject.complete_a_turn()
    assert signed_with(subject, subject.account)

    subject.edit(account_id=second["id"])
    subject.model.script(subject.usage_limit(3600))
    subject.post("follow-ups", text="Second request")
    subject.wait_for(state="waiting", turns=2)
    assert signed_with(subject, second)
    subject.edit(account_id=third["id"])

    subject.wait_for(state="completed", turns=3)
    assert signed_with(subject, third)
    # A history that is told again holds no tool's output.
    assert [subject.heard(text) for text in (REQUEST, "from the tool", "Second request")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("provider", "other"),
    list(zip(WITH_MODELS, ("codex", "anthropic", "openai", "command", "claude-code"), strict=True)),
)
def test_another_provider_is_told_the_history_and_so_is_the_first_on_its_return(subject, make_subject, other):
    stand_in = make_subject(other)
    subject.will_run("echo kept >> kept.txt")
    subject.complete_a_turn()
    subject.will_only_reply()
    stand_in.key = subject.key

    subject.edit(agent_id=stand_in.join(subject.project)["id"])
    subject.post("follow-ups", text="Second request")

    subject.wait_for(state="completed", turns=2)
    remembered = int(other in WITH_MODELS)
    assert [stand_in.heard(text) for text in (REQUEST, REPLY, "Second request")] == [remembered, remembered, 1]

    subject.edit(agent_id=subject.agent["id"])
    subject.post("follow-ups", text="Third request")

    subject.wait_for(state="completed", turns=3)
    assert [subject.heard(text) for text in (REQUEST, "Second request", "Third request")] == [1, 1, 1]
    assert subject.changes() == ["kept.txt"]
