"""The `acp` provider: any agent that speaks the Agent Client Protocol on its standard streams."""

import json
from pathlib import Path
from typing import Any, TypeVar

from acp import PROTOCOL_VERSION, WIRE_VALIDATION_CONTEXT, RequestError, schema
from pydantic import BaseModel, Field

from activities.agents import claude_trouble, mcp_servers
from activities.agents.acp_updates import Updates
from activities.agents.acp_usage import Meter
from activities.agents.claude_launch import EAGER_TRANSCRIPT
from activities.agents.dialect import Launch, Mishap, Verdict, as_request
from activities.agents.json_rpc import CLIENT, RpcDialect, RpcError, RpcMemory
from activities.agents.reports import moment
from activities.live_turn import LiveTurn
from activities.sandbox.lines import text_of
from domain.events import EventType
from domain.outcomes import Ending, Outcome, Usage

Message = TypeVar("Message", bound=BaseModel)

_PIPES = Path(__file__).with_name("acp_pipes.sh").read_text()
_STANDARD_ERROR = b"!"
_TROUBLE = {
    RequestError.auth_required().code: Ending.SIGN_IN,
    RequestError.quota_exceeded().code: Ending.USAGE_LIMIT,
    RequestError.overloaded().code: Ending.OVERLOADED,
}
_STOPS = {
    "max_tokens": "it reached its model's token limit",
    "max_turn_requests": "it reached its limit of model requests in one turn",
    "refusal": "its model refused the request",
    "cancelled": "it cancelled the turn",
}


class Memory(RpcMemory):
    can_resume: bool = False
    # The model and effort that the live process was asked for.
    wishes: dict[str, str] = Field(default_factory=dict)
    wishes_made: int = 0
    # The model that the session says it has, for pricing.
    model: str = ""
    # Codex's adapter ends a failed turn like any other, after it has reported this status.
    system_error: bool = False
    pending: str | None = None
    meter: Meter = Meter()


