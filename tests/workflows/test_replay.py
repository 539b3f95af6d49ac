"""Workflows that an earlier version started must go on under this one."""

import asyncio

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer

from tests.workflows.record_histories import HISTORIES
from worker.worker import WORKFLOWS


@pytest.mark.parametrize("path", sorted(HISTORIES.glob("*.json")), ids=lambda path: path.stem)
def test_a_recorded_history_replays(path):
    history = WorkflowHistory.from_json("task/TA-1", path.read_text())

    result = asyncio.run(Replayer(workflows=WORKFLOWS).replay_workflow(history, raise_on_replay_failure=False))

    assert result.replay_failure is None
