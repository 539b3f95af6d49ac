"""The options of `project create` and `project edit` that make a team, and how they read in `project show`."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from typing import Annotated

from typer import Option

from cli import inputs, quantities, wording
from cli.client import Client, Json
from cli.names import id_of, names_by_id
from domain.errors import Invalid
from domain.projects import ProjectSettings

_SETTINGS = [each.name for each in fields(ProjectSettings) if each.name != "family_budget"]


@dataclass
class TeamOptions:
    lead: Annotated[
        str | None, Option(metavar="AGENT", help='Who plans and reviews; "" is the organization\'s lead.')
    ] = None
    autopilot: Annotated[bool | None, Option("--autopilot/--no-autopilot", help="Whether idle agents take tasks.")] = (
        None
    )
    lead_review: Annotated[
        bool | None, Option("--lead-review/--no-lead-review", help="Whether the lead reviews work.")
    ] = None
    check: Annotated[
        list[str] | None,
        Option("--check", metavar="NAME=COMMAND", help="A test to run after each turn. NAME= removes it. Repeatable."),
    ] = None
    mcp: Annotated[
        list[str] | None,
        Option(
            "--mcp",
            metavar="NAME=URL[#SECRET]",
            help="An MCP server, and the project secret that is its token. NAME= removes it. Repeatable.",
        ),
    ] = None
    setting: Annotated[
        list[str] | None,
        Option("--set", metavar="SETTING=VALUE", help=f"Repeatable. A switch is on or off. {', '.join(_SETTINGS)}."),
    ] = None
    family_cost: Annotated[str | None, Option(metavar="DOLLARS", help="What a task and its children may cost.")] = None
    family_tokens: Annotated[str | None, Option(metavar="COUNT", help="The tokens that they may use.")] = None
    family_time: Annotated[str | None, Option(metavar="DURATION", help="The time that they may work.")] = None

    def as_fields(self, client: Client, present: Json) -> Json:
        """`present` is the project so far, or empty."""
        return inputs.given(
            lead_id=id_of(client, "agent", self.lead),
            checks=_revised(present.get("checks", []), "--check", self.check, lambda command: {"command": command}),
            mcp_servers=_revised(present.get("mcp_servers", []), "--mcp", self.mcp, _server),
            settings=_settings(self, present.get("settings") or asdict(ProjectSettings())) or None,
        )


def team_facts(client: Client, project: Json) -> dict[str, str | None]:
    settings, budget = project["settings"], project["settings"]["family_budget"]
    values = {name: value for name, value in settings.items() if not isinstance(value, bool | dict | None)}
    limits = {"cost_usd": wording.dollars, "tokens": lambda n: wording.counted(n, "token"), "seconds": wording.duration}
    return {
        "Lead": project["lead_id"] and names_by_id(client, "agent").get(project["lead_id"]),
        "Checks": "; ".join(f"{each['name']}={each['command']}" for each in project["checks"]),
        "MCP servers": ", ".join(f"{each['name']}={each['url']}" for each in project["mcp_servers"]),
        "Switched on": ", ".join(name for name, value in settings.items() if value is True),
        "Settings": " ".join(f"{name}={value}" for name, value in values.items()),
        "Family budget": ", ".join(said(budget[name]) for name, said in limits.items() if budget[name] is not None),
        "Archived": "Yes. `stoker project edit --unarchive` brings it back." if project["archived"] else None,
    }


def _settings(typed: TeamOptions, present: Json) -> Json:
    named = {name.replace("-", "_"): value for name, value in (inputs.pairs("--set", typed.setting) or {}).items()}
    if unknown := named.keys() - set(_SETTINGS):
        raise Invalid(f"--set: there is no setting {min(unknown)}. There are: {', '.join(_SETTINGS)}.")
    settings = inputs.given(**named) | inputs.given(autopilot=typed.autopilot, lead_review=typed.lead_review)
    if limits := inputs.given(
        cost_usd=quantities.dollars("--family-cost", typed.family_cost),
        tokens=quantities.count("--family-tokens", typed.family_tokens),
        seconds=quantities.seconds("--family-time", typed.family_time),
    ):
        settings["family_budget"] = {f"max_{name}": most for name, most in (present["family_budget"] | limits).items()}
    return settings


def _revised(
    present: list[Json], option: str, given: list[str] | None, read: Callable[[str], Json]
) -> list[Json] | None:
    if not (changes := inputs.pairs(option, given)):
        return None
    by_name: dict[str, Json | None] = {each["name"]: each for each in present}
    for name, value in changes.items():
        if not value and name not in by_name:
            raise Invalid(f"{option}: there is none named {name} to remove.")
        by_name[name] = {"name": name, **read(value)} if value else None
    return [*filter(None, by_name.values())]


def _server(given: str) -> Json:
    url, _, secret = given.partition("#")
    return {"url": url, "token_secret": secret or None}
