"""A task's life: approval, slot, turn, next follow-up, review, and at last the end of its sandbox."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from temporalio import workflow
from temporalio.common import RawValue
from temporalio.exceptions import ActivityError, ApplicationError

with workflow.unsafe.imports_passed_through():
    from activities.task_activities import TaskActivities
    from domain.commands import CommandKind
    from domain.steps import ELSEWHERE, Action, News, OperatorSignal, Step, TaskInput, TaskRef, TurnRef
    from workflows import conventions


# The sandbox costs a tenth of the service's throughput here. The replay tests run this workflow inside it instead.
@workflow.defn(name="task", sandboxed=False)
class TaskWorkflow:
    """It carries nothing that SQL does not have, so a new run, or a rebuilt one, simply asks for the next step."""

    def __init__(self) -> None:
        self._step: Step | None = None
        self._woken = self._moved = False
        self._operator_signals: list[OperatorSignal] = []
        self._turn: workflow.ActivityHandle[None] | None = None
        self._finished_turn: int | None = None

    @workflow.run
    async def run(self, given: TaskInput) -> str:
        task = TaskRef(given.task_id)
        while True:
            # Every run takes at least one step, however low the limit.
            has_acted = self._step is not None
            step = await self._next_step(task)
            if has_acted and self._history_is_long(given.history_limit) and not self._operator_signals:
                workflow.continue_as_new(given)
            match step.action:
                case Action.RUN_TURN:
                    await self._run_turn(task, step)
                case Action.APPLY_CONTROL:
                    await self._on_machine(TaskActivities.apply_control, task, step, f"Processes: {step.effect}")
                case Action.WAIT:
                    with suppress(TimeoutError):
                        await workflow.wait_condition(
                            lambda: self._woken, timeout=step.seconds, timeout_summary=step.purpose
                        )
                case Action.START_SANDBOX:
                    await self._on_machine(TaskActivities.start_sandbox, task, step, "Make the sandbox ready")
                case Action.TEND_APP:
                    await self._on_machine(TaskActivities.tend_app, task, step, "Start or stop the app server")
                case Action.EVICT_EDITORS:
                    await self._on_machine(TaskActivities.evict_editors, task, step, "End the editors' processes")
                case Action.SAVE_FILES:
                    await self._on_machine(TaskActivities.save_files, task, step, "Checkpoint a person's changes")
                case Action.REMOVE_SANDBOX:
                    await self._on_machine(TaskActivities.remove_sandbox, task, step, "Remove the sandbox")
                case Action.ERASE:
                    await self._on_machine(TaskActivities.erase_task, task, step, "Erase the deleted task")
                case Action.CLOSE if not self._woken:
                    return step.state

    async def _next_step(self, task: TaskRef) -> Step:
        news = News(task.task_id, self._finished_turn, self._operator_signals)
        self._woken, self._moved, self._operator_signals = False, False, []
        step = await workflow.execute_local_activity_method(
            TaskActivities.advance,
            news,
            start_to_close_timeout=conventions.SQL_TIMEOUT,
            retry_policy=conventions.ALWAYS,
            summary="Apply commands, and decide what comes next",
        )
        if not self._step or (self._step.state, self._step.agent) != (step.state, step.agent):
            agent = conventions.AGENT.value_set(step.agent) if step.agent else conventions.AGENT.value_unset()
            workflow.upsert_search_attributes([conventions.STATE.value_set(step.state), agent])
        if self._turn and self._step and (self._step.machine, self._step.turn) != (step.machine, step.turn):
            _abandon(self._turn)
            self._turn = None
        self._step = step
        return step

    async def _run_turn(self, task: TaskRef, step: Step) -> None:
        """Returns when the turn ends or a signal comes. In the second case the turn goes on meanwhile."""
        assert step.turn is not None
        summary = f"Turn {step.turn}: prepare the sandbox, run the agent, checkpoint"
        turn = self._turn = self._turn or _start(
            TaskActivities.run_turn, TurnRef(task.task_id, step.turn), step, summary
        )
        await workflow.wait_condition(lambda: turn.done() or self._woken)
        if turn.done():
            self._turn, self._finished_turn = None, step.turn if await _was_done(turn) else None

    async def _on_machine(self, activity: Callable[..., Any], task: TaskRef, step: Step, summary: str) -> None:
        work = _start(activity, task, step, summary)
        await workflow.wait_condition(lambda: work.done() or self._moved)
        if work.done():
            await _was_done(work)
        else:
            _abandon(work)

    def _history_is_long(self, limit: int) -> bool:
        # A turn can be taken over by the next run, but is left alone unless signals flood the history.
        return workflow.info().get_current_history_length() > (4 * limit if self._turn else limit)

    @workflow.query
    def status(self) -> Step | None:
        return self._step

    # A signal only says that a command is stored. Its argument is the command's number, for whoever reads the history.
    # An operator sends `pause`, `resume` or `stop` with none, and the next step stores that as a command.

    @workflow.signal
    def pause(self, command: int | None = None) -> None:
        self._hear(CommandKind.PAUSE, command)

    @workflow.signal
    def resume(self, command: int | None = None) -> None:
        self._hear(CommandKind.RESUME, command)

    @workflow.signal
    def stop(self, command: int | None = None) -> None:
        self._hear(CommandKind.STOP, command)

    @workflow.signal
    def moved(self, command: int | None = None) -> None:
        self._woken = self._moved = True

    @workflow.signal(dynamic=True)
    def any_other_command(self, name: str, arguments: Sequence[RawValue]) -> None:
        self._woken = True

    def _hear(self, kind: CommandKind, command: int | None) -> None:
        self._woken = True
        if command is None:
            self._operator_signals.append(OperatorSignal(str(workflow.uuid4()), kind))


def _start(activity: Callable[..., Any], argument: object, step: Step, summary: str) -> workflow.ActivityHandle[None]:
    return workflow.start_activity_method(
        activity,
        argument,
        task_queue=step.machine,
        start_to_close_timeout=conventions.ATTEMPT_TIMEOUT,
        heartbeat_timeout=conventions.HEARTBEAT_TIMEOUT,
        retry_policy=conventions.ALWAYS,
        summary=summary,
    )


async def _was_done(work: workflow.ActivityHandle[None]) -> bool:
    """False if the worker that got it does not have the sandbox."""
    try:
        await work
    except ActivityError as error:
        if isinstance(error.cause, ApplicationError) and error.cause.type == ELSEWHERE:
            return False
        raise
    return True


def _abandon(work: workflow.ActivityHandle[None]) -> None:
    """Its machine may never answer."""
    work.cancel()
    work.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
