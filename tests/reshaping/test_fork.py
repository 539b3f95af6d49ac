import json
import shutil

import pytest

from tests.reshaping.shaping import OBEYS, Workshop
from tests.support.stage import folder, reached, release, until
from tests.support.waiting import eventually

WRITES_HANDOFFS = f"""case $STOKER_TASK in
    LD-*) touch "$HOME/asked"; {until("go")}; printf 'Thinking.\\n# Handoff\\nThe gist of it.\\n';;
    *) {OBEYS};;
esac"""


@pytest.fixture
def shop(shared_service, tmp_path):
    return Workshop(shared_service, tmp_path)


def test_a_fork_is_independent_and_outlives_its_source(shop):
    service, long = shop.service, "word " * 10_000 + "the end"
    setup = {"variables": {"A": "b"}, "metadata": {"ticket": 7}, "links": ["https://example.com/7"], "effort": "high"}
    key = shop.finished(
        f"echo zero | tee zero # {long}", "echo > one", attachment_ids=[shop.upload("a.txt", "A")], **setup
    )
    (shop.clone(key) / "by-hand").touch()

    at_end, early = shop.post(key, "fork"), shop.post(key, "fork", turn=0, title="Early")

    assert {name: at_end[name] for name in setup} == setup
    assert (at_end["state"], at_end["forked_from"], at_end["usage"]["tokens"]) == ("staged", key, 0)
    assert [each["key"] for each in service.items(f"/tasks/{key}/forks")] == [at_end["key"], early["key"]]
    assert [shop.changes(each["key"]) for each in (at_end, early)] == [["by-hand", "one", "zero"], ["zero"]]
    assert (service.output(early["key"]), len(service.events(early["key"], "prompt"))) == (["zero"], 1)
    assert shop.changes(key) == ["one", "zero"]
    assert [each["turn"] for each in service.items(f"/tasks/{at_end['key']}/follow-ups", sent=True)] == [1]

    service.call("DELETE", f"/tasks/{key}?force=true")
    eventually(lambda: not (service.home / "git/checkpoints" / key).exists())
    prompt = shop.turn(early["key"], "echo > other")
    assert [long in prompt, "echo > one" in prompt] == [True, False]
    (attached,) = (line for line in prompt.splitlines() if line.endswith("/a.txt"))
    assert (folder(service, early["key"]) / attached.removeprefix("- ")).read_text() == "A"
    assert (sorted(shop.files(early["key"])), service.get(early["key"])["forked_from"]) == (["other", "zero"], None)
    assert shop.post(at_end["key"], "rewind", turn=0, files=True)["changed_files"] == 1


def test_a_compact_fork_waits_for_its_handoff_and_keeps_the_whole_record(shop):
    service, key = shop.service, shop.finished("echo from the first", "echo > one")
    shutil.rmtree(folder(service, key))

    fork = shop.post(key, "fork", context="compact", agent_id=shop.hire(WRITES_HANDOFFS)["id"])

    writer, key = fork["fork"]["writer"], fork["key"]
    shop.post(key, "follow-ups", text="$ echo > two")
    assert writer in service.wait_for(key, state="waiting")["reason"]
    reached(service, writer, "asked")
    assert "echo from the first" in service.get(writer)["description"]
    release(service, writer, "go")
    assert service.wait_for(key, state="completed")["fork"]["context"] == "compact"
    assert service.call("GET", f"/tasks/{key}/handoff") == {"text": "# Handoff\nThe gist of it."}
    prompt, kept = shop.prompt(key), folder(service, key) / "task-output/fork-context"
    assert ["The gist" in prompt, "fork-context" in prompt, "echo from the first" in prompt] == [True, True, False]
    assert "echo from the first" in (kept / "instructions.md").read_text()
    assert "echo > one" in (kept / "follow-ups.md").read_text()
    assert "    from the first\n" in (kept / "transcript.md").read_text()
    assert "from the first" in [json.loads(line)["text"] for line in (kept / "events.jsonl").read_text().splitlines()]
    assert shop.changes(key) == ["one", "two"]


def test_with_no_handoff_to_be_had_a_fork_has_the_full_history_and_says_so(service, tmp_path):
    # The shared service may hold another test's key.
    shop = Workshop(service, tmp_path)
    key = shop.finished("echo from the first")
    keyless = shop.hire(None, provider="codex")

    assert "no key" in shop.post(key, "fork", context="compact", agent_id=keyless["id"])["fork"]["fallback"]

    fork = shop.post(key, "fork", context="compact")["key"]
    assert "held no handoff" in service.wait_for_output(fork, "has the full history")["text"]
    assert "echo from the first" in shop.turn(fork, "true")
    assert service.http.get(f"/tasks/{fork}/handoff").status_code == 404


def test_autopilot_leaves_a_fork_alone_and_a_refused_one_leaves_nothing(shared_service, tmp_path):
    shop = Workshop(shared_service, tmp_path, settings={"autopilot": True})
    key = shop.finished("echo > zero")
    stores = shared_service.home / "git/checkpoints"
    before = {*stores.iterdir()}
    assert shop.refusal(key, "fork", agent_id="agt_none")[0] == 422
    assert {*stores.iterdir()} <= before

    fork = shop.post(key, "fork")["key"]

    shared_service.wait_for(shop.start("true", start=False), state="completed")
    assert shared_service.get(fork)["state"] == "staged"
