"""The MCP servers that an agent is given: Stoker's own, and its project's."""

import json
from dataclasses import dataclass

from activities.live_turn import LiveTurn
from domain.errors import SetupFailed
from store.tables.projects import SecretUse

CONFIG = "STOKER_MCP_CONFIG"


@dataclass(frozen=True)
class Server:
    name: str
    url: str
    token: str | None
    # Holds the token in the sandbox, since any user of a machine can read a command line.
    token_variable: str

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}


def of_project(turn: LiveTurn) -> list[Server]:
    brief = turn.brief
    if not brief.task.is_work or not brief.agent.permissions.network:
        return []
    secrets, servers = brief.keyring.values(SecretUse.VARIABLE), []
    for number, each in enumerate(brief.project.mcp_servers, 1):
        token = secrets.get(each.token_secret or "", "").strip()
        if each.token_secret and not (token and token.isascii() and token.isprintable()):
            raise SetupFailed(
                f"The MCP server {each.name} needs its token in the project's secret {each.token_secret}, "
                "as one line of ASCII. Store that, or remove the server from the project."
            )
        servers.append(Server(each.name, each.url, token or None, f"STOKER_MCP_TOKEN_{number}"))
    return servers


def for_process(turn: LiveTurn) -> list[Server]:
    url = turn.sandbox.mcp_url if turn.brief.task.is_work else None
    own = [Server("stoker", url, turn.brief.keyring.agent_token, "STOKER_AGENT_TOKEN")] if url else []
    return [*own, *of_project(turn)]


def environment(turn: LiveTurn) -> dict[str, str]:
    """The turn's, with the servers' tokens, and their list in the form of an `.mcp.json` file."""
    servers = for_process(turn)
    listed = {
        each.name: {
            "type": "http",
            # A client expands what looks like a variable.
            "url": each.url.replace("${", "$%7B"),
            "headers": {"Authorization": f"Bearer ${{{each.token_variable}}}"} if each.token else {},
        }
        for each in servers
    }
    tokens = {each.token_variable: each.token for each in servers if each.token}
    return turn.environment | tokens | {CONFIG: json.dumps({"mcpServers": listed})}
