"""A task's conversation on record, and in memory between its turns."""

from secrets import token_hex

from cachetools import TTLCache
from pydantic import BaseModel

from activities.agents.conversation import Conversation, Entry
from activities.live_turn import LiveTurn
from domain.limits import MIB
from domain.providers import Provider
from store import turns
from store.database import Tx

_MARK = "loop"
_CHARS_A_TOKEN = 3
# By version, each with its size in characters.
_recent: TTLCache[str, tuple[Conversation, int]] = TTLCache(32 * MIB, ttl=3600, getsizeof=lambda kept: kept[1])


class LoopMark(BaseModel):
    provider: Provider
    turn: int = -1
    moves: int = 0
    # The conversation is the task's messages from `first` up to `end`.
    first: int = 0
    end: int = 0
    # New with every message, so that a copy in memory is used only if it is just what was stored.
    version: str = ""
    chars: int = 0
    # The provider's last count, and an estimate for what has been added since.
    tokens: int = 0


class History:
    def __init__(self, turn: LiveTurn) -> None:
        self._turn = turn
        self.mark = turn.mark(_MARK, LoopMark) or LoopMark(provider=turn.brief.agent.provider)
        self.conversation = Conversation()

    async def load(self) -> None:
        turn, mark = self._turn, self.mark
        provider = turn.brief.agent.provider
        if mark.turn not in (turn.number, turn.brief.turn.last_delivered) or mark.provider is not provider:
            # Another provider has had turns since, which this conversation knows nothing of.
            mark.provider = provider
            self.clear()
        elif kept := _recent.pop(mark.version, None):
            self.conversation, _ = kept
        elif mark.first < mark.end:
            self.conversation = await turn.database.read(_stored, turn.task_id, mark.first)

    def keep_for_next_turn(self) -> None:
        if self.conversation.entries and self.mark.chars <= _recent.maxsize:
            _recent[self.mark.version] = (self.conversation, self.mark.chars)

    def clear(self) -> None:
        """Takes effect on record with the next entry."""
        self.conversation = Conversation()
        self.mark.first, self.mark.chars, self.mark.tokens = self.mark.end, 0, 0

    def add(self, entry: Entry, counted_tokens: int = 0) -> None:
        mark, message = self.mark, entry.model_dump_json(exclude_defaults=True)
        self.conversation.entries.append(entry)
        self._turn.progress.messages[mark.end] = message
        mark.end += 1
        mark.version = token_hex(8)
        mark.chars += len(message)
        mark.tokens = counted_tokens or mark.tokens + len(message) // _CHARS_A_TOKEN
        self._turn.set_mark(_MARK, mark)


def _stored(tx: Tx, task_id: int, first: int) -> Conversation:
    return Conversation(map(Entry.model_validate_json, turns.messages(tx, task_id, first)))
