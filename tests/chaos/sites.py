"""The installations that are put under fire. Each makes its programs, and lists the faults that it can suffer."""

import json
import shutil
import signal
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
    def __init__(self, folder):
        make_network()
        self.folder, self.logs = folder, folder / "logs"
        self.logs.mkdir()
        # Every container has the cache's tools.
        self.ledger = Ledger(folder / "cache" / "tools")
        self.model = Model()
        self.machines, self.programs, self.homes, self.faults = [], [], [], []
        self.engine = None
        self.token = token_hex(20)
        self.settings = {
            "admin_token": self.token,
            "cache_dir": folder / "cache",
            "temporal_binary": prefetch_temporal(),
            "claude_binary": self.ledger.program,
            "default_image": IMAGE,
            "warm_seconds": 2,
            "backoff_seconds": 1,
        }

    def add_machine(self, name, role, *, docker, **settings):
        machine = Machine(name, len(self.machines), self.folder / name)
        self.machines.append(machine)
        self.model.serve_machine(machine)
        if docker:
            self.engine = Engine(machine, self.folder / "engine", self.logs)
            machine.programs.append(self.start(self.engine))
            self.faults += faults.of_engine(self.engine, machine)
        stoker = self.stoker(name, role, machine.address, machine=machine, docker=docker, **settings)
        machine.programs.append(stoker)
        self.faults += faults.of_machine(machine)
        return machine, stoker

    def stoker(self, name, role, address, *, machine=None, docker=False, **settings):
        self.homes.append(home := self.folder / name / "home")
        own = {"home": home, "host": address, "port": PORT, "allowed_hosts": json.dumps([address])}
        settings = self.settings | own | {"sandbox": "docker" if docker else "host"} | settings
        environment = cleared_environment(self.folder / name) | ({"DOCKER_HOST": self.engine.host} if docker else {})
        environment |= {f"STOKER_{setting.upper()}": str(value) for setting, value in settings.items()}
        ready = "Stoker is ready|worker is running"
        return Program(name, [STOKER, role], self.logs, ready, machine=machine, env=environment)

    def start(self, program):
        self.programs.append(program)
        program.start()
        return program

    def open(self, urls):
        if self.engine:
            self.engine.wait_ready()
            self.engine.import_image()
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
        shutil.rmtree(self.folder / "engine", ignore_errors=True)


class OneMachine(Site):
    """The defaults: `stoker up`, with SQLite, the embedded Temporal and Docker."""

    many_machines = False

    def build(self, docker):
        machine, stoker = self.add_machine("stoker", "up", docker=docker)
        self.start(stoker)
        self.faults += faults.of_program(stoker, "the service", kills=12, freezes=8)
        self.faults += faults.of_temporal(self._temporal_killed, self._temporal_frozen, self._temporal_wiped)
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
