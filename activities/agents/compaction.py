"""Turns a conversation that has outgrown its model into a summary."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from pydantic_core import to_json

from activities.agents.conversation import Conversation, Entry
from activities.agents.model import Reply, Request, Stop, TooLong
from activities.agents.tools import without_middle
from domain.prompts import paragraphs

_LONGEST_RECORD, _SHORTEST_RECORD, _SHORTEST_ENTRY = 600_000, 4000, 300
_SUMMARISER = "You summarise the record of a coding agent's work, so that it can go on from your summary alone."
_INSTRUCTION = (
    "Summarise the record above. Keep the task, every instruction from the user that still applies, what was done and "
    "learned, the files changed, what failed, the latest results, and what is left to do. Reply with the summary only."
)


async def summarise(entries: Sequence[Entry], ask: Callable[[Request], Awaitable[Reply]]) -> str:
    """The record goes as plain text, which can be cut anywhere, and is halved until the model takes it."""
    limit = _LONGEST_RECORD
    while True:
        record = await asyncio.to_thread(abridged, entries, limit)
        asked = Entry(role="user", text=paragraphs(f"<record>\n{record}\n</record>", _INSTRUCTION))
        try:
            reply = await ask(Request(_SUMMARISER, Conversation([asked]), tools={}))
        except TooLong:
            if len(record) <= _SHORTEST_RECORD:
                raise
            limit = len(record) // 2
        else:
            usable = reply.stop is not Stop.REFUSED and reply.text.strip()
            return usable or without_middle(record, max(len(record) // 10, _SHORTEST_RECORD))


def resumption(summary: str, request: str) -> str:
    return paragraphs(
        "This conversation grew too long, and was replaced by a summary. The files are as you left them.",
        f"<summary>\n{summary}\n</summary>",
        "Carry on from there with the latest request, which was:",
        request,
    )


def abridged(entries: Sequence[Entry], limit: int) -> str:
    """The agent's longest entries lose their middles first, so that what the user said is the last to go."""
    parts = [(entry.role, _told(entry)) for entry in entries]
    share = limit
    while share > _SHORTEST_ENTRY and limit < sum(
        len(text) if role == "user" else min(len(text), share) for role, text in parts
    ):
        share //= 2
    kept = (text if role == "user" else without_middle(text, share) for role, text in parts)
    return without_middle(paragraphs(*kept), limit)


def _told(entry: Entry) -> str:
    calls = (f"[calls {call.name}] {to_json(call.input).decode()}" for call in entry.calls)
    return "\n".join((f"[{entry.role}] {entry.text}", *calls))
