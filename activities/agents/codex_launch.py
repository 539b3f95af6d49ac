"""How Codex is started: its configuration, its home and its key."""

import json
from typing import Any

from activities.agents import mcp_servers
from activities.agents.binaries import CODEX
from activities.agents.chatgpt import SIGN_IN_FILE, SignIn
from activities.agents.dialect import Launch
from activities.live_turn import LiveTurn
from domain.errors import SetupFailed
from domain.providers import AccountKind
from store.tables import Account

_KEY, _SIGN_IN = "STOKER_CODEX_KEY", "STOKER_CODEX_SIGN_IN"
# Only the sessions belong in the transcript folder, which is checkpointed. The sign-in must stay out of it.
_PREAMBLE = f"""set -e
mkdir -p "$1"
rm -rf "$CODEX_HOME/sessions" "$CODEX_HOME/{SIGN_IN_FILE}"
ln -s "$1" "$CODEX_HOME/sessions"
[ -z "${_SIGN_IN}" ] || (umask 077; printf %s "${_SIGN_IN}" >"$CODEX_HOME/{SIGN_IN_FILE}")
unset {_SIGN_IN}
shift
exec "$@"
"""
_FEATURES_OFF = (
    # These call OpenAI's other services.
    *("apps", "plugins", "remote_plugin", "tool_suggest", "api_key_model_discovery"),
    # These would go on working after the turn has ended.
    *("goals", "multi_agent"),
    "unbounded_connection_retries",
    # It writes the environment, with the project's secrets, to a file.
    "shell_snapshot",
)
_CONFIGURATION = {
    # Stoker's sandbox confines it, and Codex's own cannot start in a container without privileges.
    "sandbox_mode": "danger-full-access",
    "approval_policy": "never",
    # The built-in provider tries a WebSocket first, and its retries cannot be bounded.
    "model_provider": "stoker",
    "cli_auth_credentials_store": "file",
    "shell_environment_policy.exclude": [_KEY],
    # Each MCP server gets its whole start-up time. By default, one that takes over a second is left out of the turn.
    "mcp_optional_startup_grace_ms": 0,
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
    "otel.metrics_exporter": "none",
    **{f"features.{name}": False for name in _FEATURES_OFF},
}
_PROVIDER = {"name": "Stoker", "wire_api": "responses", "request_max_retries": 0, "stream_max_retries": 2}
# The account alone decides which key is used.
_OTHER_KEYS = ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN")


async def codex_launch(turn: LiveTurn, account: Account, secret: str) -> Launch:
    configuration: dict[str, Any] = dict(_CONFIGURATION)
    if account.kind is AccountKind.CHATGPT_SUBSCRIPTION:
        if SignIn.parse(secret) is None:
            raise SetupFailed(
                f"The account {account.name} does not hold a ChatGPT sign-in. "
                f"Run `codex login`, and store the whole text of ~/.codex/{SIGN_IN_FILE} as its secret."
            )
        base_url = (account.base_url or "https://chatgpt.com/backend-api/codex").rstrip("/")
        provider, keys = {"base_url": base_url, "requires_openai_auth": True}, {_SIGN_IN: secret}
        configuration["chatgpt_base_url"] = base_url.removesuffix("/codex")
    else:
        provider, keys = {"base_url": account.base_url or "https://api.openai.com/v1", "env_key": _KEY}, {_KEY: secret}
    configuration |= {f"model_providers.stoker.{name}": value for name, value in (_PROVIDER | provider).items()}
    configuration |= {"model": turn.brief.turn.model, "model_reasoning_effort": turn.brief.task.effort}
    for server in mcp_servers.for_process(turn):
        settings = {"url": server.url, "bearer_token_env_var": server.token_variable if server.token else None}
        configuration |= {f"mcp_servers.{server.name}.{name}": value for name, value in settings.items()}

    inside = turn.sandbox.inside
    argv = [
        *("sh", "-c", _PREAMBLE, "sh", str(inside.transcript / "codex")),
        *(await turn.sandbox.locate(CODEX, turn.announce), "app-server"),
        # These JSON values are TOML too.
        *(f"-c{name}={json.dumps(to, ensure_ascii=False)}" for name, to in configuration.items() if to is not None),
    ]
    others = {name: text for name, text in mcp_servers.environment(turn).items() if name not in _OTHER_KEYS}
    # Not a folder within the home, which an agent could swap for a link to somebody else's sign-in.
    return Launch(argv, {**others, **keys, "CODEX_HOME": str(inside.home)})
