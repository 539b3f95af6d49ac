"""The `claude-code` provider: the real CLI, kept alive between turns and spoken to in stream-json."""

import json
import re
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from activities.agents import claude_launch, claude_trouble
from activities.agents.claude_meter import Meter
from activities.agents.dialect import Dialect, Launch, Mishap, Verdict, as_request
from activities.agents.reports import KILLED_BY_A_SIGNAL, report_in, text_in
from activities.sandbox.lines import text_of
from domain.events import EventType
from domain.limits import MAX_NAME_CHARS, storable
from domain.outcomes import Ending, Outcome, Usage

_SESSION_ID = re.compile(r"[\w-]{1,100}", re.ASCII)
# Most lines are pieces of a reply that comes again whole, and are not worth parsing.
_PIECE = b'{"type":"stream_event","event":{"type":"content_block_'


class Memory(BaseModel):
    # Known once the CLI has a transcript to resume from.
    session: str | None = None
    # The rest is about one prompt.
    message: str = ""
    # Lines before the CLI takes up the message belong to no turn.
    started: bool = False
    error: str = ""
    limited_until: datetime | None = None
    meter: Meter = Field(default_factory=Meter)


class ClaudeCode(Dialect[Memory]):
    memory_kind = Memory
    # Since the allowance in the turn's brief was measured.
    _spent_usd = 0.0

    @property
    def needs_history(self) -> bool:
        return self.memory.session is None

    @property
    def reusable(self) -> bool:
        """A cap on money counts from the process's start, so even an equal one would be stale."""
        return self.turn.brief.allowance.cost_usd is None

    def begin(self, message_id: str, *, new_process: bool) -> None:
        self.memory = Memory(session=self.memory.session, message=message_id)

    async def launch(self) -> Launch:
        return await claude_launch.launch(self.turn, self.memory.session, self._spent_usd)

    def ask(self, message_id: str, prompt: str) -> None:
        message = {"type": "user", "uuid": message_id, "message": {"role": "user", "content": as_request(prompt)}}
        self.outgoing[message_id] = json.dumps(message).encode() + b"\n"

    async def read(self, line: bytes) -> Verdict | None:
        if line.startswith(_PIECE):
            return None
        report, memory = report_in(line), self.memory
        match report:
            case {"type": "command_lifecycle", "command_uuid": memory.message, "state": "started"}:
                memory.started = True
            case {"type": "result", "startup_failure_reason": "resume_target_not_found"} if memory.session:
                return Mishap.FORGOTTEN
            case {"type": "result"} if memory.started or "startup_failure_reason" in report:
                return self._finish(report)
            case {"type": "stream_event", "event": dict(event)}:
                self._spend(await memory.meter.streamed(event))
            case {"type": "assistant", "message": {"model": "<synthetic>"}}:
                # The CLI's words for an error, which the result repeats without its kind.
                memory.error = storable(text_in(report.get("error"))[:MAX_NAME_CHARS])
            case {"type": "assistant" | "user", "message": {"content": list()}, "session_id": str()}:
                await self._hear(report)
            case {"type": "rate_limit_event", "rate_limit_info": dict(info)}:
                memory.limited_until = claude_trouble.limit_ends(info)
                if (news := claude_trouble.account_news(info)).windows:
                    self.turn.progress.account = news
            case {"type": "system", "subtype": "api_retry"}:
                if trouble := claude_trouble.long_wait(report, memory.limited_until):
                    return trouble
                cause = report.get("error_status") or report.get("error")
                self.turn.emit(EventType.LOG, f"The model request failed ({cause}), and is tried again.")
            case {"type": str()}:
                pass
            case _:
                self.turn.emit(EventType.LOG, text_of(line))
        return None

    def exited(self, status: int) -> Verdict:
        if status > KILLED_BY_A_SIGNAL:
            return Mishap.LOST
        return Outcome(Ending.FAILED, f"Claude Code ended with exit status {status} and no result. See the task's log.")

    async def _hear(self, report: dict[str, Any]) -> None:
        from_model, from_subagent = report["type"] == "assistant", bool(report.get("parent_tool_use_id"))
        if _SESSION_ID.fullmatch(report["session_id"]):
            self.memory.session = report["session_id"]
        if from_subagent:
            self._spend(await self.memory.meter.delegated(report["message"]))
        # A subagent's words, and those of a stream that was cut, are not the agent's reply.
        is_aside = from_subagent or report.get("aborted")
        for block in report["message"]["content"]:
            match block:
                case {"type": "text", "text": str(text)} if from_model:
                    self.turn.emit(EventType.LOG if is_aside else EventType.MESSAGE, text)
                case {"type": "tool_use", "id": str(call), "name": str(name), "input": arguments}:
                    self.turn.emit(EventType.TOOL_CALL, name, {"id": call, "input": arguments})
                case {"type": "tool_result", "tool_use_id": str(call)}:
                    text = text_in(block.get("content"))
                    self.turn.emit(EventType.TOOL_RESULT, text, {"id": call, "failed": bool(block.get("is_error"))})

    def _spend(self, usage: Usage) -> None:
        self._spent_usd += usage.known_cost_usd
        self.turn.spend(usage)

    def _finish(self, result: dict[str, Any]) -> Verdict:
        memory = self.memory
        self._spend(memory.meter.settled(result.get("model_usage_since_last_result")))
        # An API failure is reported with the subtype "success".
        if not result.get("is_error"):
            return Outcome(Ending.COMPLETED, text_in(result.get("result")))
        if result.get("terminal_reason") in ("prompt_too_long", "blocking_limit"):
            return Mishap.TOO_LONG
        return claude_trouble.failure(result, memory.error, memory.limited_until)
