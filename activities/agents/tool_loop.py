"""Drives an agent whose loop runs in the worker. Each reply is stored before its tools run."""

from pydantic import BaseModel

from activities.agents.conversation import Entry, Model, ToolCall, unanswered
from activities.agents.tools import ToolResult, Tools
from activities.live_turn import Halted, LiveTurn
from activities.preparation import prepare
from domain.events import EventType
from domain.outcomes import Ending, Outcome
from domain.providers import Provider
from store import turns

_MARK = "loop"
_CUT_SHORT = "The turn ended before this finished. It may have done part of its work."


class LoopMark(BaseModel):
    provider: Provider
    turn: int = -1
    # The conversation is the task's messages from `first` up to `end`.
    first: int = 0
    end: int = 0


class ToolLoop:
    def __init__(self, turn: LiveTurn, model: Model) -> None:
        self._turn = turn
        self._model = model
        self._mark = turn.mark(_MARK, LoopMark) or LoopMark(provider=turn.brief.agent.provider)
        self._conversation: list[Entry] = []

    async def run(self) -> Outcome:
        turn, mark = self._turn, self._mark
        if (
            mark.turn not in (turn.number, turn.brief.turn.last_delivered)
            or mark.provider is not turn.brief.agent.provider
        ):
            # Another provider has had turns since, which this conversation knows nothing of.
            mark.provider, mark.first = turn.brief.agent.provider, mark.end
        if mark.first < mark.end:
            stored = await turn.database.read(turns.messages, turn.task_id, mark.first)
            self._conversation = [Entry.model_validate_json(message) for message in stored]
        if mark.turn != turn.number:
            await self._begin_turn()
        while True:
            for call in unanswered(self._conversation):
                await self._use_tool(call)
            reply = await self._ask_model()
            if not reply.calls:
                return Outcome(Ending.COMPLETED, reply.text)

    async def _begin_turn(self) -> None:
        turn = self._turn
        await prepare(turn)
        prompt = await turn.prompt(with_history=not self._conversation)
        for call in unanswered(self._conversation):
            self._add(Entry(role="tool", call_id=call.id, text=_CUT_SHORT, failed=True))
        self._mark.turn = turn.number
        self._add(Entry(role="user", text=prompt))
        turn.progress.delivered = True

    async def _ask_model(self) -> Entry:
        turn = self._turn
        turn.report_running()
        async with turn.gate():
            pass
        reply = await turn.unless_halted(self._model.reply(turn.system_prompt, self._conversation))
        turn.spend(reply.usage)
        self._add(reply.entry)
        if reply.entry.text:
            turn.emit(EventType.MESSAGE, reply.entry.text)
        for call in reply.entry.calls:
            turn.emit(EventType.TOOL_CALL, call.name, {"id": call.id, "input": call.input})
        return reply.entry

    async def _use_tool(self, call: ToolCall) -> None:
        # The result's place in the conversation names its processes, so a retry finds them instead of repeating them.
        result: ToolResult = await Tools(self._turn, f"tool-{self._mark.end}").use(call)
        self._add(Entry(role="tool", call_id=call.id, text=result.for_model, failed=result.failed))
        self._turn.emit(EventType.TOOL_RESULT, result.text, {"id": call.id, "failed": result.failed})
        if result.halted:
            raise Halted
        # The sandbox may have been lost during the call.
        await prepare(self._turn)

    def _add(self, entry: Entry) -> None:
        self._conversation.append(entry)
        self._turn.progress.messages[self._mark.end] = entry.model_dump_json(exclude_defaults=True)
        self._mark.end += 1
        self._turn.set_mark(_MARK, self._mark)
