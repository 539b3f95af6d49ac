"""Each control is stored before it is answered, and reaches the task's workflow as the signal of the same name."""

from collections.abc import Callable

from fastapi import APIRouter

from api.calls import Call, MayApprove, MayExecute
from api.routers.tasks import task_view
from api.schemas.follow_ups import Interrupt, Redirect
from api.schemas.tasks import TaskView
from store import controls, follow_ups, tasks
from store.database import Tx
from store.tables import Task

router = APIRouter(prefix="/tasks/{key}", tags=["controls"])


async def control(call: Call, key: str, operation: Callable[[Tx, Task, str], None]) -> TaskView:
    def apply(tx: Tx) -> TaskView:
        task = tasks.get(tx, key)
        operation(tx, task, call.person.name)
        return task_view(call, tx, task)

    return await call.write(apply)


@router.post("/start", summary="Start a run")
async def start_task(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.start)


@router.post("/stop", summary="End the run and every process of it, and hold the task")
async def stop_task(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.stop)


@router.post("/interrupt", summary="End the turn, and keep the card in progress")
async def interrupt_task(call: MayExecute, key: str, body: Interrupt | None = None) -> TaskView:
    send_queue = bool(body and body.send_queue)
    return await control(call, key, lambda tx, task, actor: controls.interrupt(tx, task, actor, send_queue))


@router.post("/redirect", summary="End the turn, and go on with this instruction")
async def redirect_task(call: MayExecute, key: str, body: Redirect) -> TaskView:
    return await control(
        call,
        key,
        lambda tx, task, _: follow_ups.redirect(tx, call.person, task, body.text, body.run_id, body.attachment_ids),
    )


@router.post("/pause", summary="Freeze the run's processes")
async def pause_task(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.pause)


@router.post("/resume", summary="Let a paused run go on")
async def resume_task(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.resume)


@router.post("/approve", summary="Approve the run that waits")
async def approve_task(call: MayApprove, key: str) -> TaskView:
    return await control(call, key, controls.approve)


@router.post("/reject", summary="Reject the run that waits, and hold the task")
async def reject_task(call: MayApprove, key: str) -> TaskView:
    return await control(call, key, controls.reject)
