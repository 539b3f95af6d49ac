"""Where tasks run while every worker is well."""

import io
import zipfile

from tests.cli.commanding import answer, ok, refusal
from tests.support.inside import Preview, app_in, project_with_app, terminal
from tests.support.members import new_member, on_board
from tests.support.stage import folder, reached, release, until
from tests.support.subjects import ClaudeCode
from tests.support.waiting import eventually

BUSY = f'cat >> told; touch "$HOME/busy"; {until("go")}'


def test_workers_fill_up_and_keep_their_tasks_until_they_are_drained(start_cluster):
    cluster = start_cluster(max_turns=1)
    api, project = cluster.api, cluster.api.project()
    agent = api.agent(project, BUSY, max_parallel=10)
    one = cluster.add_worker("one")
    first = api.task(project, agent, title="first")["key"]
    reached(one, first, "busy")
    second = api.task(project, agent)["key"]
    eventually(lambda: "Every worker is at its limit" in api.get(second)["reason"])

    two = cluster.add_worker("two")
    reached(two, second, "busy")
    release(one, first, "go")
    api.wait_for(first, state="completed", worker="one")
    third = api.task(project, agent)["key"]
    reached(one, third, "busy")
    release(two, second, "go")
    api.wait_for(second, state="completed")

    # It waits for its own worker, and lets a later task have the other.
    api.post(f"/tasks/{first}/follow-ups", text="more")
    eventually(lambda: "Its sandbox is on one" in api.get(first)["reason"])
    fourth = api.task(project, agent)["key"]
    reached(two, fourth, "busy")
    release(two, fourth, "go")
    assert "checked in a moment ago" in refusal(api, 4, "worker", "forget", "one")

    assert answer(api, "worker", "drain", "one", "--no-wait")["state"] == "draining"
    reached(two, first, "busy")
    assert (folder(two, first) / "workspace" / "told").read_text().split() == ["first", "more"]
    assert api.get(third)["state"] == "running"
    release(one, third, "go")
    assert "one is empty" in ok(api, "worker", "drain", "one").stdout
    assert list((one.home / "sandboxes").iterdir()) == []

    api.post(f"/tasks/{third}/follow-ups", text="later")
    eventually(lambda: "Every worker is at its limit" in api.get(third)["reason"])
    ok(api, "worker", "enable", "one")
    reached(one, third, "busy")
    assert [each["turns"] for each in answer(api, "worker", "list")] == [1, 1]
    assert len(api.items("/audit-log", kind="worker")) == 2

    stranger = cluster.new_machine("stranger").cli("worker", "--sandbox", "docker")
    assert (stranger.returncode, "All must have the same" in stranger.stderr) == (1, True)


def test_draining_now_takes_a_conversation_along(start_cluster, model, tmp_path):
    cluster = start_cluster()
    one = cluster.add_worker("one")
    subject = ClaudeCode("claude-code", one, model, tmp_path)
    subject.start_busy("echo half > half.txt")
    cluster.add_worker("two")

    assert "one is empty" in ok(cluster.api, "worker", "drain", "one", "--now").stdout
    subject.wait_for(state="completed", worker="two")
    assert (subject.changes(), subject.heard("Mend the till"), subject.heard("cut short") > 0) == (
        ["half.txt"],
        1,
        True,
    )


def test_an_api_reaches_into_a_sandbox_on_another_machine(start_cluster, tmp_path):
    cluster = start_cluster()
    api, worker = cluster.api, cluster.add_worker("one")
    project = project_with_app(api, tmp_path)
    key = api.task(project, api.agent(project, "cat > told; echo told > .gitignore; date +%N >> turns"))["key"]
    path = f"/tasks/{key}"
    api.wait_for(key, state="completed")
    api.post(f"{path}/follow-ups", text="again")
    api.wait_for(key, state="completed", turns=2)

    assert api.http.get(f"{path}/files/content?path=told").text.strip() == "again"
    assert on_board(api).http.get(f"{path}/files").status_code == 200
    assert new_member(api, project, "developer").http.get(f"{path}/files").status_code in (403, 404)
    forged = worker.http.get(f"{path}/files", headers={"Host": "evil.example", "Stoker-Relay": "AAAA"})
    assert forged.status_code == 403
    package = zipfile.ZipFile(io.BytesIO(api.http.get(f"{path}/export?workspace=full").content))
    assert any(name.endswith("/told") for name in package.namelist())
    api.post(f"{path}/rewind", turn=0, files=True)
    assert len((folder(worker, key) / "workspace" / "shop" / "turns").read_text().split()) == 1

    api.call("DELETE", f"{path}/sandbox")
    api.wait_for(key, worker=None)
    with terminal(api, key) as shell:
        assert shell.state()["state"] == "open"
        assert str(worker.home) in shell.run("pwd")
    api.post(f"{path}/app/start")
    app_in(api, key, "running")
    preview = Preview(api, key)
    preview.enter()
    assert preview.request().status_code == 200
    assert "stoker-relay" not in preview.request("POST", "/echo", b"body").text.lower()

    worker.kill()
    refused = api.http.get(f"{path}/files")
    assert (refused.status_code, "one, the worker" in refused.json()["detail"]) == (503, True)
    assert api.http.get(f"{path}/diff").status_code == 200
