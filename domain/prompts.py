"""What an agent is told."""

import re
from collections.abc import Sequence

from domain.limits import MAX_HISTORY_CHARS, cut

_TITLE_CHARS = 120
_LABEL_CHARS = len("User: \n\nYou: ")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")

RECOVERY = (
    "Your process was lost in the middle of this turn and has been started again. Every "
    "process you started is gone. Your last action may or may not have finished: check before you repeat it, then "
    "carry on with the request below."
)
MOVED = (
    "The machine that you worked on was lost, and this is another. The files are as they were at the last checkpoint, "
    "so your latest changes may be missing: check them."
)
CONTINUE = "Your last turn was cut short through no fault of yours. Check where it stopped, and carry on from there."
UNKNOWN_RESULT = (
    "The sandbox was lost while this ran. It may or may not have finished, and every process is gone: "
    "check before you repeat it."
)


def instructions(title: str, description: str, criteria: Sequence[str], *, again: bool) -> str:
    preface = "The task was started again, with your earlier work still in place. Carry it to its end." if again else ""
    return paragraphs(
        preface,
        "" if description.strip() and title == title_of(description) else title,
        description,
        "\n- ".join(("Acceptance criteria:", *criteria)) if criteria else "",
    )


def title_of(text: str) -> str:
    """Its first line, or the start of it."""
    return one_line(text.strip().splitlines()[0])[:_TITLE_CHARS].rstrip() or "Untitled"


def looks_cut(title: str) -> bool:
    """By `title_of`, or by a client that marks its cut."""
    return len(title) == _TITLE_CHARS or title.endswith("…")


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", text).split())


def with_notes(prompt: str, notes: Sequence[str]) -> str:
    return paragraphs(prompt, "Notes from the task's thread:" if notes else "", *notes)


def with_attachments(prompt: str, paths: Sequence[str]) -> str:
    return paragraphs(prompt, "\n- ".join(("Attached files:", *paths)) if paths else "")


def with_history(
    prompt: str, exchanges: Sequence[tuple[str, str]], limit: int = MAX_HISTORY_CHARS, *, must_shrink: bool = False
) -> str:
    """For an agent that has lost its conversation, or never had it. `must_shrink` if a model found it too long."""
    if not exchanges:
        return prompt
    preface = "This conversation began in an earlier session. Look at the files before you rely on it. So far:"
    return paragraphs(preface, so_far(exchanges, limit, must_shrink=must_shrink), "Now:", prompt)


def so_far(exchanges: Sequence[tuple[str, str]], limit: int = MAX_HISTORY_CHARS, *, must_shrink: bool = False) -> str:
    """Word for word if it fits. Otherwise long messages are cut, and the first exchange and the latest are kept."""
    fits = sum(len(asked) + len(said) + _LABEL_CHARS for asked, said in exchanges) <= limit
    most = limit if fits and not must_shrink else limit // 8
    first, *later = (f"User: {cut(asked, most)}\n\nYou: {cut(said, most)}" for asked, said in exchanges)
    kept: list[str] = []
    room = limit - len(first)
    while later and (room := room - len(later[-1])) >= 0:
        kept.append(later.pop())
    return paragraphs(first, f"[{len(later)} exchanges left out]" if later else "", *reversed(kept))


def system_prompt(name: str, role: str, expertise: str, job: str, workspace: str, output: str | None) -> str:
    """With no `output` it is for a lead, whose reply is all that counts."""
    return paragraphs(
        f"You are {name}, a coding agent who works alone on one task. Nobody is watching, so do not wait for answers.",
        role and f"Your role: {role}",
        expertise and f"Your expertise: {expertise}",
        job,
        f"Your files are in {workspace}. Leave your changes there; you need not commit, and cannot push.",
        ""
        if output is None
        else f"When you finish, write what you did to {output}/summary.md and a commit message for it to "
        f"{output}/commit-message.txt.",
    )


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)
