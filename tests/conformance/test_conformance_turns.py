"""Every provider takes turns and obeys the controls in the same way."""

import psutil
import pytest

from tests.support.model_server import Gate, Shell, Text, Usage
from tests.support.subjects import PROVIDERS, REPLY, REQUEST, WITH_MODELS
from tests.support.waiting import eventually

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
every_model = pytest.mark.parametrize("provider", WITH_MODELS)
# Dollars for a million tokens of input, output and cached input, from the makers' price lists.
PRICES = {"claude-sonnet-4-5": (3, 15, 0.3), "gpt-5.5": (5, 30, 0.5)}
IN_ANOTHER_SESSION = "perl -MPOSIX -e 'fork and exit; setsid; exec qw(sleep 601)' >/dev/null 2>&1"


@every_provider
def test_a_turn_changes_files_and_a_follow_up_keeps_the_conversation(subject):
    subject.will_run('echo one > one.txt; echo "from the tool"; echo "Mended." > "$STOKER_OUTPUT/summary.md"')

    task = subject.complete_a_turn()

    assert (task["column"], task["hold"], task["summary"]) == ("in_review", None, "Mended.")
    assert subject.changes() == ["one.txt"]
    shown = subject.events("output" if subject.provider == "command" else "tool_result")
    assert sum("from the tool" in event["text"] for event in shown) == 1

    subject.will_run("cp one.txt two.txt")
    subject.post("follow-ups", text="Second request")

    subject.wait_for(state="completed", turns=2)
    assert subject.changes() == ["one.txt", "two.txt"]
    assert (subject.heard(REQUEST), subject.heard("Second request")) == (1, 1)
    if subject.provider in WITH_MODELS:
        # A history that is told again holds no tool's output.
        assert (subject.heard("from the tool"), subject.heard(REPLY)) == (1, 1)
        assert [event["text"] for event in subject.events("message")] == [REPLY, REPLY]


@every_provider
def test_a_redirect_ends_the_command_and_goes_on_with_the_instruction(subject):
    subject.start_busy('echo $$ > "$HOME/pid"')
    command = psutil.Process(int(subject.home_file("pid").read_text()))

    subject.post("redirect", text="Do this instead")

    subject.wait_for(state="completed", turns=2)
    assert (subject.heard(REQUEST), subject.heard("Do this instead")) == (1, 1)
    assert command not in subject.processes()
    assert (subject.launches(), subject.changes()) == (1, [])


@every_model
@pytest.mark.parametrize("earlier_turns", [0, 1])
def test_a_redirect_in_a_model_call_loses_no_request(subject, earlier_turns):
    gate = Gate(Text("Too late."))
    subject.model.script(*[Text(REPLY)] * earlier_turns, gate)
    if earlier_turns:
        subject.complete_a_turn()
        subject.post("follow-ups", text="Second request")
    else:
        subject.start()
    gate.wait_reached()

    subject.post("redirect", text="Do this too")

    eventually(lambda: subject.heard("Do this too"))
    gate.release()
    subject.wait_for(state="completed", turns=2 + earlier_turns)
    assert [subject.heard(text) for text in (REQUEST, "Second request", "Do this too")] == [1, earlier_turns, 1]


@every_provider
def test_an_interrupt_ends_the_turn_and_holds_the_queue(subject):
    subject.start_busy()
    subject.post("follow-ups", text="Queued request")

    subject.post("interrupt")

    task = subject.wait_for(state="interrupted")
    assert (task["column"], task["queue_held"], task["turns"]) == ("in_progress", True, 1)
    assert subject.processes() == []


@every_provider
def test_a_pause_freezes_every_process_until_it_is_lifted(subject):
    subject.start_busy(IN_ANOTHER_SESSION)

    subject.post("pause")

    subject.wait_for(state="paused")
    # A shell that is stopped while it starts a child waits in the kernel instead.
    frozen = {psutil.STATUS_STOPPED, psutil.STATUS_DISK_SLEEP}
    eventually(lambda: subject.processes() and {each.status() for each in subject.processes()} <= frozen)
    subject.finish_command()
    subject.post("resume")
    subject.wait_for(state="completed", turns=1)
    assert (subject.launches(), subject.changes()) == (1, ["finished.txt"])


@every_provider
def test_a_stop_leaves_no_process_and_keeps_the_work(subject):
    subject.start_busy(f"echo half > half.txt; {IN_ANOTHER_SESSION}")
    eventually(lambda: [each for each in subject.processes() if each.name() == "sleep" and "601" in each.cmdline()])

    subject.post("stop")

    subject.wait_for(state="interrupted", hold="stopped", column="todo")
    assert subject.processes() == []
    assert subject.changes() == ["half.txt"]


@every_provider
def test_an_agent_that_is_stuck_is_noticed_and_takes_a_follow_up(subject):
    subject.complete_a_turn()
    subject.service.call("PATCH", f"/agents/{subject.agent['id']}", json={"stall_limit_seconds": 4})
    subject.will_be_busy()
    subject.post("follow-ups", text="Second request")
    subject.wait_until_busy()

    subject.suspend_processes()

    task = subject.wait_for(state="interrupted", hold="stalled")
    assert "no sign of life" in task["reason"]
    assert subject.processes() == []
    subject.service.call("PATCH", f"/agents/{subject.agent['id']}", json={"stall_limit_seconds": 600})
    subject.post("follow-ups", text="Third request")
    subject.wait_for(state="completed", turns=3)
    assert subject.heard("Third request") == 1


@every_provider
def test_an_agent_that_is_stuck_can_be_stopped(subject):
    subject.start_busy()
    subject.suspend_processes()

    subject.post("stop")

    subject.wait_for(state="interrupted", hold="stopped")
    assert subject.processes() == []


@every_model
def test_usage_and_cost_add_up_over_a_follow_up_a_stop_and_a_resume(subject):
    used = Usage(input=1000, output=200, cache_read=3000)
    subject.model.script(Shell("true", usage=used), Text("One.", used), Text("Two.", used))
    subject.complete_a_turn()
    subject.post("follow-ups", text="Second request")
    subject.wait_for(state="completed", turns=2)
    subject.model.script(Shell("true", usage=used), gate := Gate(Text("Four.", used)))
    subject.post("follow-ups", text="Third request")
    gate.wait_reached()
    subject.post("stop")
    subject.wait_for(state="interrupted")
    subject.post("follow-ups", text="Fourth request")
    eventually(lambda: subject.heard("Fourth request"))
    gate.release()

    usage = subject.wait_for(state="completed", turns=4)["usage"]

    tokens = (usage["input_tokens"], usage["output_tokens"], usage["cache_read_tokens"])
    assert tokens == (5000, 1000, 15000)
    prices = PRICES[subject.model.requests[-1].body["model"]]
    assert usage["cost_usd"] == pytest.approx(sum(n * price for n, price in zip(tokens, prices, strict=True)) / 1e6)


@pytest.mark.parametrize("provider", ["command", "demo"])
def test_an_agent_without_a_model_uses_nothing(subject):
    usage = subject.complete_a_turn()["usage"]

    assert (usage["input_tokens"], usage["output_tokens"], usage["cost_usd"]) == (0, 0, 0)
