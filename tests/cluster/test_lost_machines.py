"""What becomes of a task whose worker falls silent."""

from contextlib import ExitStack, closing

import psutil
import pytest

from tests.cli.commanding import ok
from tests.inside.test_editor_eviction import attach, settle_on
from tests.support.members import new_member, share
from tests.support.model_server import ModelServer, Shell
from tests.support.stage import folder, home_file, reached, release, run_claude, run_command, until, wrapper
from tests.support.subjects import KINDS, REQUEST
from tests.support.waiting import eventually

LEASE = 4
TICKING = 'touch "$HOME/busy"; while sleep 0.1; do date +%s%N >> "$HOME/ticks"; done'


def ticks(worker, key):
    return [int(line) for line in home_file(worker, key, "ticks").read_text().split()]


def test_tasks_wait_for_a_silent_worker_and_go_on_when_it_returns(start_cluster):
    cluster = start_cluster(lease_seconds=LEASE)
    api, one = cluster.api, cluster.add_worker("one")
    script = f'echo before; touch "$HOME/busy"; {until("go")}; echo after; touch "$HOME/done"'
    working, stopped = run_command(api, script), run_command(api, script)
    leased = run_command(api, TICKING, api.project(settings={"takeover": True}))
    idle = run_command(api, "cat")
    api.wait_for(idle, state="completed")
    for key in (working, stopped, leased):
        reached(one, key, "busy")
    its_wrapper = wrapper(one, leased)
    # Its agent has a lease, and is frozen. But nobody takes it over any more.
    api.call("PATCH", f"/projects/{api.get(leased)['project_id']}", json={"settings": {"takeover": False}})
    cluster.add_worker("two")

    with cluster.frozen("one"):
        assert "`stoker worker forget one`" in api.wait_for(working, state="waiting")["reason"]
        assert "could not be checked" in api.http.delete(f"/tasks/{working}").json()["detail"]
        assert "one, is silent" in api.post(f"/tasks/{stopped}/stop")["reason"]
        api.post(f"/tasks/{idle}/follow-ups", text="again")
        assert "one, is silent" in api.wait_for(idle, state="waiting")["reason"]
        release(one, working, "go")
        reached(one, working, "done")
        eventually(lambda: its_wrapper.status() == psutil.STATUS_STOPPED)
        # As on a full disk.
        (folder(one, leased) / "out" / "lease.lapsed").unlink()

    api.wait_for(working, state="completed", turns=1, worker="one")
    assert api.output(working) == ["before", "after"]
    api.wait_for(stopped, state="interrupted")
    api.wait_for(idle, state="completed", turns=2, worker="one")
    so_far = len(ticks(one, leased))
    eventually(lambda: len(ticks(one, leased)) > so_far + 15)
    api.wait_for(leased, state="running", worker="one")


def test_a_forgotten_workers_tasks_go_on_from_their_last_checkpoints(start_cluster, tmp_path_factory):
    cluster = start_cluster(lease_seconds=LEASE, checkpoint_seconds=1)
    api, one = cluster.api, cluster.add_worker("one")
    with ExitStack() as models:
        subjects = {
            provider: KINDS[provider](
                provider, one, models.enter_context(closing(ModelServer())), tmp_path_factory.mktemp(provider)
            )
            for provider in ("claude-code", "anthropic", "command")
        }
        for subject in subjects.values():
            subject.complete_a_turn()
            subject.will_be_busy("echo half > half.txt")
            subject.post("follow-ups", text="Now the drawer")
            subject.wait_until_busy()
        stopped, deleted = run_command(api, TICKING), run_command(api, TICKING)
        reached(one, stopped, "busy"), reached(one, deleted, "busy")
        for subject in subjects.values():
            eventually(lambda subject=subject: subject.changes() == ["half.txt"])

        cluster.turn_off("one")
        api.post(f"/tasks/{stopped}/stop")
        api.call("DELETE", f"/tasks/{deleted}?force=true")
        cluster.wait_for_worker("one", state="silent")
        ok(api, "worker", "forget", "one")
        assert api.get(stopped)["state"] == "interrupted"
        two = cluster.add_worker("two")

        for provider, subject in subjects.items():
            subject.service = api
            if provider == "command":
                # It cannot be told what happened, so it is not run again unasked.
                subject.wait_for(hold="lost", turns=2)
            else:
                subject.wait_for(state="completed", turns=2, worker="two")
                assert all(map(subject.heard, (REQUEST, "Now the drawer", "machine that you worked on was lost")))
                assert (folder(two, subject.key) / "workspace" / "till" / "half.txt").exists()
            assert not home_file(two, subject.key, "launches").exists()
            assert subject.changes() == ["half.txt"]

    namesake = cluster.new_machine("namesake", worker_name="one").start("worker")
    cluster.wait_for_worker("one", state="ready")
    assert "one is empty" in ok(api, "worker", "drain", "one").stdout
    namesake.stop()

    # Its name is taken, which must not keep it from standing down.
    one.start("worker")
    key = subjects["anthropic"].key
    api.wait_for_output(key, f"one-{(one.home / 'worker').read_text()} has stood down")
    (aside,) = (one.home / "sandboxes").glob(f"{key}.left-*")
    assert (aside / "workspace" / "till" / "half.txt").exists()
    eventually(lambda: not list((one.home / "sandboxes").glob(f"{deleted}*")))
    api.call("DELETE", f"/tasks/{key}?force=true")
    eventually(lambda: not aside.exists())


@pytest.mark.parametrize("sandbox", ["host", "docker"])
def test_an_agent_is_frozen_before_its_task_is_taken_over(start_cluster, model, request, sandbox):
    engine = request.getfixturevalue("docker_engine") if sandbox == "docker" else None
    if engine:
        model.serve_containers(engine)
    cluster = start_cluster(lease_seconds=LEASE, checkpoint_seconds=1, engine=engine)
    api, one = cluster.api, cluster.add_worker("one")
    # One ticker leaves the agent's session, as a daemon does.
    model.script(Shell(f"echo half > half.txt; setsid sh -c '{TICKING}' & {TICKING}"), Shell(TICKING))
    key = run_claude(api, model, project := api.project(settings={"takeover": True}))
    eventually(lambda: api.items(f"/tasks/{key}/changes"))
    two = cluster.add_worker("two")

    with cluster.frozen("one"):
        reached(two, key, "ticks")
        # Or a stall as long as the short lease would move it back.
        api.call("PATCH", f"/projects/{project['id']}", json={"settings": {"takeover": False}})
        eventually(lambda: len(ticks(two, key)) > 3)
        assert max(ticks(one, key)) < min(ticks(two, key))
        assert (folder(two, key) / "workspace" / "half.txt").exists()
        assert model.requests[-1].mentions("machine that you worked on was lost") == 1

    api.wait_for_output(key, "one has stood down")
    assert len(api.containers(key)) == 1 if engine else not one.agent_processes(key)
    so_far = len(ticks(two, key))
    eventually(lambda: len(ticks(two, key)) > so_far + 3)
    api.wait_for(key, state="running", worker="two")
    if engine:
        editors_go_with_their_access(api, project, key)


def editors_go_with_their_access(api, project, key):
    """The API has no sandbox, and of the two workers only one has this."""
    teammate, (container,) = new_member(api, project, "developer"), api.containers(key)
    share(api, key, "shared")
    attach(teammate, key, container, set())
    share(api, key, "view_only")
    settle_on(container, set())
    api.wait_for(key, state="running", worker="two")
