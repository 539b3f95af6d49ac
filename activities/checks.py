"""Runs a project's checks on what a turn has left, each as a journaled command."""

import secrets
import signal

from pydantic import BaseModel

from activities.agents.process import warm_launch
from activities.following import End, Fate, wait_for_end
from activities.live_turn import Halted, LiveTurn, Lost
from activities.preparation import prepare
from activities.sandbox.journal import Journal
from domain.checks import Check, CheckResult
from domain.events import EventType, fit_to_show
from domain.lifecycle import MAX_RECOVERIES
from domain.limits import KIB
from domain.projects import SandboxKind
from domain.prompts import paragraphs
from domain.providers import TRAITS

_MARK = "checks"
_OUTPUT_CHARS = 8000
# Far more than is kept, so that a secret at the cut is still whole when it is redacted.
_READ_BYTES = 256 * KIB
# When a sandbox goes down, its wrapper may live just long enough to record one of these.
_KILLED = (128 + signal.SIGKILL, 128 + signal.SIGTERM)
_NOT_RUN = (
    "The project's checks were not run. They would run code that the agent may have written, and it has no shell "
    "permission while the host sandbox isolates nothing. Use Docker, or allow it the shell."
)


class ChecksMark(BaseModel):
    turn: int
    moves: int = 0
    # The check that is under way.
    name: str | None = None
    launch: str = ""
    losses: int = 0
    over: bool = False


async def run_checks(turn: LiveTurn) -> None:
    """Goes on from where the record stops. Raises Halted or Lost if a check is left without a result."""
    brief, mark = turn.brief, turn.mark(_MARK, ChecksMark)
    if mark is None or (mark.turn, mark.moves) != (turn.number, brief.turn.moves):
        mark = ChecksMark(turn=turn.number, moves=brief.turn.moves)
    if not brief.task.is_work or not turn.recipe.checks or mark.over:
        return
    if brief.sandbox is SandboxKind.HOST and not brief.agent.permissions.shell:
        turn.emit(EventType.WARNING, _NOT_RUN)
    else:
        results = list(brief.task.checks)
        for check in turn.recipe.checks:
            if all(each.name != check.name for each in results):
                result = await _run(turn, check, mark)
                turn.progress.checks = results = [*results, result]
                turn.emit(EventType.CHECK, result.output, {"name": result.name, "passed": result.passed})
                await turn.commit()
    mark.over = True
    turn.set_mark(_MARK, mark)
    await turn.commit()


async def _run(turn: LiveTurn, check: Check, mark: ChecksMark) -> CheckResult:
    while True:
        if not turn.sandbox.has_workspace():
            # One rebuilt from the last checkpoint would lack the very work that is to be checked.
            raise Lost(f'The workspace was lost, and this turn\'s work with it, before the check "{check.name}" ended.')
        if mark.name != check.name:
            if not mark.launch:
                await _clear_the_way(turn)
            # An agent could leave an exit status ready under a name that it can guess.
            mark.name, mark.launch = check.name, f"check-{secrets.token_hex(8)}"
            turn.set_mark(_MARK, mark)
            turn.emit(EventType.LOG, f'Running the check "{check.name}".')
        journal = Journal(turn.sandbox, mark.launch)
        if not await journal.was_launched():
            await _launch(turn, journal, check)
        end = await wait_for_end(turn, journal)
        if end is Fate.HALTED:
            raise Halted
        if end is not Fate.LOST and (mark.losses or end not in _KILLED):
            return CheckResult(check.name, end == 0, paragraphs(_end_of_output(turn, journal), _ending(turn, end)))
        cause = f'The check "{check.name}" was lost with its sandbox, so it has no result.'
        if turn.brief.project.settings.hold_when_lost or mark.losses >= MAX_RECOVERIES:
            raise Lost(cause)
        await turn.empty_sandbox()
        mark.name, mark.losses = None, mark.losses + 1
        turn.emit(EventType.WARNING, f"{cause} It is run again.")


async def _clear_the_way(turn: LiveTurn) -> None:
    """An agent's wrapper empties the sandbox soon after its agent exits, and when its time is up."""
    if (launch := warm_launch(turn)) is None:
        return
    agent, journal = turn.brief.agent, Journal(turn.sandbox, launch)
    if not TRAITS[agent.provider].converses or journal.exit_status() is not None:
        await turn.empty_sandbox()
        return
    checking = len(turn.recipe.checks) * turn.machine.settings.setup_time_limit_seconds
    async with turn.gate():
        journal.limit_time(turn.number, agent.time_limit_seconds + checking)


async def _launch(turn: LiveTurn, journal: Journal, check: Check) -> None:
    await prepare(turn)
    turn.timed = False
    online = turn.brief.agent.permissions.network
    async with turn.gate():
        # An agent with no shell is kept off the network only by its tools, which do not bind a check.
        if turn.sandbox.needs_rewiring(online=online):
            await turn.sandbox.rewire(online=online)
        journal.give_input(b"")
        journal.limit_time(turn.number, turn.machine.settings.setup_time_limit_seconds)
        await journal.spawn(turn.number, turn.directory, ["sh", "-c", check.command], turn.environment, agent=False)


def _end_of_output(turn: LiveTurn, journal: Journal) -> str:
    text = journal.read(max(0, journal.size() - _READ_BYTES), _READ_BYTES).decode(errors="replace")
    shown = fit_to_show(text, turn.redactor, 100 * _READ_BYTES).rstrip()
    return shown if len(shown) <= _OUTPUT_CHARS else f"[cut] …{shown[-_OUTPUT_CHARS:]}"


def _ending(turn: LiveTurn, end: End) -> str:
    if end is Fate.EXPIRED:
        seconds = turn.machine.settings.setup_time_limit_seconds
        return f"It was killed after {seconds:,} s (STOKER_SETUP_TIME_LIMIT_SECONDS)."
    return f"Exit status {end}." if end else ""
