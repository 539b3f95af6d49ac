"""All that a viewer is given of a task. What has no field here is withheld."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from domain.access import Sharing
from domain.limits import storable
from domain.redaction import Redactor
from domain.status import Column, State
from domain.workspace import Status

MAX_MESSAGES = 200
MAX_MESSAGE_CHARS = 20_000
MAX_COMMENTS = 200
MAX_FILES = 1000
MAX_DIFF_BYTES = 1_000_000


class Said(StrEnum):
    PROMPT = "prompt"
    FOLLOW_UP = "follow_up"
    # A prompt that no person wrote to this task: it is from a check, a pull request, an agent, or before a fork or an
    # import. It may quote logs or other tasks, so it comes without its text.
    WITHHELD = "withheld"
    REPLY = "reply"
    COMMENT = "comment"


@dataclass(frozen=True)
class Passage:
    text: str
    cut: bool
    # In characters, before the cut.
    length: int


@dataclass(frozen=True)
class ShownMessage:
    kind: Said
    author: str | None
    at: datetime
    passage: Passage | None
    # A rewind has taken it out of what the agent is told.
    rewound: bool = False
    # A comment that came in a package, which may say anything of its author.
    imported: bool = False


@dataclass(frozen=True)
class ShownFile:
    repository: str
    path: str
    old_path: str | None
    status: Status
    additions: int | None
    deletions: int | None
    # None when the page had no room for it.
    diff: str | None = None


@dataclass(frozen=True)
class ShownCheck:
    name: str
    passed: bool


@dataclass(frozen=True)
class ViewerPage:
    key: str
    title: str
    sharing: Sharing
    column: Column
    state: State
    owner: str
    created_at: datetime
    last_activity_at: datetime | None
    conversation: list[ShownMessage]
    earlier_messages: int
    summary: Passage | None
    # The agent wrote no summary, so this is its latest reply.
    summary_is_reply: bool
    files: list[ShownFile]
    more_files: int
    checks: list[ShownCheck]
    comments: list[ShownMessage]
    earlier_comments: int


def passage(text: str, redactor: Redactor) -> Passage:
    # Redact first: a cut through a secret would leave a part that is no longer recognised.
    shown = redactor.redact(storable(text))
    return Passage(shown[:MAX_MESSAGE_CHARS], len(shown) > MAX_MESSAGE_CHARS, len(shown))
