"""Drives an agent that runs as a process: launch unless claimed, then follow the journal from the stored cursor."""

import json
import uuid
from contextlib import aclosing
from typing import Any

from pydantic import BaseModel

from activities.agents.dialect import Dialect, Launch, Mishap, Verdict
from activities.following import End, Fate, follow
from activities.guidance import guidance
from activities.live_turn import Halted, LiveTurn
from activities.preparation import prepare
from activities.sandbox.journal import Journal
from activities.supervision import time_limit_cause
from domain import prompts
from domain.events import EventType
from domain.limits import MAX_HISTORY_CHARS
from domain.outcomes import Ending, Outcome
from domain.providers import TRAITS, Provider

_MARK = "process"
# How much history a new conversation is told, by how many were too long before it in this turn.
_HISTORY_CHARS = (MAX_HISTORY_CHARS, 64_000, 8_000)
_MAX_FORGOTTEN = 3


class ProcessMark(BaseModel):
    provider: Provider
    turn: int = -1
    # The last turn whose prompt reached this conversation.
    told: int = -1
    attempt: int = 0
    moves: int = 0
    launch: str | None = None
    fingerprint: str = ""
    cursor: int = 0
    message: str = ""
    sent: bool = False
    resumed: bool = False
    # Read from the journal, and yet to be dealt with.
    mishap: Mishap | None = None
    # The conversations that this turn has given up.
    forgotten: int = 0
    too_long: int = 0
    memory: dict[str, Any] = {}


def warm_launch(turn: LiveTurn) -> str | None:
    mark = turn.mark(_MARK, ProcessMark)
    return mark.launch if mark and mark.turn == turn.number else None


