"""The kinds of fault, how often each comes, and what the manual lets it cost."""

import math
import os
import signal
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    kind: str
    weight: int
    # A context manager, inside which the fault lasts. With `at_agent` it takes an agent that is at work.
    strike: Callable
    # Two faults that share one of these do not overlap.
    targets: set
    # It waits for an agent to be at work on this machine, and otherwise on any.
    machine: object = None
    at_agent: bool = False
    kills: bool = False
    loses_output: bool = False
    forgets: bool = False
    least_seconds: float = 0


@dataclass
class Blow:
    """A fault, as it happened."""

    fault: Fault
    began: float
    victim: object
    ended: float = math.inf

    def touched(self, agent, lag):
        if self.fault.at_agent and agent.task != self.victim.task:
            return False
        meanwhile = agent.began <= self.ended and self.began <= (agent.ended or math.inf) + lag
        return meanwhile and agent.disk == self.fault.machine.disk.device


def of_program(program, name, *, kills, freezes):
    return [
        Fault(f"kill {name}", kills, program.killed, {program}),
        Fault(f"freeze {name}", freezes, program.frozen, {program}),
    ]


def of_temporal(target, killed, frozen, wiped):
    return [
        Fault("kill Temporal", 6, killed, {target}),
        Fault("freeze Temporal", 6, frozen, {target}),
        Fault("delete Temporal's data", 3, wiped, {target}),
    ]


def of_engine(engine, machine):
    return [
        Fault("kill the Docker engine", 2, engine.killed, {engine}, machine, kills=True),
        Fault("freeze the Docker engine", 4, engine.frozen, {engine}, machine),
        Fault("kill a container", 3, engine.container_killed, {engine}, machine, at_agent=True, kills=True),
        # Its thaw would also undo the freeze of a lease that had lapsed meanwhile.
        Fault("freeze a container", 2, engine.container_frozen, _all_of(machine), machine, at_agent=True),
    ]


def of_machine(machine):
    return [
        Fault("kill an agent", 2, _agent_killed, set(), machine, at_agent=True, kills=True),
        Fault("fill a machine's disk", 3, machine.disk.full, {machine.disk}, machine, loses_output=True),
        Fault("cut a machine off", 4, machine.cut_off, {machine}, machine),
        Fault("restart a machine", 1, machine.off, _all_of(machine), machine, kills=True),
    ]


def of_worker(machine, forgotten, until_takeover):
    return [
        Fault(
            "cut a machine off past its lease", 1, machine.cut_off, {machine}, machine, least_seconds=until_takeover + 3
        ),
        Fault("switch a machine off and forget it", 1, forgotten, _all_of(machine), machine, kills=True, forgets=True),
    ]


def _all_of(machine):
    return {machine, *machine.programs}


@contextmanager
def _agent_killed(agent):
    with suppress(ProcessLookupError):
        os.kill(agent.pid, signal.SIGKILL)
    yield
