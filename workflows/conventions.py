"""The names, timeouts and retries that workflows and their clients share."""

from datetime import timedelta

from temporalio.common import RetryPolicy, SearchAttributeKey

from domain.keys import task_key

PROJECT = SearchAttributeKey.for_keyword("StokerProject")
TASK = SearchAttributeKey.for_keyword("StokerTask")
AGENT = SearchAttributeKey.for_keyword("StokerAgent")
STATE = SearchAttributeKey.for_keyword("StokerState")

# Every activity is safe to repeat, and giving up would strand a task.
ALWAYS = RetryPolicy(initial_interval=timedelta(milliseconds=100), maximum_interval=timedelta(seconds=5))
# How long a dead worker goes unnoticed, in an activity and in a workflow task.
HEARTBEAT_TIMEOUT = timedelta(seconds=3)
WORKFLOW_TASK_TIMEOUT = timedelta(seconds=3)
SQL_TIMEOUT = timedelta(seconds=30)
# A turn's own limits end it. An attempt that gets this old is simply followed by another.
ATTEMPT_TIMEOUT = timedelta(days=7)


def task_workflow_id(task_id: int) -> str:
    return f"task/{task_key(task_id)}"
