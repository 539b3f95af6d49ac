"""What the commands that launch several attempts share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cli import inputs, options
from cli.client import Client, Json
from cli.names import ids_of, names_by_id
from cli.terminal import out, out_json

Agents = Annotated[
    list[str] | None,
    Option(
        "--agent",
        "-a",
        help="An agent's name or id. Repeatable: one task each.",
        autocompletion=options.completing("/agents", "name"),
    ),
]
NoStart = Annotated[bool, Option("--no-start", help="Leave them in To do.")]


def launch(
    client: Client, path: str, text: str | None, agents: list[str] | None, attach: list[Path] | None, **fields: object
) -> Json:
    body = inputs.given(agent_ids=ids_of(client, "agent", agents)) | fields
    body |= inputs.title_and_description(text) if text else {}
    return client.post(path, body | {"attachment_ids": inputs.attachment_ids(client, attach)})


def tell(client: Client, launched: Json, as_json: bool) -> None:
    if as_json:
        return out_json(launched)
    agents = names_by_id(client, "agent")
    for task in launched["tasks"]:
        agent = f" for {agents[task['agent_id']]}" if task["agent_id"] in agents else ""
        out(f"{'Made' if task['column'] == 'todo' else 'Started'} {task['key']}{agent}.")
    if launched["group_id"]:
        out(f"Compare the variants with `stoker group show {launched['tasks'][0]['key']}`.")
    return None
