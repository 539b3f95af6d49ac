"""Whatever an agent prints or leaves behind, its task ends in a true state."""

import pytest

from store import tasks, turns
from tests.support.stage import is_empty, journals, run_command, run_fake_claude
from tests.support.waiting import eventually
from tests.team.personal import in_store


def test_any_bytes_become_text(shared_service):
    key = run_command(shared_service, r"printf 'a\0b\n\377\376\r\n\n\355\240\200\nno end'")

    shared_service.wait_for(key, state="completed")

    assert shared_service.output(key) == ["a\ufffdb", "\ufffd" * 2, "", "\ufffd" * 3, "no end"]


def test_a_20_mb_line_is_cut_and_marked(shared_service):
    key = run_command(shared_service, r"head -c 20000000 /dev/zero | tr '\0' x; echo; echo result")

    shared_service.wait_for(key, state="completed")

    huge, result = shared_service.output(key)
    assert huge == "x" * 200_000 + "… [cut: 19,800,000 more characters]"
    assert result == "result"


def test_a_cli_that_prints_20_mb_and_replies_with_5_mb_completes(fake_cli_service):
    script = """
        reply({"type": "tool_result", "tool_use_id": "1", "content": "x" * 20_000_000}, role="user")
        reply({"type": "text", "text": "y " * 2_500_000})
        finish("y " * 2_500_000)
    """
    key = run_fake_claude(fake_cli_service, script)

    fake_cli_service.wait_for(key, state="completed")

    for kind in ("tool_result", "message", "report"):
        assert fake_cli_service.events(key, kind)[0]["text"].endswith(" more characters]")


def test_the_pieces_of_a_streaming_reply_cost_no_commits(fake_cli_service):
    script = """
        import time
        for _ in range(100):
            say(type="stream_event", event={"type": "content_block_delta"})
            time.sleep(0.003)
        finish()
    """
    key = run_fake_claude(fake_cli_service, script)

    fake_cli_service.wait_for(key, state="completed")

    turn = in_store(fake_cli_service, lambda tx: turns.latest(tx, tasks.get(tx, key)))
    # Its time is stored once a second.
    assert turn.revision < 10 + turn.active_seconds


def test_malformed_and_wrongly_typed_lines_do_not_cost_the_result(fake_cli_service):
    script = r"""
        sys.stdout.buffer.write(b'{"type":\n\xff\x00\n[1]\n7\n{"type":7}\n' + b"[" * 100_000 + b"\n")
        deep = json.loads("[" * 500 + "]" * 500)
        for odd in (None, 7, -1, 10**400, float("nan"), "text", "\ud800\0", [7, None], {"text": 7}, deep):
            reply(odd, {"type": "text", "text": odd}, {"type": "tool_use", "id": "1", "name": "Bash", "input": odd})
            reply({"type": "tool_result", "tool_use_id": "1", "content": odd}, role="user")
            reply({"type": "tool_result", "tool_use_id": "1", "content": [odd]}, role="user")
            say(type="assistant", session_id=odd, message={"content": []})
            say(type="system", subtype="api_retry", error=odd)
            say(type="system", subtype="api_retry", attempt=odd, written_at=odd, error_status=odd, retry_delay_ms=odd)
            say(type="assistant", error=odd, message={"model": "<synthetic>"})
            info = {"status": "rejected", "resetsAt": odd, "rateLimitType": "five_hour", "utilization": odd}
            say(type="rate_limit_event", rate_limit_info=info | {"unifiedWindows": odd})
            usage = {"input_tokens": odd, "output_tokens": odd, "cache_read_input_tokens": odd}
            say(type="stream_event", event={"type": "message_start", "message": {"model": odd, "usage": usage}})
            say(type="stream_event", event={"type": "message_start", "message": {"model": "m", "usage": usage}})
            say(type="stream_event", event={"type": "message_delta", "usage": usage})
        finish("All done.", model_usage_since_last_result={"m": {"costUSD": "free"}, "n": 7}, errors=7)
    """
    key = run_fake_claude(fake_cli_service, script)

    task = fake_cli_service.wait_for(key, state=("completed", "failed"))

    assert fake_cli_service.events(key)[-2]["text"] == "All done."
    assert task["usage"]["input_tokens"] == 7


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("sys.exit(0)", "exit status 0 and no result"),
        ("finish(7, is_error=True, errors=7, terminal_reason='odd')", "failed: odd"),
        ("finish('No such session', is_error=True, startup_failure_reason='resume_target_not_found')", "No such"),
    ],
)
def test_a_cli_that_gives_no_result_fails_with_the_cause(fake_cli_service, script, cause):
    key = run_fake_claude(fake_cli_service, script)

    assert cause in fake_cli_service.wait_for(key, state="failed")["reason"]


