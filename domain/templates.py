"""Starting points for an agent. Each has approval on."""

from dataclasses import dataclass, field

from domain.permissions import Permissions


@dataclass(frozen=True, slots=True)
class Template:
    role: str
    expertise: str
    job_description: str
    permissions: Permissions = field(default_factory=Permissions)
    require_approval: bool = True


TEMPLATES = {
    "developer": Template(
        "Developer",
        "Features, bug fixes and refactoring",
        "Make the smallest change that does the job, in the style of the code around it. Test it before you finish.",
    ),
    "tester": Template(
        "Tester",
        "Automated tests and reproducing bugs",
        "Write tests that fail when the behaviour is wrong. Report a bug that you find; do not bend a test around it.",
    ),
    "writer": Template(
        "Technical writer",
        "Manuals, references and changelogs",
        "Check each statement against the code, and write for a reader who is new to the project.",
        Permissions(shell=False, network=False),
    ),
    "reviewer": Template(
        "Reviewer",
        "Correctness, security and design",
        "Read the code and change nothing. Give your findings in your final reply, the worst first.",
        Permissions(write=False, shell=False, network=False),
    ),
}
