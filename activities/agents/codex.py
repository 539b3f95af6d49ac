"""The `codex` provider: the real CLI's app server, kept alive between turns."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field

from activities.agents import chatgpt
from activities.agents.accounts import account_and_key
from activities.agents.codex_launch import codex_launch
from activities.agents.codex_reports import RateLimits, Tokens, TurnError, event_of
from activities.agents.dialect import Launch, Mishap, Verdict
from activities.agents.json_rpc import CLIENT, RpcDialect, RpcError, RpcMemory
from activities.agents.prices import priced
from activities.agents.reports import text_in
from domain.accounts import AccountNews, UsageWindow
from domain.events import EventType
from domain.limits import MAX_NAME_CHARS
from domain.outcomes import Ending, Outcome
from domain.providers import AccountKind
from store.tables import Account

# With these, Codex would wait for as long as the provider's Retry-After says, and the board would say "running".
_LONG_WAITS = (429, 503, 529)


class Memory(RpcMemory):
    model: str = ""
    # The thread's running total, which goes on across resumes.
    counted: Tokens = Tokens()
    # Why the model request in flight is being tried again. Codex's last word on a cut stream names no kind.
    retrying: Ending | None = None
    interrupting: bool = False
    spent_until: datetime | None = None


class _Thread(BaseModel):
    id: Annotated[str, Field(pattern=r"^[\w-]{1,100}$")]


class _Opened(BaseModel):
    thread: _Thread
    model: Annotated[str, Field(max_length=MAX_NAME_CHARS)]


class Codex(RpcDialect[Memory]):
    memory_kind = Memory
    title = "Codex"
    prompt_method = "turn/start"
    resume_methods = ("thread/resume",)
    _sign_in_seen = ""

    def begin(self, message_id: str, *, new_process: bool) -> None:
        super().begin(message_id, new_process=new_process)
        self.memory.retrying, self.memory.interrupting, self.memory.spent_until = None, False, None

    async def launch(self) -> Launch:
        account, key = account_and_key(self.turn)
        if self._subscription:
            key = await chatgpt.in_store(self.turn, account)
        return await codex_launch(self.turn, account, key)

    async def look_around(self) -> None:
        if self._subscription and (text := chatgpt.in_sandbox(self.turn.sandbox)) != self._sign_in_seen:
            self._sign_in_seen = text
            await chatgpt.hand_back(self.turn, self._subscription, text)
            stored = chatgpt.SignIn.parse(await chatgpt.in_store(self.turn, self._subscription))
            self._report_account(expires_at=stored.expires_at if stored else None)

    def greeting(self) -> dict[str, Any]:
        return {"clientInfo": CLIENT}

    def prompt_parameters(self, text: str) -> dict[str, Any]:
        turn_input = [{"type": "text", "text": text}]
        return {"threadId": self.memory.session, "input": turn_input, "effort": self.turn.brief.task.effort}

    async def answered(self, method: str, result: Any) -> None:
        memory = self.memory
        if method == "initialize":
            self.notify("initialized")
            settings = {
                "cwd": str(self.turn.directory),
                "model": self.turn.brief.turn.model,
                "modelProvider": "stoker",
                "developerInstructions": self.turn.system_prompt,
            }
            if memory.session:
                self.call("thread/resume", {"threadId": memory.session, "excludeTurns": True, **settings})
            else:
                memory.briefing = self.briefing
                self.call("thread/start", settings)
        elif method in ("thread/start", "thread/resume"):
            opened = _Opened.model_validate(result)
            memory.session, memory.model = opened.thread.id, opened.model
            self.send_prompt()

    def refused(self, method: str, error: RpcError) -> Verdict | None:
        if method == "turn/interrupt":
            # The turn had ended already.
            return None
        if method in self.resume_methods:
            self.turn.emit(EventType.LOG, error.message)
            return Mishap.FORGOTTEN
        return Outcome(Ending.FAILED, f"Codex refused {method}: {error.message}")

    async def notified(self, method: str, parameters: Any) -> Verdict | None:
        match method, parameters:
            case _, {"threadId": str(thread)} if thread != self.memory.session:
                pass
            case "item/started" | "item/completed", {"item": dict(item)}:
                if method == "item/completed":
                    self.prompt_taken_up()
                    self.memory.retrying = None
                if event := event_of(item, completed=method == "item/completed"):
                    self.turn.emit(*event)
            case "thread/tokenUsage/updated", {"tokenUsage": {"total": total}}:
                await self._count(Tokens.model_validate(total))
            case "account/rateLimits/updated", {"rateLimits": snapshot}:
                limits = RateLimits.model_validate(snapshot)
                if limits.windows:
                    self.memory.spent_until = limits.spent_until or self.memory.spent_until
                    self._report_account(*limits.windows)
            case "error", {"willRetry": True, "error": error, "turnId": str(turn_id)}:
                self._note_retry(TurnError.model_validate(error), turn_id)
            case "warning", {"message": str(text)}:
                self.turn.emit(EventType.LOG, text)
            case "turn/completed", {"turn": {"status": "completed", "items": list(items)}}:
                return Outcome(Ending.COMPLETED, text_in(items[-1:]))
            case "turn/completed", {"turn": dict(ended)}:
                return await self._failure(TurnError.model_validate(ended.get("error") or {}))
        return None

    @property
    def _subscription(self) -> Account | None:
        account = self.turn.brief.account
        return account if account and account.kind is AccountKind.CHATGPT_SUBSCRIPTION else None

    async def _count(self, total: Tokens) -> None:
        more, self.memory.counted = total.since(self.memory.counted), total
        if more and more.usage.tokens:
            self.turn.spend(await priced(more.usage, self.memory.model))

    def _report_account(self, *windows: UsageWindow, expires_at: datetime | None = None) -> None:
        earlier = self.turn.progress.account or AccountNews()
        self.turn.progress.account = AccountNews((*earlier.windows, *windows), expires_at or earlier.expires_at)

    def _note_retry(self, error: TurnError, turn_id: str) -> None:
        self.memory.retrying = error.ending
        self.turn.emit(EventType.LOG, f"The model request failed: {error.additional_details or error.message}")
        if error.status in _LONG_WAITS and not self.memory.interrupting:
            self.memory.interrupting = True
            self.call("turn/interrupt", {"threadId": self.memory.session, "turnId": turn_id})

    async def _failure(self, error: TurnError) -> Verdict:
        if error.codex_error_info == "contextWindowExceeded":
            return Mishap.TOO_LONG
        if self.memory.interrupting and not error.message:
            return Outcome(Ending.OVERLOADED, "The provider is busy, and asks Codex to try again later.")
        ending = (error.codex_error_info == "other" and self.memory.retrying) or error.ending
        if ending is Ending.FAILED:
            return Outcome(ending, f"Codex failed: {error.message or 'its turn was interrupted.'}")
        if ending is Ending.SIGN_IN and self._subscription:
            stored = await chatgpt.in_store(self.turn, self._subscription)
            if chatgpt.renews(stored, chatgpt.in_sandbox(self.turn.sandbox)):
                return Outcome(Ending.OVERLOADED, "Another task has refreshed the sign-in. Codex starts again with it.")
        return Outcome(ending, error.message, self.memory.spent_until if ending is Ending.USAGE_LIMIT else None)
