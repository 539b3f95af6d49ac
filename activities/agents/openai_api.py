"""The `openai` provider: the Responses API, or Chat Completions on a server that lacks it."""

from collections.abc import Callable
from functools import lru_cache
from hashlib import sha256

import openai

from activities.agents import api_errors, openai_chat, openai_responses
from activities.agents.api_model import CONNECTIONS, TIMEOUT, ApiModel, described
from activities.agents.model import Json, Reply, Request

_NO_SUCH_ROUTE = (404, 405, 501)
# Each is an address and a model.
_chat_only: set[tuple[str, str]] = set()


class OpenAIModel(ApiModel):
    default_model = "gpt-6.2-sol"
    default_url = "https://api.openai.com/v1"
    connection_error = openai.APIConnectionError

    async def stream(self, request: Request, reply: Reply) -> None:
        try:
            await self._in_either_format(request, reply)
        except openai.APIStatusError as error:
            raise self.refusal(error.response, error.body) from error
        except openai.APIConnectionError:
            raise
        except openai.APIError as error:
            raise api_errors.trouble(error.body) from error

    async def _in_either_format(self, request: Request, reply: Reply) -> None:
        if (self.url, self.model) not in _chat_only:
            try:
                await self._respond(request, reply)
                return
            except openai.APIStatusError as error:
                if error.status_code not in _NO_SUCH_ROUTE or self.url == self.default_url:
                    raise
        await self._chat(request, reply)
        _chat_only.add((self.url, self.model))

    async def _respond(self, request: Request, reply: Reply) -> None:
        effort = self.turn.brief.task.effort
        fields = {
            "instructions": request.system,
            "tools": [{"type": "function", "strict": False, **tool} for tool in described(request.tools, "parameters")],
            "reasoning": effort and {"effort": effort},
            "store": False,
            "prompt_cache_key": sha256(self.turn.sandbox.name.encode()).hexdigest()[:32],
        }
        body = self.body(request, reply, fields, "input", openai_responses.render)
        await self._post("/responses", body, openai_responses.Reader(reply).read)

    async def _chat(self, request: Request, reply: Reply) -> None:
        fields = {
            "tools": [{"type": "function", "function": tool} for tool in described(request.tools, "parameters")],
            "reasoning_effort": self.turn.brief.task.effort,
            "stream_options": {"include_usage": True},
        }
        system = {"role": "system", "content": request.system}
        body = self.body(request, reply, fields, "messages", openai_chat.render, system)
        await self._post("/chat/completions", body, openai_chat.Reader(reply).read)

    async def _post(self, path: str, body: bytes, read: Callable[[Json], None]) -> None:
        client = _client(self.url, self.key)
        stream = await self.connect(
            lambda: client.post(path, cast_to=object, content=body, stream=True, stream_cls=openai.AsyncStream[object])
        )
        async with stream:
            self.accept(stream.response)
            async for event in stream:
                self.hear()
                if isinstance(event, dict):
                    read(event)


@lru_cache(maxsize=64)
def _client(url: str, key: str) -> openai.AsyncOpenAI:
    client = openai.AsyncOpenAI(api_key=key, base_url=url, http_client=CONNECTIONS, timeout=TIMEOUT, max_retries=0)
    # No argument stops the SDK from taking these from the environment.
    client.organization = client.project = client.admin_api_key = None
    client._custom_headers = {}
    return client
