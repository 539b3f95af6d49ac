"""The Demo agent as a lead. It reads the same questions as a model does, and answers by plain rules."""

import json
import re

from domain.lead import MAX_PLANNED_TASKS, Plan, PlannedTask, Verdict
from domain.limits import MAX_UPDATE_CHARS, cut
from domain.memory import search_words
from domain.prompts import paragraphs, title_of

_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d{1,3}[.)])[ \t]+(\S.*)", re.MULTILINE)
_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|\n|;\s|,\s(?:and\s)?then\s")
_LINKING_WORDS = re.compile(r"^(?:and|then|next|finally|also|please)\b[, ]*", re.IGNORECASE)
_QUOTED = re.compile(r"`([^`\n]{1,200})`")
_MEMBER = re.compile(r'^- (\{"name": .*\})$', re.MULTILINE)
_FAILED_CHECK = re.compile(r"^- (.*): failed$", re.MULTILINE)
# Enough to tell "document" in "documentation", and "tests" in "tester".
_STEM_CHARS = 4


def plan(question: str) -> str:
    """One task for each item of a list, or else each sentence. It cannot tell which are independent, so each waits."""
    request = _between(question, "<request>\n", "\n</request>")
    members = [json.loads(line) for line in _MEMBER.findall(_between(question, "The team:", "<request>\n"))]
    listed = _BULLET.findall(request)
    pieces = (_LINKING_WORDS.sub("", each.strip()) for each in listed or _BREAK.split(request))
    steps = [each for each in pieces if search_words(each) and not each.endswith("?")]
    if not steps:
        reply = "I only follow a script, and cannot answer questions. Describe some work, and I will split it."
        return Plan(reply=reply, tasks=[]).model_dump_json()
    steps[MAX_PLANNED_TASKS - 1 :] = filter(None, ["\n".join(steps[MAX_PLANNED_TASKS - 1 :])])
    whole = f"It is part of this request:\n{cut(request, MAX_UPDATE_CHARS)}" if len(steps) > 1 or listed else ""
    tasks = [
        PlannedTask(
            title=title_of(step[0].upper() + step[1:]).removesuffix("."),
            description=paragraphs(step, whole),
            acceptance_criteria=[f"The diff shows `{each}`" for each in dict.fromkeys(_QUOTED.findall(step))][:20]
            or ["The diff holds the change, and no check fails"],
            assignee=_best_fit(step, members),
            depends_on=[earlier] if earlier else [],
        )
        for earlier, step in enumerate(steps)
    ]
    reply = "Each of these builds on the one before." if len(tasks) > 1 else "That is one task."
    return Plan(reply=reply, tasks=tasks).model_dump_json()


def review(question: str) -> str:
    """A criterion is visibly unmet when something that it puts in backticks is in no changed path or line."""
    before, _, diff = question.rpartition("\n</diff>")[0].rpartition("\n<diff>\n")
    criteria = _between(before, "<task>\n", "\n</task>").partition("Acceptance criteria:\n")[2].splitlines()
    changed = "\n".join(line for line in diff.splitlines() if line.startswith(("+", "-", "diff --git ")))
    faults = [f'The check "{name}" fails.' for name in _FAILED_CHECK.findall(before.rpartition("\n</report>")[2])]
    faults += [
        f"Not met: {criterion.removeprefix('- ').removesuffix('.')}."
        for criterion in criteria
        if any(each not in changed for each in _QUOTED.findall(criterion))
    ]
    if not changed:
        faults.append("Nothing was changed.")
    if faults:
        return Verdict(verdict="revise", note=" ".join(faults)).model_dump_json()
    return Verdict(verdict="approve", note="No check fails, and I see no criterion unmet.").model_dump_json()


def _best_fit(step: str, members: list[dict[str, str]]) -> str | None:
    """None if nobody's role or expertise bears on it, which leaves it to whoever is idle."""
    wanted = _stems(step)
    fits = {each["name"]: len(wanted & _stems(f"{each['role']} {each['expertise']}")) for each in members}
    return max(fits, key=fits.__getitem__) if any(fits.values()) else None


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM_CHARS] for word in search_words(text)}


def _between(text: str, start: str, end: str) -> str:
    return text.partition(start)[2].rpartition(end)[0]
