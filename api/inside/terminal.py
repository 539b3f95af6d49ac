"""A shell over a WebSocket. Binary messages are its input and output, and text messages are JSON."""

from contextlib import suppress
from typing import Annotated

import structlog
from pydantic import BaseModel, Field, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from activities.inside.premises import Premises
from activities.inside.racing import race
from activities.inside.shells import Shell, open_shell
from api.calls import Call
from api.inside.presence import keep_awake, machine_of
from domain.errors import StokerError, Unavailable
from store import entering, tasks
from store.database import Tx
from store.doorbell import CHANGE, rung
from store.tables import Task

_LOOK_SECONDS = 5
_ACCESS_ENDED = "Your access to this terminal has ended."
_SHELL_ENDED = "The shell has ended."
_SANDBOX_EMPTIED = "The shell was ended by a stop, or by the start or end of a turn."

Extent = Annotated[int, Field(ge=1, le=1000)]

log = structlog.get_logger()


class Size(BaseModel):
    columns: Extent = 80
    rows: Extent = 24


class Terminal:
    def __init__(self, socket: WebSocket, call: Call, size: Size) -> None:
        self._socket, self._call, self._size = socket, call, size
        self._database = call.backend.database
        self._shell: Shell | None = None

    async def serve(self, key: str, refusal: StokerError | None = None) -> None:
        """A browser is not shown why a handshake was refused, so a refusal too goes over the socket."""
        await self._socket.accept()
        with suppress(WebSocketDisconnect, RuntimeError):
            ending = str(refusal) if refusal else await self._until_it_ends(key)
            await self._tell("refused" if self._shell is None else "ended", ending)
            await self._socket.close()

    async def _until_it_ends(self, key: str) -> str:
        try:
            self._task_id = await self._call.write(lambda tx: self._enter(tx, key))
            return await race(self._watch_access(), self._take_input(), self._run_shell())
        except StokerError as refusal:
            return str(refusal)
        finally:
            if self._shell:
                await self._notice_edits()

    async def _notice_edits(self) -> None:
        try:
            await self._database.write(entering.notice_edits, self._task_id)
        except Unavailable as error:
            log.warning("a terminal's changes wait for the next checkpoint", cause=str(error))

    def _enter(self, tx: Tx, key: str) -> int:
        task = tasks.get(tx, key)
        entering.enter(tx, task, self._call.person.name, "open_terminal")
        return task.id

    async def _watch_access(self) -> str:
        await self._call.access_ended()
        return _ACCESS_ENDED

    async def _take_input(self) -> str:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if (typed := message.get("bytes")) is None:
                with suppress(ValidationError):
                    self._size = Size.model_validate_json(message["text"])
                if self._shell:
                    await self._shell.resize(self._size.columns, self._size.rows)
            elif self._shell:
                await self._shell.write(typed)
                await keep_awake(self._database, self._task_id)
        raise WebSocketDisconnect

    async def _run_shell(self) -> str:
        with self._database.doorbell.listen(CHANGE) as bell:
            if not (brief := await self._database.read(entering.await_entry, self._task_id)):
                await self._tell("waiting", "Making the sandbox ready.")
            while not (brief := brief or await self._database.read(entering.await_entry, self._task_id)):
                await rung(bell, 0.5)
        machine, size = machine_of(self._database), self._size
        if machine.settings.many_machines and brief.task.worker_id != machine.home.worker:
            return "The sandbox has moved to another worker. Open the terminal again."
        async with open_shell(machine.engine, Premises.of(machine, brief), size.columns, size.rows) as self._shell:
            await self._tell("open", None)
            await race(self._give_output(self._shell), self._watch_sandbox(brief.task))
        return await self._database.read(_why_it_ended, brief.task)

    async def _give_output(self, shell: Shell) -> None:
        while output := await shell.read():
            await self._socket.send_bytes(output)

    async def _watch_sandbox(self, opened_in: Task) -> None:
        """A shell must not outlive its sandbox by beginning just as that was emptied, or beside a warm agent."""
        with self._database.doorbell.listen(CHANGE) as bell:
            while await self._database.read(_task_if_unchanged, opened_in):
                await rung(bell, _LOOK_SECONDS)

    async def _tell(self, state: str, text: str | None) -> None:
        await self._socket.send_json({"state": state, "text": text})


def _task_if_unchanged(tx: Tx, opened_in: Task) -> Task | None:
    task = tx.get(Task, opened_in.id)
    same_turn = task and (task.turns, task.status.turn_open) == (opened_in.turns, opened_in.status.turn_open)
    return task if task and same_turn and task.worker_id == opened_in.worker_id and entering.is_alive(task) else None


def _why_it_ended(tx: Tx, opened_in: Task) -> str:
    task = _task_if_unchanged(tx, opened_in)
    return _SHELL_ENDED if task and entering.is_ready(tx, task) else _SANDBOX_EMPTIED