def test_a_command_ends_with_its_result_though_children_hold_its_output(each_shared_service):
    key = run_command(each_shared_service, "sleep 600 & setsid sleep 601 & (setsid sleep 602 &); echo result")

    each_shared_service.wait_for(key, state="completed")

    assert each_shared_service.output(key) == ["result"]
    assert is_empty(each_shared_service, key)


def test_a_cli_that_waits_on_a_child_after_its_result_is_ended_with_the_result_kept(fake_cli_service):
    script = "import subprocess; finish('Kept.'); subprocess.run(['sleep', '600'], start_new_session=True)"
    key = run_fake_claude(fake_cli_service, script)

    fake_cli_service.wait_for(key, state="completed")

    eventually(lambda: is_empty(fake_cli_service, key) and not journals(fake_cli_service, key))
    assert fake_cli_service.events(key, "report")[0]["text"] == "Kept."


def test_one_of_five_loud_agents_is_stopped_and_the_others_lose_nothing(shared_service):
    service = shared_service
    earlier = len(service.log())
    stopped = run_command(service, "seq 20000; while echo more; do sleep 0.01; done")
    others = [run_command(service, "seq 20000") for _ in range(4)]
    service.wait_for(stopped, latest_update="more")

    service.post(f"/tasks/{stopped}/stop")

    service.wait_for(stopped, state="interrupted", hold="stopped")
    assert is_empty(service, stopped)
    for key in others:
        service.wait_for(key, state="completed")
        logs = service.items(f"/tasks/{key}/logs", limit=1000)
        assert [int(event["text"]) for event in logs] == list(range(1, 20001))
    assert "Traceback" not in service.log()[earlier:]


def test_endless_output_meets_the_limit(start_service):
    service = start_service(turn_output_limit_mb=5, turn_output_limit_lines=10_000)
    # Many lines, one line without end, and a journal that only claims to be long.
    commands = ("yes", "cat /dev/zero", 'truncate -s 1T "$HOME"/../out/*.journal; sleep 600')

    for command in commands:
        key = run_command(service, command)
        task = service.wait_for(key, state="interrupted", hold="output_limit")
        assert "STOKER_TURN_OUTPUT_LIMIT" in task["reason"]
        assert is_empty(service, key)
        assert journals(service, key) == []


def test_links_and_pipes_that_an_agent_plants_are_not_followed(each_shared_service, tmp_path):
    service, private = each_shared_service, tmp_path / "private"
    private.mkdir()
    (private / "file").write_text("private words\n0\n")
    outbox = 'cd "$HOME/../out"'
    reports = f'cd "$STOKER_OUTPUT"; ln -s {private}/file summary.md; mkfifo commit-message.txt; ln -s {private} all'
    litter = f"{outbox}; ln -s {private} folder; mkfifo pipe; mkdir -p a/b; ln -s {private}/file agent-1-0.journal"
    planted = run_command(service, f"{reports}; {litter}")
    swapped = [
        run_command(service, f"{outbox}; rm *.journal; {plant} agent-0-0.journal")
        for plant in (f"ln -s {private}/file", "mkfifo", "mkdir")
    ]
    jammed = run_command(service, f"{outbox}; mkfifo agent-0-0.exit", time_limit_seconds=3)

    for key in (planted, *swapped, jammed):
        task = service.wait_for(key, state=("completed", "interrupted"))
        assert (task["summary"], task["commit_message"], journals(service, key)) == (None, None, [])
        assert "private words" not in str(service.events(key))
        assert is_empty(service, key)
    assert (private / "file").read_text() == "private words\n0\n"
