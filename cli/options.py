"""The arguments and options that several commands share, with their completion."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cli.client import Client
from cli.times import PRESETS
from domain import providers
from domain.errors import StokerError
from domain.limits import MAX_PAGE
from domain.projects import Priority, SandboxKind


def completing(path: str, field: str, **query: str) -> Callable[[str], list[str]]:
    def complete(incomplete: str) -> list[str]:
        try:
            found = [each[field] for each in Client(patient=False).first(path, MAX_PAGE, **query)]
        except (StokerError, OSError):
            return []
        # Some shells evaluate what they are offered, so only plain words are.
        return [word for word in found if word.startswith(incomplete) and word.replace("-", "_").isidentifier()]

    return complete


_keys = completing("/tasks", "key", order="newest")
accounts = completing("/accounts", "name")
_projects, _agents = completing("/projects", "name"), completing("/agents", "name")

Key = Annotated[str, Argument(help="The task's key, such as TA-12 or LD-3, or its number.", autocompletion=_keys)]
KeyOrObjective = Annotated[str, Argument(help="A task's key or number, or an objective's id.", autocompletion=_keys)]
KeyUnlessAll = Annotated[str | None, Argument(help="The task's key or number.", autocompletion=_keys)]
ProjectName = Annotated[str, Argument(help="The project's name or id.", autocompletion=_projects)]
AgentName = Annotated[str, Argument(help="The agent's name or id.", autocompletion=_agents)]
Text = Annotated[str | None, Argument(help="The text, or - to read standard input.", show_default=False)]

AsJson = Annotated[bool, Option("--json", help="Print JSON, for programs.")]
Home = Annotated[Path | None, Option(help="Where Stoker keeps everything.")]
Port = Annotated[int | None, Option(min=0, max=65535, help="The API's port.")]
Sandbox = Annotated[SandboxKind | None, Option(help="Where agents run. The host isolates nothing.")]
Follow = Annotated[bool, Option("--follow", "-f", help="Follow the task until its run ends.")]
File = Annotated[Path | None, Option("--file", help="Read it from this file; - is standard input.")]
Project = Annotated[str | None, Option("--project", "-p", help="A project's name or id.", autocompletion=_projects)]
Projects = Annotated[
    list[str] | None, Option("--project", "-p", help="A project's name or id. Repeatable.", autocompletion=_projects)
]
Agent = Annotated[str | None, Option("--agent", "-a", help="An agent's name or id.", autocompletion=_agents)]
Repo = Annotated[str | None, Option(help="A git repository's folder or URL. By default, the one that you are in.")]
Task = Annotated[str | None, Option(metavar="KEY", help="A task's key or number.", autocompletion=_keys)]
Parent = Annotated[
    str | None, Option(metavar="KEY", help="Its parent task, whose budgets it counts against.", autocompletion=_keys)
]
Account = Annotated[
    str | None, Option(help='The name or id of the account to use; "" is the default.', autocompletion=accounts)
]
Run = Annotated[str | None, Option(metavar="NUMBER", help="Refuse it if this run has ended.")]
At = Annotated[
    str | None,
    Option(
        metavar="WHEN",
        help=f"When to send it, in your zone: 2030-01-31T09:00, 17:30, 90m, 2d, {', '.join(PRESETS)}.",
        autocompletion=lambda: list(PRESETS),
    ),
]
Provider = Annotated[providers.Provider | None, Option(help="What kind of agent it is.")]
Command = Annotated[str | None, Option(help="A shell command that is the agent: it reads the prompt, or speaks ACP.")]
Model = Annotated[str | None, Option(help="The model, as its provider names it.")]
Effort = Annotated[str | None, Option(help="The reasoning effort: low, medium, high, xhigh or max.")]
Urgency = Annotated[Priority | None, Option("--priority", help="Among waiting tasks, the higher goes first.")]
Shared = Annotated[
    bool | None, Option("--shared/--private", help="Shared lets teammates act in it as you. By default, the project's.")
]
Bases = Annotated[
    list[str] | None,
    Option("--base", metavar="[REPOSITORY=]BRANCH", help="The branch to start from. By default, the one you are on."),
]
Variables = Annotated[list[str] | None, Option("--var", metavar="NAME=VALUE", help="A variable. Repeatable.")]
Unset = Annotated[list[str] | None, Option(metavar="NAME", help="Remove a variable. Repeatable.")]
Attachments = Annotated[
    list[Path] | None,
    Option("--attach", metavar="FILE", exists=True, dir_okay=False, help="A file for it. Repeatable."),
]
NewName = Annotated[str | None, Option("--name", help="A new name.")]
Limit = Annotated[int, Option("--limit", "-n", min=0, max=10**9, help="At most this many; 0 is all.")]
Entry = Annotated[int, Argument(min=1, help="The entry's number, as it is listed.")]
DependsOn = Annotated[
    list[str] | None,
    Option("--depends-on", metavar="KEY", help="A task that must be Done first. Repeatable.", autocompletion=_keys),
]
Criteria = Annotated[
    list[str] | None, Option("--criterion", metavar="TEXT", help="An acceptance criterion. Repeatable.")
]
