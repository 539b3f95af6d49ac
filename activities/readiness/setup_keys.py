"""What set-up is given, and the names under which its result is kept."""

import json
from dataclasses import dataclass

from activities.live_turn import LiveTurn
from activities.readiness.reading import digest_of_inputs
from activities.sandbox.base import Sandbox
from activities.workspace.jobs import in_thread
from store.tables.projects import SecretUse

_OF_ONE_TASK = ("STOKER_TASK", "STOKER_AGENT_TOKEN", "STOKER_MCP_URL")


def environment_for(turn: LiveTurn, sandbox: Sandbox) -> dict[str, str]:
    """Whatever set-up is given may end up in its result, so one that others reuse gets nothing of this task's."""
    withheld = _OF_ONE_TASK if turn.recipe.reuse_setup else ()
    given = {name: value for name, value in turn.environment.items() if name not in withheld}
    return given | {"HOME": str(sandbox.inside.home), "STOKER_WORKSPACE": str(sandbox.inside.workspace)}


@dataclass(frozen=True)
class SetupKeys:
    """Each covers every value that set-up is given, so a task reuses only what was made with secrets that it has too.

    Set-up may run files that are not its inputs. So only what was made on a repository's own branch is for everyone.
    """

    inputs: str
    of_all: str
    of_branch: str
    of_commits: str

    @property
    def all(self) -> list[str]:
        return list(dict.fromkeys((self.of_all, self.of_branch, self.of_commits)))

    @classmethod
    async def of(cls, turn: LiveTurn) -> "SetupKeys":
        brief, bases, store = turn.brief, turn.bases or [], turn.machine.workspaces.store(turn.brief.task.key)
        origins = {base.repository: base.origin for base in bases}
        inputs = await in_thread(lambda: digest_of_inputs(store, turn.recipe, origins))
        variables = {name: value for name, value in turn.environment.items() if not name.startswith("STOKER_")}
        given = [
            brief.project.id,
            [each.url for each in brief.project.repositories],
            turn.recipe.setup,
            inputs,
            variables | {"HOME": ""},
            brief.keyring.values(SecretUse.FILE),
            turn.sandbox.platform,
        ]
        chosen = {each.name: each.branch for each in brief.project.repositories}
        other_branches = {
            base.repository: base.branch
            for base in bases
            if base.branch != (chosen.get(base.repository) or store.snapshot_of(base).default_branch)
        }

        def key(scope: object) -> str:
            return turn.database.vault.sign(json.dumps([given, scope], sort_keys=True).encode())[:32]

        return cls(inputs, key({}), key(other_branches), key([origins]))
