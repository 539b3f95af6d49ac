"""The Demo agent as a judge, and as the writer of a handoff. It answers by plain rules."""

import re

from domain.limits import MAX_UPDATE_CHARS, cut
from domain.prompts import one_line
from domain.variants import Rank, Ranking

_ATTEMPT = re.compile(r'^<attempt key="(\S+)" state="(\w+)">$(.*?)^</attempt>$', re.MULTILINE | re.DOTALL)
_CHECKS = re.compile(r"^Checks: (.*)$", re.MULTILINE)
_CHANGED_LINE = re.compile(r"^(?:\+(?!\+\+ )|-(?!-- ))", re.MULTILINE)
_REQUEST = re.compile(r"^User: (.*)$", re.MULTILINE)
_CHANGED_FILES = re.compile(r"^Files changed so far: .*$", re.MULTILINE)


def judge(question: str) -> str:
    """Finished work with a change and no failed check comes first, and then the smaller diff."""
    scored = []
    for key, state, body in _ATTEMPT.findall(question):
        failed = "".join(_CHECKS.findall(body)[:1]).count(" FAILED")
        lines = len(_CHANGED_LINE.findall(body.rpartition("\n<diff>\n")[2]))
        size = f"It changes {lines} line{'' if lines == 1 else 's'}" if lines else "It changes nothing"
        checks = f"{failed} of its checks failed" if failed else "no check failed"
        unfinished = "" if state == "completed" else f" It is {state}."
        scored.append(
            ((bool(unfinished), not lines, failed, lines), Rank(task=key, reason=f"{size}, and {checks}.{unfinished}"))
        )
    ranking = [rank for _, rank in sorted(scored, key=lambda each: each[0])]
    summary = "I only follow a script: finished work whose checks pass comes first, and then the smaller change."
    return Ranking(summary=summary, ranking=ranking).model_dump_json()


def hand_off(question: str) -> str:
    requests = [f"- {cut(one_line(line), MAX_UPDATE_CHARS)}" for line in _REQUEST.findall(question)]
    return "\n".join(("# Handoff", "", "Asked so far:", *requests, "", *_CHANGED_FILES.findall(question)[-1:]))
