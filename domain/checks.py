"""A project's checks: test commands that run in the sandbox after each turn that completes."""

from collections.abc import Sequence
from dataclasses import dataclass

from domain.prompts import paragraphs


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    command: str


@dataclass(frozen=True, slots=True)
class CheckResult:
    name: str
    passed: bool
    # The end of its output, redacted.
    output: str = ""


def failures(results: Sequence[CheckResult]) -> str:
    return paragraphs(*(f'The check "{each.name}" failed:\n{each.output}' for each in results if not each.passed))


def request_to_mend(results: Sequence[CheckResult]) -> str | None:
    failed = failures(results)
    return paragraphs(failed, "Mend the cause. Do not weaken the check.") if failed else None
