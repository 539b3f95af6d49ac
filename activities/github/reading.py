"""Reads where one pull request stands, with its failed checks and its reviews."""

import re
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from activities.github.api import GitHub, Refused
from domain.prompts import paragraphs
from domain.pulls import MAX_FEEDBACK_AT_ONCE, Ci, Feedback, Mergeability, Pull, PullState, ci_of

_LOG_LINES, _SHOWN_LINES = 400, 60
_LOG_NOISE = re.compile(r"^\S+Z |\x1b\[[0-9;]*m")
# `cancelled` and `stale` say nothing of the code, and `action_required` waits for a person.
_CONCLUSIONS = dict.fromkeys(("failure", "timed_out", "error"), Ci.FAILED) | dict.fromkeys(
    ("success", "neutral", "skipped"), Ci.PASSED
)
_MERGEABILITY = {
    "dirty": Mergeability.CONFLICTING,
    "behind": Mergeability.BEHIND,
    "blocked": Mergeability.BLOCKED,
} | dict.fromkeys(("clean", "unstable", "has_hooks"), Mergeability.MERGEABLE)


@dataclass(frozen=True)
class _Check:
    id: str
    name: str
    ci: Ci
    output: str
    # In GitHub Actions, where it has a log.
    job: int | None = None


class Reading:
    def __init__(self, github: GitHub, pull: Pull, sent: Set[str], unsent: dict[str, Feedback]) -> None:
        self._github, self._pull, self._sent, self._unsent = github, pull, sent, unsent
        self._may_write: dict[str, bool] = {}

    async def read(self) -> tuple[Pull, list[Feedback]]:
        found = await self._github.read(f"pulls/{self._pull.number}")
        mergeability = _MERGEABILITY.get(found.get("mergeable_state"), Mergeability.UNKNOWN)
        pull = replace(self._pull, state=_state(found), mergeability=mergeability, trouble=None)
        if not pull.is_open:
            return pull, []
        checks = await self._checks(found["head"]["sha"])
        verdicts = {check.ci for check in checks}
        # Failures wait for the other checks, so that the agent hears of them all at once.
        failed = [] if Ci.PENDING in verdicts else [each for each in checks if each.ci is Ci.FAILED]
        new = [each for each in failed if each.id not in self._sent][:MAX_FEEDBACK_AT_ONCE]
        feedback = [self._unsent.get(check.id) or await self._failure(check) for check in new]
        return replace(pull, ci=ci_of(verdicts)), [*feedback, *await self._reviews()]

    async def _checks(self, commit: str) -> list[_Check]:
        statuses = await self._github.every(f"commits/{commit}/status", "statuses")
        return [
            *await self._runs(commit),
            *(
                _Check(f"status/{each['id']}", each["context"], _ci(each["state"]), each["description"] or "")
                for each in statuses
            ),
        ]

    async def _runs(self, commit: str) -> list[_Check]:
        try:
            runs = await self._github.every(f"commits/{commit}/check-runs", "check_runs")
            return [_run(each, in_actions=(each["app"] or {}).get("slug") == "github-actions") for each in runs]
        except Refused as refusal:
            # A fine-grained personal token cannot be given the Checks permission, but may read Actions.
            if refusal.status != 403:
                raise
        return [
            _run(job, in_actions=True)
            for run in await self._github.every("actions/runs", "workflow_runs", head_sha=commit)
            for job in await self._github.every(f"actions/runs/{run['id']}/jobs", "jobs")
        ]

    async def _failure(self, check: _Check) -> Feedback:
        log: list[str] = []
        # A log expires, and needs a permission of its own.
        with suppress(Refused):
            log = await self._github.last_lines(f"actions/jobs/{check.job}/logs", _LOG_LINES) if check.job else []
        # The job's cleaning up comes after its last error.
        end = max((number + 1 for number, line in enumerate(log) if "##[error]" in line), default=len(log))
        shown = "\n".join(_LOG_NOISE.sub("", line) for line in log[max(0, end - _SHOWN_LINES) : end])
        text = paragraphs(check.output, shown) or "It gave no output."
        return Feedback(check.id, f"The check {check.name} failed in {self._pull.repository}", text)

    async def _reviews(self) -> list[Feedback]:
        path, said = f"pulls/{self._pull.number}", []
        for review in await self._github.every(f"{path}/reviews"):
            if review["state"] in ("CHANGES_REQUESTED", "COMMENTED") and review["body"]:
                said.append((f"review/{review['id']}", review["user"], "the pull request", review["body"]))
        for comment in await self._github.every(f"{path}/comments"):
            line = comment.get("line") or comment.get("original_line")
            place = f"{comment['path']}, line {line}" if line else comment["path"]
            quoted = comment["diff_hunk"].rpartition("\n")[2] if line else ""
            text = paragraphs(quoted and f"> {quoted}", comment["body"])
            said.append((f"comment/{comment['id']}", comment["user"], place, text))
        return [
            Feedback(name, f"{user['login']} on {place} in {self._pull.repository}", text)
            for name, user, place, text in said
            if name not in self._sent and user and await self._has_write_access(user["login"])
        ]

    async def _has_write_access(self, login: str) -> bool:
        """A comment's author_association would also let in members and collaborators who may only read."""
        if login not in self._may_write:
            try:
                role = await self._github.read(f"collaborators/{login}/permission")
                self._may_write[login] = role["permission"] in ("admin", "write")
            except Refused as refusal:
                if refusal.status != 404:
                    raise
                self._may_write[login] = False
        return self._may_write[login]


def _state(pull: dict[str, Any]) -> PullState:
    if pull["state"] == "open":
        return PullState.DRAFT if pull.get("draft") else PullState.OPEN
    return PullState.MERGED if pull["merged"] else PullState.CLOSED


def _ci(conclusion: str | None) -> Ci:
    return (
        Ci.PENDING
        if conclusion in (None, "pending", "action_required")
        else _CONCLUSIONS.get(conclusion or "", Ci.NONE)
    )


def _run(run: dict[str, Any], *, in_actions: bool) -> _Check:
    output = run.get("output") or {}
    said = paragraphs(*(output.get(part) or "" for part in ("title", "summary", "text")))
    return _Check(f"check/{run['id']}", run["name"], _ci(run["conclusion"]), said, run["id"] if in_actions else None)
