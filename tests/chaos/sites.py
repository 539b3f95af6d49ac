"""The installations that are put under fire. Each makes its programs, and lists the faults that it can suffer."""

import json
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from secrets import token_hex

import psutil

from tests.chaos import faults
from tests.chaos.caller import Caller
from tests.chaos.engine import Engine
from tests.chaos.ledger import Ledger
from tests.chaos.machines import Machine, make_network
from tests.chaos.model import Model
from tests.chaos.programs import Program, send_each
from tests.support.docker_engine import IMAGE
from tests.support.environment import cleared_environment, prefetch_temporal
from tests.support.processes import command_line
from tests.support.service import STOKER
from tests.support.waiting import eventually

PORT = 7865


class Site:
    def __init__(self, folder, sandbox):
        make_network()
        self.docker = sandbox == "docker"
        self.folder, self.logs = folder, folder / "logs"
        self.logs.mkdir()
        # Every container has the cache's tools.
        self.ledger = Ledger(folder / "cache" / "tools")
        self.model = Model()
        self.machines, self.programs, self.homes, self.faults = [], [], [], []
        self.engines, self.own_logs = [], []
        self.token = token_hex(20)
        self.settings = {
            "sandbox": sandbox,
            "admin_token": self.token,
            "cache_dir": folder / "cache",
            "temporal_binary": prefetch_temporal(),
            "claude_binary": self.ledger.program,
            "default_image": IMAGE,
            "warm_seconds": 2,
            "backoff_seconds": 1,
        }

    def add_machine(self, name, role, **settings):
        machine = Machine(name, len(self.machines), self.folder / name)
        self.machines.append(machine)
        self.model.serve_machine(machine)
        engine = Engine(machine, self.folder / f"{name}-engine", self.logs) if self.docker else None
        stoker = self.stoker(name, role, machine.address, machine=machine, engine=engine, **settings)
        machine.programs.append(stoker)
        if engine:
            self.engines.append(self.start(engine))
            machine.programs.append(engine)
            self.faults += faults.of_engine(engine, machine)
        self.faults += faults.of_machine(machine)
        return machine, self.start(stoker)

    def stoker(self, name, role, address, *, machine=None, engine=None, **settings):
        self.homes.append(home := self.folder / name / "home")
        own = {"home": home, "host": address, "port": PORT, "allowed_hosts": json.dumps([address])}
        environment = cleared_environment(self.folder / name) | ({"DOCKER_HOST": engine.host} if engine else {})
        for setting, value in (self.settings | own | settings).items():
            environment[f"STOKER_{setting.upper()}"] = str(value)
        ready = "Stoker is ready|worker is running"
        program = Program(name, [STOKER, role], self.logs, ready, machine=machine, env=environment)
        self.own_logs.append(program.log)
        return program

    def start(self, program):
        self.programs.append(program)
        program.start()
        return program

    def open(self, urls):
        with ThreadPoolExecutor() as threads:
            list(threads.map(Engine.import_image, self.engines))
        self.wait_ready()
        self.caller = Caller(urls, self.token)

    def wait_ready(self):
        for program in self.programs:
            program.wait_ready()

    def close(self):
        for machine in self.machines:
            machine.switch_off()
        for program in self.programs:
            program.kill()
        for engine in self.engines:
            shutil.rmtree(engine.folder)


class OneMachine(Site):
    """The defaults: `stoker up`, with SQLite, the embedded Temporal and Docker."""

    many_machines = False

    def build(self):
        machine, stoker = self.add_machine("stoker", "up")
        self.faults += faults.of_program(stoker, "the service", kills=12, freezes=8)
        # A machine that is off has no Temporal to hit.
        self.faults += faults.of_temporal(machine, self._temporal_killed, self._temporal_frozen, self._temporal_wiped)
        self.open([f"http://{machine.address}:{PORT}"])

    @contextmanager
    def _temporal_killed(self):
        send_each(self._temporal(), signal.SIGKILL)
        yield

    @contextmanager
    def _temporal_frozen(self):
        send_each(server := self._temporal(), signal.SIGSTOP)
        yield
        send_each(server, signal.SIGCONT)

    @contextmanager
    def _temporal_wiped(self):
        send_each(server := self._temporal(), signal.SIGSTOP)
        shutil.rmtree(self.homes[0] / "temporal" / "data", ignore_errors=True)
        send_each(server, signal.SIGKILL)
        yield

    def _temporal(self):
        return eventually(lambda: [each for each in psutil.process_iter() if "start-dev" in command_line(each)], 180)
