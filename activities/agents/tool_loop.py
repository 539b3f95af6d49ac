"""Drives an agent whose loop runs in the worker. Each reply is stored before its tools run."""

from activities.agents import compaction
from activities.agents.conversation import Entry, ToolCall
from activities.agents.history import History
from activities.agents.model import Model, Reply, Request, Stop, TooLong, Trouble
from activities.agents.prices import context_window, priced
from activities.agents.toolbox import Toolbox
from activities.live_turn import Halted, LiveTurn
from activities.preparation import prepare
from domain.events import EventType
from domain.outcomes import Ending, Outcome, Usage
from domain.prompts import MOVED, UNKNOWN_RESULT, paragraphs

_CUT_SHORT = "The turn ended before this finished. It may have done part of its work."
_CANNOT_WRITE = "You cannot write files, so give your summary as your last reply instead."
_CUT_OFF = "Your reply was cut off at the output limit. Go on from there, in smaller steps."
_EMPTY = "Your reply was empty. Go on with the work, or say what you did if it is finished."
_MAX_FUTILE_REPLIES = 3
# The rest of the window is for the reply and its reasoning.
_USABLE_WINDOW = 2 / 3


class ToolLoop:
    def __init__(self, turn: LiveTurn, model: Model) -> None:
        self._turn = turn
        self._model = model
        self._history = History(turn)
        permissions = turn.brief.agent.permissions
        self._tools = Toolbox(turn)
        self._system = paragraphs(turn.system_prompt, "" if permissions.write else _CANNOT_WRITE)

    async def run(self) -> Outcome:
        await self._history.load()
        try:
            await self._tools.add_project_servers()
            if self._history.mark.turn != self._turn.number:
                await self._begin_turn()
            elif self._history.mark.moves != self._turn.brief.turn.moves:
                await self._take_up_after_a_move()
            return await self._converse()
        except Trouble as trouble:
            return trouble.outcome
        finally:
            self._history.keep_for_next_turn()

    async def _begin_turn(self) -> None:
        turn, history = self._turn, self._history
        await prepare(turn)
        prompt = await turn.prompt(with_history=not history.conversation.entries)
        for call in history.conversation.unanswered():
            history.add(Entry(role="tool", call_id=call.id, text=_CUT_SHORT, failed=True))
        history.mark.turn, history.mark.moves = turn.number, turn.brief.turn.moves
        history.add(Entry(role="user", text=prompt))
        turn.progress.delivered = True

    async def _take_up_after_a_move(self) -> None:
        turn, history = self._turn, self._history
        await turn.recover("The agent's machine was lost.")
        await prepare(turn)
        for call in history.conversation.unanswered():
            history.add(Entry(role="tool", call_id=call.id, text=UNKNOWN_RESULT, failed=True))
            turn.emit(EventType.TOOL_RESULT, UNKNOWN_RESULT, {"id": call.id, "failed": True})
        history.mark.moves = turn.brief.turn.moves
        history.add(Entry(role="user", text=MOVED))

    async def _converse(self) -> Outcome:
        futile = 0
        while futile < _MAX_FUTILE_REPLIES:
            for call in self._history.conversation.unanswered():
                await self._use_tool(call)
            reply = await self._next_reply()
            if reply.stop is Stop.REFUSED:
                return Outcome(Ending.FAILED, paragraphs("The model refused the request.", reply.refusal))
            if reply.calls:
                futile = futile + 1 if all(call.malformed for call in reply.calls) else 0
            elif reply.stop is Stop.FINISHED and reply.text.strip():
                return Outcome(Ending.COMPLETED, reply.text)
            else:
                futile += 1
                self._history.add(Entry(role="user", text=_CUT_OFF if reply.stop is Stop.CUT_OFF else _EMPTY))
        cause = f"The model's last {futile} replies were empty, malformed or cut off at its output limit."
        return Outcome(Ending.FAILED, f"{cause} Send a follow-up, or choose another model or a lower effort.")

    async def _next_reply(self) -> Reply:
        history = self._history
        window = self._model.name and len(history.conversation.entries) > 1 and await context_window(self._model.name)
        if not window or history.mark.tokens < window * _USABLE_WINDOW:
            try:
                return await self._take_reply()
            except TooLong:
                if not self._turn.number and len(history.conversation.entries) == 1:
                    raise
        await self._compact()
        return await self._take_reply()

    async def _take_reply(self) -> Reply:
        reply = Reply()
        try:
            await self._ask(Request(self._system, self._history.conversation, self._tools.offers), reply)
        except Halted:
            self._record(reply)
            raise
        self._record(reply)
        if reply.stop is Stop.CUT_OFF:
            self._turn.emit(EventType.LOG, "The reply was cut off at the model's output limit.")
        return reply

    async def _compact(self) -> None:
        """The summary and the conversation's new start are stored together, so a crash leaves the old or the new."""
        turn, history = self._turn, self._history
        entries = history.conversation.entries
        turn.emit(EventType.LOG, "The conversation has grown too long for the model, and is being summarised.")
        summary = await compaction.summarise(entries, lambda request: self._ask(request, Reply()))
        resumption = compaction.resumption(summary, await turn.prompt(with_history=False))
        history.clear()
        history.add(Entry(role="user", text=resumption))
        text = f"Compacted the conversation: a summary replaces its {len(entries):,} messages."
        turn.emit(EventType.WARNING, text, {"kind": "compaction", "summary": summary})

    async def _ask(self, request: Request, reply: Reply) -> Reply:
        turn = self._turn
        turn.report_running()
        async with turn.gate():
            pass
        try:
            await turn.unless_halted(self._model.answer(request, reply))
        finally:
            if self._model.name and reply.tokens:
                turn.spend(await priced(reply.tokens, self._model.name))
            elif self._model.name and reply.stop:
                turn.spend(Usage(unpriced_calls=1))
        return reply

    def _record(self, reply: Reply) -> None:
        entry = reply.entry()
        # The APIs refuse a conversation with an empty reply in it.
        if entry.text.strip() or entry.calls:
            self._history.add(entry, reply.tokens.tokens if reply.tokens else 0)
        if entry.text.strip():
            self._turn.emit(EventType.MESSAGE, entry.text)
        for call in entry.calls:
            self._turn.emit(EventType.TOOL_CALL, call.name, {"id": call.id, "input": call.input})

    async def _use_tool(self, call: ToolCall) -> None:
        result = await self._tools.use(call, self._history.mark.end)
        self._history.add(Entry(role="tool", call_id=call.id, text=result.for_model, failed=result.failed))
        self._turn.emit(EventType.TOOL_RESULT, result.text, {"id": call.id, "failed": result.failed})
        if result.halted:
            raise Halted
        # The sandbox may have been lost during the call.
        await prepare(self._turn)