class AcpAgent(RpcDialect[Memory]):
    memory_kind = Memory
    title = "The ACP agent"
    prompt_method = "session/prompt"
    resume_methods = ("session/resume", "session/load")

    def __init__(self, turn: LiveTurn, memory: dict[str, Any]) -> None:
        super().__init__(turn, memory)
        self._updates = Updates(turn, self.memory.pending)
        wishes = {"model": turn.brief.turn.model, "thought_level": turn.brief.task.effort}
        self._wishes = {category: value for category, value in wishes.items() if value}

    @property
    def reusable(self) -> bool:
        return self.memory.wishes == self._wishes

    @property
    def _model(self) -> str:
        return self.turn.brief.turn.model or self.memory.model

    def begin(self, message_id: str, *, new_process: bool) -> None:
        if new_process and not self.memory.can_resume:
            self.forget()
        super().begin(message_id, new_process=new_process)
        self._updates, self.memory.meter.estimate = Updates(self.turn), Usage()
        self.memory.wishes, self.memory.wishes_made, self.memory.system_error = self._wishes, 0, False

    async def launch(self) -> Launch:
        argv = ["sh", "-c", _PIPES, "sh", self.turn.brief.agent.command or ""]
        # The agent may be Claude Code behind its adapter.
        return Launch(argv, EAGER_TRANSCRIPT | mcp_servers.environment(self.turn))

    async def read(self, line: bytes) -> Verdict | None:
        if line.startswith(_STANDARD_ERROR):
            self.turn.emit(EventType.LOG, text_of(line.removeprefix(_STANDARD_ERROR)))
            return None
        return await super().read(line)

    def remember(self) -> dict[str, Any]:
        self.memory.pending = self._updates.sealed()
        return super().remember()

    def flush(self) -> None:
        self._updates.show_everything()
        self._updates = Updates(self.turn)

    def greeting(self) -> dict[str, Any]:
        # Stoker offers no files and no terminal: the agent has its own, in the sandbox.
        return {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": {}, "clientInfo": CLIENT}

    def prompt_parameters(self, text: str) -> dict[str, Any]:
        return {"sessionId": self.memory.session, "prompt": [{"type": "text", "text": as_request(text)}]}

    async def answered(self, method: str, result: Any) -> Verdict | None:
        if method == "initialize":
            return self._open_session(_parse(schema.InitializeResponse, result))
        if method == self.prompt_method:
            return await self._end_turn(result)
        if method == "session/new":
            self.memory.session = _parse(schema.NewSessionResponse, result).session_id
        # Each of the handshake's other answers lists the session's options in the same way.
        self._make_next_wish(_parse(schema.LoadSessionResponse, result).config_options or [])
        return None

    def refused(self, method: str, error: RpcError) -> Verdict:
        details = "" if error.data is None else f" {json.dumps(error.data, ensure_ascii=False)}"
        said = f"{error.message}{details}"
        data = error.data if isinstance(error.data, dict) else {}
        # Claude Code's adapter passes on that CLI's kind of error, under the protocol's "internal error".
        match _TROUBLE.get(error.code) or claude_trouble.ENDINGS.get(str(data.get("errorKind"))):
            case Ending.SIGN_IN:
                advice = "Give it its key as a secret of the project, under the name that it reads."
                return Outcome(Ending.SIGN_IN, f"The agent is not signed in ({said}). {advice}")
            case Ending() as ending:
                return Outcome(ending, said, moment(data.get("resetsAt")))
        session_is_gone = error.code == RequestError.resource_not_found().code and self.memory.begun
        if method in self.resume_methods or session_is_gone:
            self.turn.emit(EventType.LOG, said)
            return Mishap.FORGOTTEN
        return Outcome(Ending.FAILED, f"The agent refused {method}: {said}")

    async def notified(self, method: str, parameters: Any) -> None:
        # Until the handshake is over, updates replay what is already on record.
        if method != "session/update" or not self.memory.ready:
            return
        meter, model = self.memory.meter, self._model
        match update := _parse(schema.SessionNotification, parameters).update:
            case schema.AgentMessageChunk():
                self.prompt_taken_up()
                self._updates.add_chunk(update)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self.prompt_taken_up()
                self._updates.add_tool_call(update)
            case schema.SessionUpdateTokenUsage():
                self.turn.spend(await meter.count_call(update, model))
            case schema.UsageUpdate():
                self.turn.spend(await meter.count_totals(update, model))
            case schema.SessionInfoUpdate(field_meta={"codex": {"threadStatus": {"type": status}}}):
                self.memory.system_error = status == "systemError"
            case schema.SessionUpdateNotice():
                self.turn.emit(EventType.LOG, f"{update.title} {update.description or ''}".strip())

    def serve(self, method: str, parameters: Any) -> dict[str, Any] | None:
        if method != "session/request_permission":
            return None
        request = _parse(schema.RequestPermissionRequest, parameters)
        self._updates.show_call(request.tool_call.tool_call_id, request.tool_call.raw_input)
        # The run was approved as a whole. Allowing once leaves no rule behind in the agent's settings.
        offered = {each.kind: each.option_id for each in request.options}
        chosen = offered.get("allow_once", offered.get("allow_always"))
        return {"outcome": {"outcome": "cancelled"} if chosen is None else {"outcome": "selected", "optionId": chosen}}

    async def _end_turn(self, result: Any) -> Outcome:
        self.prompt_taken_up()
        reason, said = _parse(schema.PromptResponse, result).stop_reason, self._updates.last_message
        self.turn.spend(await self.memory.meter.count_turn(result.get("usage"), self._model))
        if reason != "end_turn":
            return Outcome(Ending.FAILED, f"The agent stopped because {_STOPS[reason]}. Send a follow-up to go on.")
        if self.memory.system_error:
            return Outcome(Ending.FAILED, f"The agent failed: {said.strip()}")
        return Outcome(Ending.COMPLETED, said)

    def _open_session(self, agent: schema.InitializeResponse) -> Verdict | None:
        if agent.protocol_version != PROTOCOL_VERSION:
            versions = f"version {agent.protocol_version} of the protocol, and Stoker version {PROTOCOL_VERSION}"
            return Outcome(Ending.FAILED, f"The agent speaks {versions}. Use a release of it that speaks both.")
        memory = self.memory
        offers = agent.agent_capabilities or schema.AgentCapabilities()
        sessions = offers.session_capabilities or schema.SessionCapabilities()
        memory.can_resume = bool(sessions.resume or offers.load_session)
        settings: dict[str, Any] = {"cwd": str(self.turn.directory), "mcpServers": self._servers(offers)}
        if sessions.system_prompt:
            memory.briefing = self.briefing
            content = [{"type": "text", "text": self.turn.system_prompt}]
            settings["systemPrompt"] = {"mode": "append", "content": content}
        if memory.session is None:
            self.call("session/new", settings)
        elif memory.can_resume:
            self.call("session/resume" if sessions.resume else "session/load", settings | {"sessionId": memory.session})
        else:
            return Mishap.FORGOTTEN
        return None

    def _servers(self, offers: schema.AgentCapabilities) -> list[dict[str, Any]]:
        servers = mcp_servers.for_process(self.turn)
        if servers and not (offers.mcp_capabilities and offers.mcp_capabilities.http):
            self.turn.emit(EventType.LOG, "The agent takes no MCP servers over HTTP, so it goes without their tools.")
            return []
        return [
            {
                "type": "http",
                "name": each.name,
                "url": each.url,
                "headers": [{"name": name, "value": value} for name, value in each.headers.items()],
            }
            for each in servers
        ]

    def _make_next_wish(self, options: list[Any]) -> None:
        """One at a time, since the choice of model changes which efforts there are."""
        memory = self.memory
        memory.model = next((str(each.current_value) for each in options if each.category == "model"), memory.model)
        for category, value in sorted(memory.wishes.items())[memory.wishes_made :]:
            memory.wishes_made += 1
            if option := next((each for each in options if each.category == category), None):
                choice = {"sessionId": memory.session, "configId": option.id, "value": value}
                self.call("session/set_config_option", choice)
                return
            what = "model" if category == "model" else "effort"
            self.turn.emit(EventType.WARNING, f"The agent offers no choice of {what}, so it does not use {value}.")
        self.send_prompt()


def _parse(kind: type[Message], value: Any) -> Message:
    return kind.model_validate(value or {}, context=WIRE_VALIDATION_CONTEXT)
