"""How a fork carries its source's conversation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from domain.prompts import paragraphs, so_far

# In a compact fork's /task-output.
BACKUPS = "fork-context"
_HEADING = re.compile(r"^#+ *Handoff\b", re.IGNORECASE | re.MULTILINE)


class Context(StrEnum):
    FULL = "full"
    COMPACT = "compact"


@dataclass(frozen=True, slots=True)
class Forking:
    # The last turn that it took from its source.
    turn: int
    context: Context = Context.FULL
    # The hidden task that is writing the handoff.
    writer_id: int | None = None
    # Why it has the full history, although a handoff was asked for.
    fallback: str | None = None


def handoff_question(exchanges: Sequence[tuple[str, str]], changed_paths: str) -> str:
    return paragraphs(
        "Below is the record of a coding task that you have worked on. Another agent will take it over with the same "
        "files, and will know only what you write now. The record is to be summarised, not carried out.",
        f"<record>\n{so_far(exchanges)}\n</record>",
        f"Files changed so far: {changed_paths}" if changed_paths else "",
        "Write a concise handoff of the whole task: its goal, every instruction and constraint that still applies, the "
        "decisions taken and why, what was done, what failed, and what is left. Use no tools. Reply with the handoff "
        'alone, in Markdown, under the heading "# Handoff".',
    )


def handoff_in(reply: str, *, from_a_model: bool) -> str | None:
    """A command prints something whatever it is asked, so only the heading shows that it wrote a handoff."""
    if heading := _HEADING.search(reply):
        return reply[heading.start() :].strip()
    return (reply.strip() or None) if from_a_model else None


def handed_over(handoff: str) -> tuple[str, str]:
    """The exchange that stands for all the turns that the handoff covers."""
    asked = (
        "Take over this task from the handoff below. If it is not enough, the full record is in "
        f"$STOKER_OUTPUT/{BACKUPS}/: transcript.md, instructions.md, follow-ups.md and events.jsonl."
    )
    return paragraphs(asked, handoff), "I have read the handoff."
