"""The `claude-code` provider: the real CLI, kept alive between turns and spoken to in stream-json."""

import json
import math
import re
import uuid
from typing import Any

from pydantic import BaseModel

from activities.agents.binaries import CLAUDE
from activities.agents.dialect import Dialect, Launch, Mishap, Verdict
from activities.agents.prices import priced
from activities.sandbox.lines import text_of
from domain.errors import SetupFailed
from domain.events import EventType
from domain.limits import MAX_NAME_CHARS, storable
from domain.outcomes import Ending, Outcome, Usage
from domain.providers import AccountKind
from store.tables.projects import SecretUse

# The CLI's other tools wake it later or move it to another folder, which would be work outside any turn.
_TOOLS = "Task,Bash,Read,Edit,Write,NotebookEdit,Glob,Grep,WebFetch,WebSearch,Skill"
_KEY_VARIABLES = {
    AccountKind.ANTHROPIC_API_KEY: "ANTHROPIC_API_KEY",
    AccountKind.CLAUDE_SUBSCRIPTION: "CLAUDE_CODE_OAUTH_TOKEN",
}
_SWITCHES = {
    # Without it, a kill can lose a tool call from the transcript although the command has run.
    "CLAUDE_CODE_EAGER_FLUSH": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
}
_DEFAULTS = {"CLAUDE_CODE_MAX_RETRIES": "4"}
_KILLED_BY_A_SIGNAL = 128
_IMPLAUSIBLE = 10**12
_SESSION_ID = re.compile(r"[\w-]{1,100}", re.ASCII)
_DEEPEST = 30


class Memory(BaseModel):
    # Known once the CLI has a transcript to resume from.
    session: str | None = None
    message: str = ""
    # Lines before the CLI takes up the message belong to no turn.
    started: bool = False
    model: str = ""
    call_output_tokens: int = 0
    # The CLI's own cost is a running total, which corrects the prices estimated call by call.
    cost_counted: float = 0
    unpriced_calls: int = 0


