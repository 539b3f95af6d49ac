"""Who starts a task, and in what order."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.waiting import eventually

AUTOPILOT = {"autopilot": True}


def test_assigned_tasks_go_first_then_priority_then_board_order(shared_service, tmp_path):
    service, ledger = shared_service, tmp_path / "ledger"
    project = service.project()
    agent = service.agent(project, f"head -n 1 >> {ledger}")
    keys = {
        title: service.task(project, title=title, **fields)["key"]
        for title, fields in {
            "fourth": {},
            "fifth": {"priority": "low"},
            "second": {"priority": "urgent"},
            "third": {},
            "first": {"agent_id": agent["id"], "priority": "low"},
        }.items()
    }
    service.call("PATCH", f"/tasks/{keys['third']}", json={"before": keys["fourth"]})

    service.call("PATCH", f"/projects/{project['id']}", json={"settings": AUTOPILOT})

    service.wait_for(keys["fifth"], state="completed")
    assert ledger.read_text().split() == ["first", "second", "third", "fourth", "fifth"]


def test_a_member_without_a_key_is_passed_over_even_while_the_others_are_busy(start_service):
    service = start_service()
    project = service.project()
    service.agent(project, provider="anthropic")
    able = service.agent(project, "cat")
    keys = [service.task(project)["key"] for _ in range(2)]

    service.call("PATCH", f"/projects/{project['id']}", json={"settings": AUTOPILOT})

    for key in keys:
        service.wait_for(key, state="completed", agent_id=able["id"])


def test_a_failed_run_is_tried_once_more_and_then_held(shared_service):
    project = shared_service.project(settings=AUTOPILOT)
    shared_service.agent(project, "exit 3")
    key = shared_service.task(project)["key"]

    task = shared_service.wait_for(key, hold="failed_twice")

    assert (task["column"], task["state"], task["turns"]) == ("todo", "failed", 2)
    assert "exit status 3" in task["reason"]


def test_a_stopped_task_is_passed_over(shared_service):
    project = shared_service.project(settings=AUTOPILOT)
    shared_service.agent(project, "grep -q quick || sleep 600")
    stopped = shared_service.task(project, title="slow")["key"]
    shared_service.wait_for(stopped, state="running")
    later = shared_service.task(project, title="quick")["key"]

    shared_service.post(f"/tasks/{stopped}/stop")

    shared_service.wait_for(later, state="completed")
    assert (shared_service.get(stopped)["hold"], shared_service.get(stopped)["turns"]) == ("stopped", 1)


def test_twenty_starts_at_once_with_autopilot_and_the_agents_own_make_one_run(shared_service, tmp_path):
    service, ledger, release = shared_service, tmp_path / "ledger", tmp_path / "release"
    project = service.project(settings=AUTOPILOT)
    service.agent(
        project, f"echo $STOKER_AGENT_TOKEN >> {ledger}; until [ -e {release} ]; do sleep 0.05; done", max_parallel=5
    )
    key = service.task(project)["key"]

    with ThreadPoolExecutor(20) as pool:
        answers = Counter(pool.map(lambda _: service.http.post(f"/tasks/{key}/start").status_code, range(20)))
    token = eventually(lambda: ledger.exists() and ledger.read_text().strip())
    own = service.http.post(f"/tasks/{key}/start", headers={"Authorization": f"Bearer {token}"})
    release.touch()

    service.wait_for(key, state="completed")
    assert answers in ({409: 20}, {200: 1, 409: 19})
    assert own.status_code == 403
    assert len(service.items(f"/tasks/{key}/runs")) == len(ledger.read_text().split()) == 1


def test_starts_by_hand_queue_for_a_slot_and_say_so(shared_service, tmp_path):
    service, release = shared_service, tmp_path / "release"
    project = service.project()
    first = service.task(project, start=True)["key"]
    assert "has no agent" in service.wait_for(first, state="waiting")["reason"]

    agent = service.agent(project, f"until [ -e {release} ]; do sleep 0.05; done")
    service.wait_for(first, state="running", agent_id=agent["id"])
    assigned, automatic, stopped = (
        service.task(project, agent),
        service.task(project, start=True),
        service.task(project, agent),
    )
    eventually(lambda: f"{agent['name']} is busy" in service.get(assigned["key"])["reason"])
    eventually(lambda: "Every agent of the project is busy" in service.get(automatic["key"])["reason"])
    service.post(f"/tasks/{stopped['key']}/stop")
    release.touch()

    service.wait_for(assigned["key"], state="completed")
    service.wait_for(automatic["key"], state="completed")
    assert service.get(stopped["key"])["turns"] == 0
