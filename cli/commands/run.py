from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from cli import drafts, following, inputs, options, presence, repository, wording
from cli.client import Client, Json
from cli.exits import Exit
from cli.names import find, id_of, task_key, task_path, unused_name
from cli.option_groups import with_option_groups
from cli.terminal import Styled, report, say
from domain.errors import Forbidden, Invalid
from domain.providers import TRAITS, Provider

app = typer.Typer(help="Start here")

_TASKS_AT_ONCE = 4


@dataclass
class TaskOptions:
    repo: options.Repo = None
    project: options.Project = None
    agent: options.Agent = None
    account: options.Account = None
    parent: options.Parent = None
    depends_on: options.DependsOn = None
    criterion: options.Criteria = None
    model: options.Model = None
    effort: options.Effort = None
    base: options.Bases = None
    attach: options.Attachments = None
    var: options.Variables = None
    priority: options.Urgency = None
    shared: options.Shared = None

    def as_fields(self, prompt: str) -> Json:
        """Those that need no word from the service."""
        work = inputs.title_and_description(prompt) | inputs.conditions(self.depends_on, self.criterion)
        return work | inputs.given(
            model=self.model,
            effort=self.effort,
            priority=self.priority,
            variables=inputs.pairs("--var", self.var),
            sharing=None if self.shared is None else "shared" if self.shared else "private",
            parent=self.parent and task_key(self.parent),
        )

    def url(self) -> str | None:
        """None if a project or a parent says where the task goes."""
        return None if self.parent and not self.repo else repository.chosen_url(self.repo, self.project)

    def place(self, client: Client, url: str | None) -> Json:
        if self.parent and not (url or self.project):
            return client.get(f"/projects/{client.get(task_path(self.parent))['project_id']}")
        return repository.project_for(client, url, self.project)


@app.command()
@with_option_groups
def run(
    prompt: options.Text = None,
    file: options.File = None,
    *,
    chosen: TaskOptions,
    provider: options.Provider = None,
    command: options.Command = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Print the task's key, and do not follow it.")] = False,
    sandbox: options.Sandbox = None,
    home: options.Home = None,
    port: options.Port = None,
    as_json: options.AsJson = False,
) -> None:
    """Give an agent a task in this repository, and follow it to its diff.

    Starts the service, and makes the project and a Claude Code agent, if need be. Ctrl-C leaves the task running.
    """
    from cli.service.background import ensure_running
    from cli.signing_in import can_sign_in

    with drafts.written(prompt, file) as written:
        _check_choice_of_agent(agent := chosen.agent, provider, command)
        fields, url = chosen.as_fields(written), chosen.url()
        client = Client.of(home)
        ensure_running(client.locator, port, sandbox)
        place = chosen.place(client, url)
        worker = _named_agent(client, place, agent) if agent else _fitting_agent(client, place, provider, command)
        account_id = id_of(client, "account", chosen.account) or None
        signed_in = can_sign_in(client, worker, place, account_id)
        fields |= {"agent_id": worker["id"], "account_id": account_id, "start": True}
        task = _create(client, place, url, chosen, fields)
    key = task["key"]
    with following.detachable(key):
        repository.say_where_work_starts(place, task["base_branches"])
        say(Styled(f"{key} goes to {worker['name']}: ", "bold"), task["title"], "\n")
        if worker["require_approval"] or not all(worker["permissions"].values()):
            say(f"It may use: {wording.permissions(worker['permissions'])}.\n")
    if not signed_in:
        report(task, as_json, key)
        say(f"{key} waits for a key. Run `stoker login`, and it starts by itself.")
        following.say_how_to_return(key)
        raise typer.Exit(Exit.WAITING)
    if detach:
        report(task, as_json, key)
        following.say_how_to_return(key)
    else:
        following.follow_to_result(client, task, 0, as_json)


@app.command()
@with_option_groups
def create(
    prompt: options.Text = None,
    file: options.File = None,
    *,
    chosen: TaskOptions,
    start: Annotated[bool, typer.Option("--start", help="Start it too.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Put a task in To do, and print its key. The text's first line is its title."""
    with drafts.written(prompt, file) as written:
        fields, client, url = chosen.as_fields(written), Client(), chosen.url()
        fields |= inputs.given(
            agent_id=id_of(client, "agent", chosen.agent), account_id=id_of(client, "account", chosen.account)
        )
        task = _create(client, chosen.place(client, url), url, chosen, {**fields, "start": start})
    report(task, as_json, task["key"])


def _check_choice_of_agent(agent: str | None, provider: Provider | None, command: str | None) -> None:
    if agent and (provider or command):
        raise Invalid("--agent names an agent that exists. Leave out --provider and --command.")
    if provider and TRAITS[provider].needs_command != bool(command):
        fix = "takes no --command. Leave that out" if command else "needs --command: the shell command that starts it"
        raise Invalid(f"The provider {provider} {fix}.")


def _create(client: Client, project: Json, url: str | None, chosen: TaskOptions, fields: Json) -> Json:
    branches = repository.base_branches(project, url, chosen.base)
    attached = inputs.attachment_ids(client, chosen.attach)
    body = {**fields, "project_id": project["id"], "base_branches": branches, "attachment_ids": attached}
    return client.post("/tasks", body)


def _named_agent(client: Client, project: Json, name: str) -> Json:
    agent = find(client, "agent", name)
    if project["id"] not in agent["project_ids"]:
        client.call("PATCH", f"/agents/{agent['id']}", {"project_ids": [*agent["project_ids"], project["id"]]})
        say(f"{agent['name']} has joined the project {project['name']}.")
    return agent


def _fitting_agent(client: Client, project: Json, provider: str | None, command: str | None) -> Json:
    provider = provider or ("command" if command else "demo" if project["demo"] else "claude-code")
    with presence.one_at_a_time(Path.home()):
        for agent in client.items("/agents", project_id=project["id"]):
            if (agent["provider"], agent["command"]) == (provider, command):
                return agent
        name = unused_name(client, "agent", f"{provider.removesuffix('-code')[:20]}-{project['name'][:60]}")
        body = {"name": name, "provider": provider, "command": command, "max_parallel": _TASKS_AT_ONCE}
        try:
            agent = client.post("/agents", {**body, "project_ids": [project["id"]]})
        except Forbidden:
            raise Forbidden(
                f"{project['name']} has no such {provider} agent, and only an administrator makes one. "
                "Name another with --agent: `stoker agent list` shows them."
            ) from None
    say(f"Made the agent {name}, which takes {_TASKS_AT_ONCE} tasks at once.")
    return agent