class ClaudeCode(Dialect[Memory]):
    memory_kind = Memory

    @property
    def needs_history(self) -> bool:
        return self.memory.session is None

    def begin(self, message_id: str, *, new_process: bool) -> None:
        self.memory.message, self.memory.started, self.memory.unpriced_calls = message_id, False, 0

    async def launch(self) -> Launch:
        turn, account = self.turn, self.turn.brief.account
        if account is None:
            raise SetupFailed("The agent's account has been removed. Run `stoker login` to store another.")
        argv = [
            await turn.sandbox.locate(CLAUDE, turn.announce),
            *("--print", "--input-format=stream-json", "--output-format=stream-json"),
            *("--verbose", "--include-partial-messages"),
            # An allow list works for root too, which the CLI's bypass mode refuses.
            *("--permission-mode=dontAsk", f"--tools={_TOOLS}", f"--allowedTools={_TOOLS}"),
            *("--system-prompt-snapshot=off", f"--append-system-prompt={turn.system_prompt}"),
            *([f"--model={turn.brief.turn.model}"] if turn.brief.turn.model else []),
            *([f"--effort={turn.brief.task.effort}"] if turn.brief.task.effort else []),
        ]
        # The account alone decides where its key goes, and which key is used.
        others = {name: text for name, text in turn.environment.items() if name not in _KEY_VARIABLES.values()}
        environment = {
            **_DEFAULTS,
            **others,
            **_SWITCHES,
            "CLAUDE_CONFIG_DIR": str(turn.sandbox.inside.transcript / "claude"),
            "ANTHROPIC_BASE_URL": account.base_url or "https://api.anthropic.com",
            _KEY_VARIABLES[account.kind]: turn.brief.keyring.values(SecretUse.ACCOUNT)[account.id],
        }
        # Always a new id for a new session: an early kill leaves a stub that makes the old one unusable.
        session = f"--resume={self.memory.session}" if self.memory.session else f"--session-id={uuid.uuid4()}"
        return Launch(argv, environment, [session])

    def ask(self, message_id: str, prompt: str) -> None:
        # The CLI would run a prompt that starts with a slash as one of its own commands.
        text = f"Request:\n{prompt}" if prompt.lstrip().startswith("/") else prompt
        message = {"type": "user", "uuid": message_id, "message": {"role": "user", "content": text}}
        self.outgoing[message_id] = json.dumps(message).encode() + b"\n"

    async def read(self, line: bytes) -> Verdict | None:
        try:
            report = _plain(json.loads(text_of(line)))
        except (ValueError, RecursionError):
            report = None
        match report:
            case {"type": "command_lifecycle", "command_uuid": self.memory.message, "state": "started"}:
                self.memory.started = True
            case {"type": "result", "startup_failure_reason": "resume_target_not_found"} if self.memory.session:
                return Mishap.FORGOTTEN
            case {"type": "result"} if self.memory.started or "startup_failure_reason" in report:
                return self._finish(report)
            case {"type": "stream_event", "event": dict(event)}:
                await self._count(event)
            case {"type": "assistant", "message": {"model": "<synthetic>"}}:
                """The CLI's words for an error, which the result repeats."""
            case {"type": "assistant" | "user", "message": {"content": list(blocks)}, "session_id": str(session)}:
                if _SESSION_ID.fullmatch(session):
                    self.memory.session = session
                for block in blocks:
                    self._show(block, from_model=report["type"] == "assistant")
            case {"type": "system", "subtype": "api_retry"}:
                cause = report.get("error_status") or report.get("error")
                self.turn.emit(EventType.LOG, f"The model request failed ({cause}), and is tried again.")
            case {"type": str()}:
                pass
            case _:
                self.turn.emit(EventType.LOG, text_of(line))
        return None

    def exited(self, status: int) -> Verdict:
        if status > _KILLED_BY_A_SIGNAL:
            return Mishap.LOST
        return Outcome(Ending.FAILED, f"Claude Code ended with exit status {status} and no result. See the task's log.")

    def _show(self, block: Any, *, from_model: bool) -> None:
        match block:
            case {"type": "text", "text": str(text)} if from_model:
                self.turn.emit(EventType.MESSAGE, text)
            case {"type": "tool_use", "id": str(call), "name": str(name), "input": arguments}:
                self.turn.emit(EventType.TOOL_CALL, name, {"id": call, "input": arguments})
            case {"type": "tool_result", "tool_use_id": str(call)}:
                text = _text_in(block.get("content"))
                self.turn.emit(EventType.TOOL_RESULT, text, {"id": call, "failed": bool(block.get("is_error"))})

    async def _count(self, event: dict[str, Any]) -> None:
        """Counted as each call streams, so that a turn that is stopped still shows what it used."""
        match event:
            case {"type": "message_start", "message": {"model": str(model), "usage": dict(usage)}}:
                self.memory.model, self.memory.call_output_tokens = storable(model[:MAX_NAME_CHARS]), 0
                tokens = Usage(
                    input_tokens=int(_amount(usage.get("input_tokens"))),
                    cache_read_tokens=int(_amount(usage.get("cache_read_input_tokens"))),
                    cache_write_tokens=int(_amount(usage.get("cache_creation_input_tokens"))),
                )
            case {"type": "message_delta", "usage": {"output_tokens": int(so_far)}} if (
                _amount(so_far) > self.memory.call_output_tokens
            ):
                tokens = Usage(output_tokens=so_far - self.memory.call_output_tokens)
                self.memory.call_output_tokens = so_far
            case _:
                return
        spent = await priced(tokens, self.memory.model)
        self.memory.cost_counted += spent.known_cost_usd
        self.memory.unpriced_calls += spent.unpriced_calls
        self.turn.spend(spent)

    def _finish(self, result: dict[str, Any]) -> Outcome:
        total = _amount(result.get("total_cost_usd"))
        if total > self.memory.cost_counted:
            self.turn.spend(
                Usage(known_cost_usd=total - self.memory.cost_counted, unpriced_calls=-self.memory.unpriced_calls)
            )
        self.memory.cost_counted, self.memory.unpriced_calls = total, 0
        text = _text_in(result.get("result") or result.get("errors"))
        # An API failure is reported with the subtype "success".
        if not result.get("is_error"):
            return Outcome(Ending.COMPLETED, text)
        if result.get("api_error_status") in (401, 403):
            return Outcome(Ending.FAILED, f"The provider refused the account ({text}). Run `stoker login` to renew it.")
        return Outcome(Ending.FAILED, f"Claude Code failed: {text or result.get('terminal_reason')}.")


def _plain(value: Any, depth: int = _DEEPEST) -> Any:
    """Python reads more than can be stored and served as JSON: NaN, and very deep nesting."""
    match value:
        case dict() | list() if not depth:
            return "[cut: nested too deeply]"
        case dict():
            return {key: _plain(item, depth - 1) for key, item in value.items()}
        case list():
            return [_plain(item, depth - 1) for item in value]
        case float() if not math.isfinite(value):
            return None
    return value


def _amount(value: Any) -> float:
    return value if isinstance(value, int | float) and 0 <= value < _IMPLAUSIBLE else 0


def _text_in(content: Any) -> str:
    match content:
        case str(text) | {"text": str(text)}:
            return text
        case list():
            return "\n".join(map(_text_in, content))
    return ""
