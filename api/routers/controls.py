"""Each control is stored before it is answered, and reaches the task's workflow as the signal of the same name."""

from collections.abc import Callable
from datetime import datetime

from fastapi import APIRouter

from api.calls import Call, MayAdminister, MayApprove, MayExecute, SignedIn
from api.routers.tasks import task_view
from api.schemas.common import View
from api.schemas.follow_ups import Approval, Interrupt, Redirect
from api.schemas.tasks import TaskView
from store import controls, follow_ups, tasks
from store.database import Tx
from store.follow_ups import Draft
from store.tables import PauseAll, Task

router = APIRouter(tags=["controls"])


async def control(call: Call, key: str, operation: Callable[[Tx, Task, str], None]) -> TaskView:
    def apply(tx: Tx) -> TaskView:
        task = tasks.get(tx, key)
        operation(tx, task, call.person.name)
        return task_view(call, tx, task)

    return await call.write(apply)


@router.post("/tasks/{key}/start", summary="Start a run")
async def start_task(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.start)


@router.post("/tasks/{key}/stop", summary="End the run and every process of it, and hold the task")
async def stop_task(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.stop)


@router.post("/tasks/{key}/interrupt", summary="End the turn, and keep the card in progress")
async def interrupt_task(call: MayExecute, key: str, body: Interrupt | None = None) -> TaskView:
    send_queue = bool(body and body.send_queue)
    return await control(call, key, lambda tx, task, actor: controls.interrupt(tx, task, actor, send_queue))


@router.post("/tasks/{key}/redirect", summary="End the turn, and go on with this instruction")
async def redirect_task(call: MayExecute, key: str, body: Redirect) -> TaskView:
    """The task's `redirect` says how its provider goes on."""
    draft = Draft(body.text, body.attachment_ids)
    return await control(call, key, lambda tx, task, _: follow_ups.redirect(tx, call.person, task, draft, body.run_id))


@router.post("/tasks/{key}/pause", summary="Freeze the run's processes")
async def pause_task(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.pause)


@router.post("/tasks/{key}/resume", summary="Let a paused run go on")
async def resume_task(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.resume)


@router.post("/tasks/{key}/approve", summary="Approve the run that waits")
async def approve_task(call: MayApprove, key: str, body: Approval | None = None) -> TaskView:
    asked = body or Approval()
    return await control(
        call, key, lambda tx, task, by: controls.approve(tx, task, by, asked.later_runs, asked.permissions)
    )


@router.delete("/tasks/{key}/approval", summary="Withdraw the approval of a task's later runs")
async def withdraw_approval(call: MayApprove, key: str) -> TaskView:
    return await control(call, key, controls.withdraw_approval)


@router.post("/tasks/{key}/reject", summary="Reject the run that waits, and hold the task")
async def reject_task(call: MayApprove, key: str) -> TaskView:
    return await control(call, key, controls.reject)


class PauseView(View):
    paused: bool
    by: str | None = None
    since: datetime | None = None


@router.get("/pause", summary="Read whether everything is paused")
async def get_pause(call: SignedIn) -> PauseView:
    return await call.read(_pause_view)


@router.post("/pause", summary="Pause every run, and start no other")
async def pause_all(call: MayAdminister) -> PauseView:
    return await _for_all(call, controls.pause_all)


@router.post("/resume", summary="Lift the pause on everything")
async def resume_all(call: MayAdminister) -> PauseView:
    return await _for_all(call, controls.resume_all)


async def _for_all(call: Call, operation: Callable[[Tx, str], None]) -> PauseView:
    def apply(tx: Tx) -> PauseView:
        operation(tx, call.person.name)
        return _pause_view(tx)

    return await call.write(apply)


def _pause_view(tx: Tx) -> PauseView:
    pause = tx.get(PauseAll, 1)
    return PauseView.of(pause, paused=True) if pause else PauseView(paused=False)
