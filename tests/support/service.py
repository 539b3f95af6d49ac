"""The real `stoker` program, run as a user runs it, in a folder of its own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

import httpx2
from docker.errors import APIError

from domain.keys import sandbox_name
from store.database import Database
from store.home import Home
from store.settings import Settings
from tests.support.client import Client
from tests.support.docker_engine import remove_containers
from tests.support.empty_database import give_empty_database
from tests.support.environment import STOKER_CACHE, cleared_environment
from tests.support.forking import ForkedStoker, can_fork
from tests.support.ports import give_ports, spare_port
from tests.support.processes import alive, end_processes, find_processes, temporal_process
from tests.support.waiting import PATIENCE, eventually
from worker.temporal_ports import read_ports

STOKER = Path(sys.executable).with_name("stoker")


class Service(Client):
    """A role is `up`, `api` or `worker`. Other keyword arguments are settings: `warm_seconds=1`.

    With `quick`, each process is a fork that has its imports done, and a new home has its ports chosen and, for
    `up`, its database migrated.
    """

    def __init__(self, root, *, engine=None, sandbox=None, executable=STOKER, quick=False, **settings):
        self.port = spare_port()
        super().__init__(f"http://127.0.0.1:{self.port}")
        self.root = root.resolve()
        self.home = self.root / "home"
        self.log_file = self.root / "service.log"
        self.engine = engine
        self.sandbox = sandbox or ("docker" if engine else "host")
        self.executable = executable
        self.quick = quick
        self.processes = {}
        self._created = time.time()

        self.environment = cleared_environment(self.root)
        self.configure(home=self.home, cache_dir=STOKER_CACHE, port=self.port)
        if engine:
            self.environment["DOCKER_HOST"] = engine.host
            self.configure(default_image=engine.image)
        self.configure(**settings)
        self.log_file.touch()

    def configure(self, **settings):
        """Settings for the processes started from now on."""
        self.environment |= {f"STOKER_{name.upper()}": str(value) for name, value in settings.items()}

    @property
    def settings(self):
        with patch.dict(os.environ, self.environment, clear=True):
            return Settings(sandbox=self.sandbox)

    def open_database(self):
        """In a running event loop."""
        return closing(Database(self.settings, Home(self.home)))

    @property
    def token(self):
        return self.environment.get("STOKER_ADMIN_TOKEN") or (self.home / "token").read_text().strip()

    @property
    def installation(self):
        return (self.home / "installation").read_text().strip()

    @property
    def temporal_address(self):
        external = self.environment.get("STOKER_TEMPORAL_ADDRESS")
        return external or f"127.0.0.1:{read_ports(self.home / 'temporal' / 'ports').grpc}"

    @property
    def temporal_process(self):
        return temporal_process(self.home)

    def log(self):
        return self.log_file.read_text(errors="replace")

    def start(self, *roles, wait=True):
        """Start `up`, or the roles named. A second worker needs a name of its own: `worker:b`."""
        roles = roles or ("up",)
        if self.quick and not self.home.exists():
            give_ports(self.home)
            if "up" in roles and "STOKER_DATABASE_URL" not in self.environment:
                give_empty_database(self.home)
        for role in roles:
            assert role not in self.processes, f"{role} is already running"
            options = ["--home", self.home, "--port", str(self.port), "--sandbox", self.sandbox]
            self.processes[role] = self._spawn(role.partition(":")[0], *options)
        if wait and self.processes.keys() & {"up", "api"}:
            self.wait_ready()
        return self

    def wait_ready(self):
        eventually(self._healthy, PATIENCE, lambda: f"Stoker is not ready:\n{self.log()[-4000:]}")
        self.http.headers["Authorization"] = f"Bearer {self.token}"

    def stop(self, *roles, signal_number=signal.SIGINT):
        """Press Ctrl-C on the roles named, or on all. Returns their exit codes."""
        stopping = {role: self.processes[role] for role in roles or self.processes}
        for process in stopping.values():
            with suppress(ProcessLookupError, PermissionError):  # it has exited; macOS says so with the latter
                os.killpg(process.pid, signal_number)
        codes = [process.wait(PATIENCE) for process in stopping.values()]
        for role in stopping:
            del self.processes[role]
        return codes

    def kill(self, *roles, temporal=False):
        """SIGKILL the roles named, or all, and then Temporal if asked. Agents are left alone."""
        self.stop(*roles, signal_number=signal.SIGKILL)
        if temporal:
            self.kill_temporal()

    def kill_temporal(self):
        server = self.temporal_process
        assert Path(server.cwd()) == self.home / "temporal", "The pid file does not name this home's server"
        server.kill()
        eventually(lambda: not alive(server.pid))

    def restart(self, *, temporal=False):
        """Crash, and start the same roles again."""
        roles = list(self.processes)
        self.kill(temporal=temporal)
        return self.start(*roles)

    def cli(self, *arguments, cwd=None, input="", timeout=2 * PATIENCE, **variables):
        return subprocess.run(
            [self.executable, *map(str, arguments)],
            cwd=cwd or self.root,
            env=self.environment | {"STOKER_URL": self.url} | variables,
            input=input,
            capture_output=True,
            text=True,
            timeout=timeout,
        )

    def agent_processes(self, key):
        """The live processes of a task's host sandbox."""
        name = sandbox_name(self.installation, key, Home(self.home).worker)
        return find_processes(self._created, lambda variables: variables.get("STOKER_SANDBOX_NAME") == name)

    def containers(self, key):
        labels = [f"stoker.installation={self.installation}", f"stoker.task={key}"]
        return self.engine.client.containers.list(all=True, filters={"label": labels}, ignore_removed=True)

    def close(self):
        """End everything that came of this service, detached agents and Temporal included."""
        self.kill()
        self.http.close()
        installation = self.installation if (self.home / "installation").exists() else None

        def ours(variables):
            at_home = Path(variables.get("HOME", "/")).is_relative_to(self.root)
            return at_home or variables.get("STOKER_SANDBOX_NAME", "").startswith(f"stoker-{installation}-")

        end_processes(self._created, ours)
        if self.engine and installation:
            label = f"stoker.installation={installation}"
            remove_containers(self.engine.client, label=label)
            # An engine has addresses for about thirty networks.
            for network in self.engine.client.api.networks(filters={"label": label}):
                with suppress(APIError):
                    self.engine.client.api.remove_network(network["Id"])

    def _spawn(self, *arguments):
        if self.quick and can_fork():
            return ForkedStoker(arguments, self.root, self.environment, self.log_file)
        with self.log_file.open("ab") as log:
            return subprocess.Popen(
                [self.executable, *arguments],
                cwd=self.root,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _healthy(self):
        for role, process in self.processes.items():
            assert process.poll() is None, f"stoker {role} exited with {process.returncode}:\n{self.log()[-4000:]}"
        try:
            return self.http.get(f"{self.url}/healthz", timeout=5).status_code == 200
        except httpx2.TransportError:
            return False
