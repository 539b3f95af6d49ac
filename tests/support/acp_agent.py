"""A small ACP agent with `shell`, and MCP tools. Its model is at $ACP_MODEL_URL, in the Anthropic Messages format.

$ACP_MODEL_KEY is its key. It keeps its sessions in $HOME/acp-sessions, and cannot load them if $ACP_NO_LOAD is set.
"""

import asyncio
import json
import os
import subprocess
import sys
import uuid
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from pydantic import BaseModel

# Building all the protocol's models would take most of each start.
BaseModel.model_config["defer_build"] = True

import acp  # noqa: E402
from acp import RequestError, schema  # noqa: E402

SESSIONS = Path.home() / "acp-sessions"
SHELL = {"name": "shell", "input_schema": {"type": "object", "properties": {"command": {"type": "string"}}}}
CHOICES = {"model": ("claude-sonnet-4-5", "claude-haiku-4-5"), "thought_level": ("medium", "low", "high")}
CHUNK_CHARS = 5


class Agent:
    def on_connect(self, client):
        self.client = client

    async def initialize(self, protocol_version, **_):
        print("The test agent has started.", file=sys.stderr, flush=True)
        self.chosen = {category: values[0] for category, values in CHOICES.items()}
        offers = schema.AgentCapabilities(
            load_session=not os.environ.get("ACP_NO_LOAD"), mcp_capabilities=schema.McpCapabilities(http=True)
        )
        return schema.InitializeResponse(protocol_version=acp.PROTOCOL_VERSION, agent_capabilities=offers)

    async def new_session(self, cwd, mcp_servers, **_):
        self.servers = {server.name: server for server in mcp_servers}
        self.session, self.cwd, self.messages = uuid.uuid4().hex, cwd, []
        return schema.NewSessionResponse(session_id=self.session, config_options=self.options())

    async def load_session(self, cwd, session_id, mcp_servers, **_):
        self.servers = {server.name: server for server in mcp_servers}
        if not (SESSIONS / session_id).exists():
            raise RequestError.session_not_found(session_id)
        self.session, self.cwd, self.messages = session_id, cwd, json.loads((SESSIONS / session_id).read_text())
        for message in self.messages:
            for block in message["content"] if message["role"] == "assistant" else ():
                await self.show(block)
        if (last := self.messages[-1]["content"][-1])["type"] == "tool_use":
            self.add("user", {"type": "tool_result", "tool_use_id": last["id"], "content": "Interrupted."})
        return schema.LoadSessionResponse(config_options=self.options())

    async def set_config_option(self, config_id, value, **_):
        self.chosen[config_id] = value
        return schema.SetSessionConfigOptionResponse(config_options=self.options())

    async def cancel(self, **_):
        pass

    async def prompt(self, prompt, **_):
        self.add("user", *({"type": "text", "text": block.text} for block in prompt))
        while True:
            reply = await asyncio.to_thread(self.ask_model)
            self.add("assistant", *reply["content"])
            await self.update(token_usage(reply))
            for block in reply["content"]:
                await self.show(block)
            if reply["stop_reason"] != "tool_use":
                return schema.PromptResponse(stop_reason=reply["stop_reason"])
            await self.run(reply["content"][-1])

    def options(self):
        return [
            schema.SessionConfigOptionSelect(
                id=category,
                name=category,
                category=category,
                current_value=self.chosen[category],
                options=[schema.SessionConfigSelectOption(value=value, name=value) for value in values],
            )
            for category, values in CHOICES.items()
        ]

    def add(self, role, *blocks):
        self.messages.append({"role": role, "content": list(blocks)})
        SESSIONS.mkdir(exist_ok=True)
        (SESSIONS / "draft").write_text(json.dumps(self.messages))
        (SESSIONS / "draft").replace(SESSIONS / self.session)

    def ask_model(self):
        body = {"model": self.chosen["model"], "max_tokens": 1000, "tools": [SHELL], "messages": self.messages}
        body["output_config"] = {"effort": self.chosen["thought_level"]}
        headers = {"content-type": "application/json", "x-api-key": os.environ.get("ACP_MODEL_KEY", "")}
        try:
            with urlopen(
                Request(f"{os.environ['ACP_MODEL_URL']}/v1/messages", json.dumps(body).encode(), headers)
            ) as r:
                return json.load(r)
        except HTTPError as error:
            raise refusal(error) from None
        except (OSError, HTTPException):
            raise RequestError.overloaded() from None

    async def update(self, update):
        await self.client.session_update(session_id=self.session, update=update)

    async def show(self, block):
        if block["type"] == "tool_use":
            await self.update(schema.ToolCallStart(tool_call_id=block["id"], title="shell", raw_input=block["input"]))
        for start in range(0, len(block.get("text", "")), CHUNK_CHARS):
            chunk = schema.TextContentBlock(text=block["text"][start : start + CHUNK_CHARS])
            await self.update(schema.AgentMessageChunk(content=chunk))

    async def run(self, call):
        options = [
            schema.PermissionOption(option_id=kind, name=kind, kind=kind) for kind in ("reject_once", "allow_once")
        ]
        answer = await self.client.request_permission(
            session_id=self.session, tool_call=schema.ToolCallUpdate(tool_call_id=call["id"]), options=options
        )
        assert answer.outcome.option_id == "allow_once"
        if call["name"].startswith("mcp__"):
            await self.run_remote(call)
            return
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = await asyncio.to_thread(subprocess.run, call["input"]["command"], shell=True, cwd=self.cwd, **streams)
        output = done.stdout.decode(errors="replace")
        self.add("user", {"type": "tool_result", "tool_use_id": call["id"], "content": output})
        content = [schema.ContentToolCallContent(content=schema.TextContentBlock(text=output))]
        status = "failed" if done.returncode else "completed"
        await self.update(schema.ToolCallProgress(tool_call_id=call["id"], status=status, content=content))

    async def run_remote(self, call):
        _, name, tool = call["name"].split("__")
        server = self.servers[name]
        headers = {header.name: header.value for header in server.headers}
        headers |= {"content-type": "application/json", "accept": "application/json, text/event-stream"}
        asked = {"name": tool, "arguments": call["input"]}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked})
        with urlopen(Request(server.url, body.encode(), headers)) as response:
            content = json.load(response)["result"]["content"]
        self.add("user", {"type": "tool_result", "tool_use_id": call["id"], "content": content})


def token_usage(reply):
    used = reply["usage"]
    usage = schema.Usage(
        total_tokens=sum(used.values()),
        output_tokens=used["output_tokens"],
        cached_read_tokens=used["cache_read_input_tokens"],
        cached_write_tokens=used["cache_creation_input_tokens"],
    )
    return schema.SessionUpdateTokenUsage(usage=usage, model=reply["model"])


def refusal(error):
    if error.code in (401, 403):
        return RequestError.auth_required()
    if error.code == 429 and (seconds := error.headers["retry-after"]):
        resets_at = datetime.now(UTC) + timedelta(seconds=float(seconds))
        return RequestError.quota_exceeded({"resetsAt": resets_at.isoformat()})
    if error.code == 429 or error.code >= 500:
        return RequestError.overloaded()
    return RequestError.internal_error({"details": error.read().decode()})


if __name__ == "__main__":
    asyncio.run(acp.run_agent(Agent(), use_unstable_protocol=True))
