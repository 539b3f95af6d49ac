"""A sandbox that is ready, as a person's processes find it."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from activities.live_turn import LiveTurn
from activities.machine import Machine
from activities.sandbox.base import Sandbox
from store.briefs import Brief

_AGENTS_OWN = ("STOKER_AGENT_TOKEN", "STOKER_MCP_URL")


@dataclass(frozen=True)
class Premises:
    sandbox: Sandbox
    directory: PurePosixPath
    environment: dict[str, str]

    @staticmethod
    def of(machine: Machine, brief: Brief) -> "Premises":
        turn = LiveTurn(machine, brief)
        environment = {name: value for name, value in turn.environment.items() if name not in _AGENTS_OWN}
        return Premises(turn.sandbox, turn.directory, environment)
