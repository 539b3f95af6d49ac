"""A worker begins a run in a sandbox of its own before the task's workflow has heard of it."""

from contextlib import contextmanager

import pytest

from domain.steps import Action, News
from store import access, follow_ups, steps, tasks, upkeep
from tests.support.stage import run_command
from tests.support.waiting import eventually
from tests.team.personal import in_store


@contextmanager
def temporal_frozen(service):
    server = service.temporal_process
    server.suspend()
    try:
        yield
    finally:
        server.resume()


def test_a_follow_up_runs_once_though_its_workflow_hears_of_it_only_after_a_crash(service):
    key = run_command(service, 'cat; while [ -e "$HOME/hold" ]; do sleep 0.05; done; touch "$HOME/hold"')
    service.wait_for(key, state="completed")

    with temporal_frozen(service):
        service.post(f"/tasks/{key}/follow-ups", text="Once more")
        eventually(lambda: "Once more" in service.output(key))
    service.restart(temporal=True)
    (service.home / "sandboxes" / key / "home" / "hold").unlink()

    service.wait_for(key, state="completed", turns=2)
    assert service.output(key).count("Once more") == 1


class Undone(Exception):
    """Rolls the transaction back, so that the service hears of none of it."""


@pytest.mark.parametrize(("removing", "here", "turn"), [(False, None, 1), (True, None, None), (False, "another", None)])
def test_a_turn_opens_early_only_on_its_worker_and_while_its_workflow_waits(shared_service, removing, here, turn):
    key = run_command(shared_service, "true")
    shared_service.wait_for(key, state="completed")

    def attempt(tx):
        task = tasks.get(tx, key)
        if removing:
            upkeep.remove(tx, task, "admin")
            assert steps.advance(tx, News(task.id, None, [])).action is Action.REMOVE_SANDBOX
        follow_ups.send(tx, access.person(tx, task.owner_id), task, follow_ups.Draft("Once more"))
        assert steps.open_turn_early(tx, task.id, here or task.worker_id) == turn
        raise Undone

    with pytest.raises(Undone):
        in_store(shared_service, attempt)