class ProcessDriver:
    def __init__(self, turn: LiveTurn, dialect: type[Dialect[Any]]) -> None:
        self._turn = turn
        provider = turn.brief.agent.provider
        mark = turn.mark(_MARK, ProcessMark)
        self._mark = mark if mark and mark.provider is provider else ProcessMark(provider=provider)
        self._dialect = dialect(turn, self._mark.memory)

    async def run(self) -> Outcome:
        turn, mark = self._turn, self._mark
        if mark.turn != turn.number:
            await self._begin_turn()
        elif mark.moves != turn.brief.turn.moves:
            # The journal that would say whether the prompt arrived is on the lost machine.
            mark.sent = turn.progress.delivered = True
            mark.moves, mark.mishap, mark.told = turn.brief.turn.moves, Mishap.LOST, turn.number
            self._save()
        elif mark.launch and (mark.sent or self._has_prompt(Journal(turn.sandbox, mark.launch))):
            # The agent worked on while the service was down, and its wrapper kept count.
            turn.active_seconds = max(turn.active_seconds, Journal(turn.sandbox, mark.launch).pulse() or 0)
        while True:
            journal = Journal(turn.sandbox, mark.launch or "")
            if not (mark.mishap or mark.sent or self._has_prompt(journal)):
                await self._send_prompt(journal)
            verdict = mark.mishap or await self._follow(journal)
            if isinstance(verdict, Outcome):
                return verdict
            if verdict is Mishap.LOST:
                resumable = TRAITS[mark.provider].converses
                await turn.recover("The agent's process or its sandbox was lost.", resumable=resumable)
                mark.resumed |= mark.sent
            elif failure := await self._give_up_conversation(verdict):
                return failure
            mark.attempt += 1
            self._begin_attempt(new_process=True)

    async def _give_up_conversation(self, why: Mishap) -> Outcome | None:
        """Returns an outcome once another new conversation would fare no better."""
        turn, mark = self._turn, self._mark
        if why is Mishap.TOO_LONG and mark.too_long + 1 == len(_HISTORY_CHARS):
            advice = "Shorten or split the request, or choose a model with a larger context."
            return Outcome(Ending.FAILED, f"The turn is too long for the model, even in a new conversation. {advice}")
        if why is Mishap.FORGOTTEN and mark.forgotten == _MAX_FORGOTTEN:
            return Outcome(Ending.FAILED, "The agent keeps losing its conversation. See the task's log.")
        await turn.empty_sandbox()
        self._dialect.forget()
        if why is Mishap.TOO_LONG:
            mark.too_long += 1
            # It may have outgrown the model half-way through the request.
            mark.resumed = True
            turn.emit(EventType.WARNING, "The conversation is too long for the model. A new one is told part of it.")
        else:
            mark.forgotten += 1
            turn.emit(EventType.LOG, "The agent cannot resume its conversation. A new one is told the history.")
        return None

    async def _begin_turn(self) -> None:
        turn, mark = self._turn, self._mark
        await prepare(turn)
        # Otherwise another provider has had turns since, which this conversation knows nothing of.
        up_to_date = mark.told == turn.brief.turn.last_delivered
        warm = False
        if turn.brief.turn.inherits_processes:
            # It takes the prompt only if it is the very process that would be started now.
            if (
                mark.launch
                and mark.turn == turn.number - 1
                and up_to_date
                and self._dialect.reusable
                and mark.fingerprint == self._fingerprint(await self._launch())
            ):
                journal = Journal(turn.sandbox, mark.launch)
                warm = journal.exit_status() is None and await journal.is_alive()
            if not warm:
                await turn.empty_sandbox()
        if not up_to_date:
            self._dialect.forget()
        mark.turn, mark.moves, mark.resumed = turn.number, turn.brief.turn.moves, False
        mark.attempt = mark.forgotten = mark.too_long = 0
        self._begin_attempt(new_process=not warm)

    def _begin_attempt(self, *, new_process: bool) -> None:
        mark = self._mark
        if new_process:
            mark.launch, mark.cursor, mark.fingerprint = f"agent-{mark.turn}-{mark.attempt}", 0, ""
        mark.message, mark.sent, mark.mishap = str(uuid.uuid4()), False, None
        self._dialect.begin(mark.message, new_process=new_process)
        self._save()

    async def _send_prompt(self, journal: Journal) -> None:
        turn, mark, dialect = self._turn, self._mark, self._dialect
        launch = None
        if not mark.cursor and not await journal.was_launched():
            await prepare(turn)
            launch = await self._launch()
            mark.fingerprint = self._fingerprint(launch)
        dialect.ask(mark.message, await self._prompt())
        self._save()
        async with turn.gate():
            journal.limit_time(turn.number, turn.seconds_left)
            self._send(journal)
            if launch:
                argv = [*launch.argv, *launch.session_arguments]
                await journal.spawn(turn.number, turn.directory, argv, launch.environment, agent=True)

    async def _prompt(self) -> str:
        """Only the history is ever shortened, never the turn's own request."""
        turn, mark = self._turn, self._mark
        recovery = prompts.paragraphs(prompts.MOVED if mark.moves else "", prompts.RECOVERY) if mark.resumed else ""
        prompt = prompts.paragraphs(recovery, await turn.prompt(with_history=False))
        if not self._dialect.needs_history or not turn.number:
            return prompt
        exchanges = await turn.exchanges()
        prompt = prompts.paragraphs(prompt, "" if turn.brief.turn.briefing else guidance(turn))
        told = prompts.with_history(prompt, exchanges, _HISTORY_CHARS[mark.too_long], must_shrink=mark.too_long > 0)
        # A turn that says only "carry on" has its request in the history.
        request = next((asked for asked, _ in reversed(exchanges) if asked != prompts.CONTINUE), "")
        if turn.brief.turn.continuing and request not in told:
            return prompts.paragraphs(told, "The latest request before that, in full:", request)
        return told

    async def _follow(self, journal: Journal) -> Verdict:
        """The batch that holds the verdict is left uncommitted, to be stored together with what comes of it."""
        turn, mark, dialect = self._turn, self._mark, self._dialect
        async with aclosing(follow(turn, journal, mark.cursor, plain_text=not dialect.long_lived)) as batches:
            async for batch in batches:
                if batch.cursor:
                    await dialect.look_around()
                verdicts = [verdict for line in batch.lines if (verdict := await dialect.read(line))]
                if verdicts or batch.end is not None:
                    dialect.flush()
                has_answered = bool(dialect.outgoing)
                self._send(journal)
                if not mark.sent and self._has_prompt(journal):
                    mark.sent = turn.progress.delivered = True
                    mark.told = turn.number
                if verdicts and isinstance(verdicts[0], Mishap):
                    mark.mishap = verdicts[0]
                mark.cursor = batch.cursor
                self._save()
                turn.report_running()
                if verdicts:
                    return verdicts[0]
                if batch.end is not None:
                    return self._verdict_on(batch.end)
                # A reply that streams in is many lines, of which only the last says anything.
                if turn.has_news or has_answered or not batch.lines:
                    await turn.commit()
        raise AssertionError("the last batch has an end")

    def _verdict_on(self, end: End) -> Verdict:
        match end:
            case Fate.HALTED:
                raise Halted
            case Fate.EXPIRED:
                return Outcome(Ending.TIME_LIMIT, time_limit_cause(self._turn))
            case Fate.LOST:
                return Mishap.LOST
            case _:
                return self._dialect.exited(end)

    def _has_prompt(self, journal: Journal) -> bool:
        return journal.delivered(self._mark.message) if self._dialect.long_lived else journal.started()

    def _send(self, journal: Journal) -> None:
        for message_id, data in self._dialect.outgoing.items():
            if self._dialect.long_lived:
                journal.send(message_id, data)
            else:
                journal.give_input(data)
        self._dialect.outgoing.clear()

    async def _launch(self) -> Launch:
        self._turn.timed = False
        launch = await self._turn.unless_halted(self._dialect.launch())
        self._turn.timed = True
        return launch

    def _fingerprint(self, launch: Launch) -> str:
        return self._turn.database.vault.sign(json.dumps([launch.argv, launch.environment]).encode())

    def _save(self) -> None:
        self._mark.memory = self._dialect.remember()
        self._turn.set_mark(_MARK, self._mark)
