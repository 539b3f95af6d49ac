"""What people are notified of, and in what words."""

import re
from dataclasses import dataclass
from enum import StrEnum

from domain.access import Permission
from domain.status import Hold

MAX_CHANNELS = 10
MAX_UNREAD_COUNTED = 100
_EXCERPT_CHARS = 500
# What a chat service would take for a call to a person, or to everyone.
_PING = re.compile(r"@(?=everyone|here|channel|all\b)|<(?=[@!#])", re.IGNORECASE)


class Occasion(StrEnum):
    APPROVAL = "approval"
    QUESTION = "question"
    HOLD = "hold"
    FAILURE = "failure"
    REVIEW = "review"
    MENTION = "mention"
    RETURNED = "returned"


# These two are about the person, so they reach a viewer too, and a snooze does not keep them back.
PERSONAL = (Occasion.MENTION, Occasion.RETURNED)

_HEADLINES = {
    Occasion.APPROVAL: "{key} waits for approval",
    Occasion.QUESTION: "{key} has a question for you",
    Occasion.HOLD: "{key} is held: {detail}",
    Occasion.FAILURE: "{key} failed",
    Occasion.REVIEW: "{key} is ready for review",
    Occasion.MENTION: "{detail} mentioned you in {key}",
    Occasion.RETURNED: "{key} is back from its snooze",
}
# A task's own account of a hold may quote its output.
_HOLDS = {
    Hold.STOPPED: "it was stopped",
    Hold.REJECTED: "its run was rejected",
    Hold.FAILED_TWICE: "it failed twice",
    Hold.SETUP_FAILED: "its set-up failed",
    Hold.LOST: "its agent was lost",
    Hold.TERMINATED: "an operator ended it",
    Hold.TIME_LIMIT: "it ran out of time",
    Hold.STALLED: "it stalled",
    Hold.OUTPUT_LIMIT: "it printed too much",
    Hold.BUDGET: "its budget is spent",
    Hold.SENT_BACK: "it was sent back too often",
    Hold.SELF_WAKES: "it kept waking itself",
    Hold.RESTORED: "it was restored from a backup",
    Hold.OWNER_LEFT: "its owner lost access",
}


@dataclass(frozen=True)
class Wording:
    headline: str
    title: str
    # The start of the comment, for a mention of someone who sees the whole task.
    excerpt: str | None = None


def needed_for(occasion: Occasion) -> Permission:
    return Permission.VIEW_PAGE if occasion in PERSONAL else Permission.VIEW


def cause_of(hold: Hold) -> str:
    return _HOLDS.get(hold, hold.replace("_", " "))


def headline(occasion: Occasion, key: str, detail: str | None) -> str:
    return _HEADLINES[occasion].format(key=key, detail=detail)


def excerpt(redacted: str) -> str:
    return redacted if len(redacted) <= _EXCERPT_CHARS else f"{redacted[:_EXCERPT_CHARS].rstrip()}…"


def without_pings(text: str) -> str:
    return _PING.sub("\\g<0>\u200b", text)
