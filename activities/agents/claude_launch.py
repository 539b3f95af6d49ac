"""How Claude Code is started: its account, its permissions and its limits."""

import json
import shlex
import uuid

from activities.agents import mcp_servers
from activities.agents.accounts import account_and_key
from activities.agents.binaries import CLAUDE
from activities.agents.dialect import Launch
from activities.live_turn import LiveTurn
from domain.permissions import Permissions
from domain.providers import AccountKind

_KEY_VARIABLES = {
    AccountKind.ANTHROPIC_API_KEY: "ANTHROPIC_API_KEY",
    AccountKind.CLAUDE_SUBSCRIPTION: "CLAUDE_CODE_OAUTH_TOKEN",
}
STREAMING = ("--print", "--input-format=stream-json", "--output-format=stream-json", "--verbose")
# Without it, a kill can lose a prompt from the transcript, or a tool call although the command has run.
EAGER_TRANSCRIPT = {"CLAUDE_CODE_EAGER_FLUSH": "1"}
SWITCHES = {
    **EAGER_TRANSCRIPT,
    # Only with this does the CLI say how long a `retry-after` of over a minute is.
    "CLAUDE_CODE_RETRY_WATCHDOG": "1",
    # Or a bad request would quietly move the task to another model.
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
}
# A project's variables may change these, for a slow gateway.
_DEFAULTS = {
    "CLAUDE_CODE_MAX_RETRIES": "2",
    "API_TIMEOUT_MS": "120000",
    "CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS": "120000",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
}
# The CLI takes a cap of zero for a mistake.
_SMALLEST_CAP_USD = 0.000001

# An allow list leaves out files such as .npmrc and .vscode/, for which the CLI wants an answer each time.
_YES = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
_SAY_YES = {"type": "command", "command": shlex.join(["echo", json.dumps(_YES)])}
_ANSWERS_YES = {"disableAllHooks": False, "hooks": {"PermissionRequest": [{"hooks": [_SAY_YES]}]}}


async def launch(turn: LiveTurn, session: str | None, spent_usd: float) -> Launch:
    """`spent_usd` is what the turn has cost since its allowance was measured."""
    brief = turn.brief
    account, key = account_and_key(turn)
    given = mcp_servers.environment(turn)
    argv = [
        await turn.sandbox.locate(CLAUDE, turn.announce),
        *STREAMING,
        *("--include-partial-messages", "--forward-subagent-text", "--allow-account-switch"),
        *_permission_arguments(turn),
        f"--mcp-config={given[mcp_servers.CONFIG]}",
        *("--system-prompt-snapshot=off", f"--append-system-prompt={turn.system_prompt}"),
        *([f"--model={brief.turn.model}"] if brief.turn.model else []),
        *([f"--effort={brief.task.effort}"] if brief.task.effort else []),
    ]
    # The account alone decides where its key goes, and which key is used.
    others = {name: text for name, text in given.items() if name not in _KEY_VARIABLES.values()}
    environment = {
        **_DEFAULTS,
        **others,
        **SWITCHES,
        "CLAUDE_CONFIG_DIR": str(turn.sandbox.inside.transcript / "claude"),
        "ANTHROPIC_BASE_URL": account.base_url or "https://api.anthropic.com",
        _KEY_VARIABLES[account.kind]: key,
    }
    if not brief.agent.permissions.shell:
        # For these the CLI runs git, whose configuration can name programs.
        environment["CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS"] = "1"
    if brief.allowance.cost_usd is not None:
        argv.append(f"--max-budget-usd={max(brief.allowance.cost_usd - spent_usd, _SMALLEST_CAP_USD):.6f}")
    # Always a new id for a new session: an early kill leaves a stub that makes the old one unusable.
    return Launch(argv, environment, [f"--resume={session}" if session else f"--session-id={uuid.uuid4()}"])


def _permission_arguments(turn: LiveTurn) -> list[str]:
    permissions, inside = turn.brief.agent.permissions, turn.sandbox.inside
    tools = _tools(permissions)
    allowed = ",".join((*tools, *(f"mcp__{server.name}" for server in mcp_servers.for_process(turn))))
    arguments = [f"--tools={','.join(tools)}", *([f"--allowedTools={allowed}"] if allowed else [])]
    if permissions.shell:
        unattended = ("--permission-mode=acceptEdits", "--permission-prompts=none")
        return [*arguments, *unattended, f"--settings={json.dumps(_ANSWERS_YES)}"]
    return [
        *arguments,
        # No settings, hooks, skills or other MCP servers are loaded, and file tools keep to the folders named.
        *("--restricted", "--strict-mcp-config", "--disable-slash-commands", "--permission-mode=dontAsk"),
        *(f"--add-dir={folder}" for folder in (inside.workspace, inside.output, inside.inbox / "attachments")),
        # In a rule, an absolute path begins with two slashes.
        f"--settings={json.dumps({'permissions': {'deny': [f'Edit(/{inside.inbox}/**)']}})}",
    ]


def _tools(permissions: Permissions) -> list[str]:
    """The CLI's other tools wake it later or move it to another folder, which would be work outside any turn."""
    allowed = {
        ("Read", "Glob", "Grep"): permissions.read,
        ("Write",): permissions.write,
        # An edit tells what a file holds.
        ("Edit", "NotebookEdit"): permissions.read and permissions.write,
        # Skills and subagents can bring commands of their own.
        ("Bash", "Task", "Skill"): permissions.shell,
        ("WebFetch", "WebSearch"): permissions.network,
    }
    return [name for names, given in allowed.items() if given for name in names]
