"""Every provider outlives the service, and makes the best of a lost sandbox or conversation."""

import shutil
from contextlib import suppress
from datetime import datetime

import psutil
import pytest

from tests.support.model_server import Gate, Text
from tests.support.stage import folder
from tests.support.subjects import PROVIDERS, REPLY, REQUEST, WITH_ACCOUNTS, WITH_MODELS
from tests.support.waiting import eventually


def test_a_crash_in_a_command_or_a_model_call_repeats_nothing_and_loses_no_follow_up(service, make_subject):
    in_command = [make_subject(provider, service) for provider in PROVIDERS]
    in_call = {make_subject(provider, service): Gate(Text(REPLY)) for provider in WITH_MODELS}
    everyone = [*in_command, *in_call]
    for subject in in_command:
        subject.will_be_busy()
    for subject, gate in in_call.items():
        subject.model.script(gate)
    for subject in everyone:
        subject.start()
    for subject in in_command:
        subject.wait_until_busy()
    for gate in in_call.values():
        gate.wait_reached(120)
    for subject in everyone:
        subject.post("follow-ups", text="Sent before the crash")

    service.restart(temporal=True)

    for subject in in_command:
        subject.finish_command()
    for gate in in_call.values():
        gate.release()
    for subject in everyone:
        subject.wait_for(state="completed", turns=2)
        assert (subject.heard(REQUEST), subject.heard("Sent before the crash")) == (1, 1), subject.provider
        assert subject.events("warning") == [], subject.provider
    for subject in in_command:
        assert (subject.launches(), subject.changes()) == (1, ["finished.txt"]), subject.provider


def test_a_wait_for_a_usage_limit_outlives_a_crash_and_delivers_what_was_queued(service, make_subject):
    subjects = [make_subject(provider, service) for provider in WITH_MODELS]
    gates = [Gate(lambda _, subject=subject: subject.usage_limit(8)) for subject in subjects]
    for subject, gate in zip(subjects, gates, strict=True):
        subject.model.script(gate)
        subject.start()
    for gate in gates:
        gate.wait_reached(120)
    resets = {}
    for subject, gate in zip(subjects, gates, strict=True):
        gate.release()
        resets[subject] = datetime.fromisoformat(subject.wait_for(state="waiting")["waiting_until"])
        subject.post("follow-ups", text="Sent while waiting")

    service.restart(temporal=True)

    for subject in subjects:
        subject.wait_for(state="completed")
        assert (subject.heard(REQUEST), subject.heard("Sent while waiting")) == (1, 1), subject.provider
        assert datetime.fromisoformat(subject.events("prompt")[1]["at"]) >= resets[subject], subject.provider


@pytest.mark.parametrize("provider", PROVIDERS)
def test_after_a_lost_sandbox_the_agent_is_told_or_else_held(subject):
    subject.start_busy("echo half > half.txt")

    for process in subject.suspend_processes():
        with suppress(psutil.NoSuchProcess):
            process.kill()

    if subject.provider == "command":
        subject.wait_for(state="interrupted", hold="lost")
    else:
        subject.wait_for(state="completed", turns=1)
        assert "lost" in subject.events("warning")[0]["text"]
    if subject.provider in WITH_MODELS:
        assert subject.heard("may or may not have finished") and subject.heard(REQUEST)
    assert (subject.launches(), subject.changes()) == (1, ["half.txt"])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_an_agent_whose_own_records_are_gone_still_knows_the_history(subject):
    subject.complete_a_turn()
    subject.will_be_busy("echo half > half.txt")
    subject.post("follow-ups", text="Second request")
    subject.wait_until_busy()
    subject.post("stop")
    subject.wait_for(state="interrupted")
    for place in ("transcript", "home"):
        shutil.rmtree(folder(subject.service, subject.key) / place)

    subject.post("follow-ups", text="Third request")

    subject.wait_for(state="completed", turns=3)
    assert [subject.heard(text) for text in (REQUEST, "Second request", "Third request")] == [1, 1, 1]
    assert subject.changes() == ["half.txt"]
    if subject.provider in WITH_MODELS:
        assert subject.heard(REPLY) == 1


# The test's ACP agent has no error for this.
@pytest.mark.parametrize("provider", WITH_ACCOUNTS)
def test_a_conversation_that_is_too_long_goes_on_shortened_with_its_files(subject):
    subject.will_run("echo kept > kept.txt; yes bulky | head -n 4000")
    subject.complete_a_turn()
    eventually(lambda: not subject.processes())
    # Claude Code would first summarise the session by itself, so that is refused too.
    session = subject.model.requests[0].headers.get("x-claude-code-session-id")

    def answer(request):
        if request.mentions("bulky") > 1000 or session in request.headers.values():
            return subject.too_long()
        # It serves as a summary too, which can keep only what it was shown.
        return Text(REQUEST if request.mentions(REQUEST) else "I know of no task.")

    subject.model.default = answer
    subject.post("follow-ups", text="Second request")

    task = subject.wait_for(state=("completed", "failed"), turns=2)
    assert (task["state"], task["latest_update"]) == ("completed", REQUEST), task["reason"]
    assert subject.heard(REQUEST) and subject.heard("Second request")
    assert subject.changes() == ["kept.txt"]
