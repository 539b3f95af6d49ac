"""What the workflows other than a task's own share: each is signalled that something changed, and reads what in SQL."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from workflows import conventions

T = TypeVar("T")


class ErrandWorkflow:
    def __init__(self) -> None:
        # Since the last look at SQL.
        self.has_changed = False

    @workflow.signal
    def changed(self) -> None:
        self.has_changed = True

    async def in_sql(self, activity: Callable[..., Awaitable[T]], summary: str, *arguments: Any) -> T:
        self.has_changed = False
        return await workflow.execute_local_activity_method(
            activity,
            args=arguments,
            start_to_close_timeout=conventions.SQL_TIMEOUT,
            retry_policy=conventions.ALWAYS,
            summary=summary,
        )

    async def on_machine(self, activity: Callable[..., Awaitable[T]], summary: str, *arguments: Any) -> T:
        return await workflow.execute_activity_method(
            activity,
            args=arguments,
            start_to_close_timeout=conventions.ATTEMPT_TIMEOUT,
            heartbeat_timeout=conventions.HEARTBEAT_TIMEOUT,
            retry_policy=conventions.ALWAYS,
            summary=summary,
        )

    async def wait_for_change(self, subject: str, seconds: float | None = None, purpose: str | None = None) -> None:
        """A long history is left behind here: the next run starts by looking at SQL, as this one would go on."""
        if workflow.info().is_continue_as_new_suggested():
            workflow.continue_as_new(subject)
        with suppress(TimeoutError):
            await workflow.wait_condition(lambda: self.has_changed, timeout=seconds, timeout_summary=purpose)
