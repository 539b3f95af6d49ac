"""An installation on many machines: each process has a home of its own, and they share only the servers."""

import asyncio
import os
import signal
import time
from contextlib import ExitStack, closing, contextmanager
from secrets import token_hex

import psycopg
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.client import Client

from store.engines.postgres import Postgres
from tests.support.ports import give_ports
from tests.support.processes import end_processes
from tests.support.service import Service
from tests.support.waiting import eventually
from worker.temporal_server import EmbeddedTemporal


class Cluster:
    """`api` is its first process. Keyword arguments are those of `Service`, for every process, as are `variables`."""

    def __init__(self, root, postgres, s3, *, variables=None, **settings):
        self._root, self._closing, self.workers = root, ExitStack(), {}
        self._variables = variables or {}
        self._began = time.time()
        self.temporal_machine = self._machine("temporal")
        give_ports(self.temporal_machine.home)
        self.temporal = EmbeddedTemporal(self.temporal_machine.settings)
        self._closing.callback(self.temporal.stop)
        self.temporal.start()
        self._shared = s3.new_bucket() | {
            "database_url": postgres.new_database(),
            "secret_key": token_hex(32),
            "admin_token": (token := token_hex(20)),
            "token": token,
            "temporal_address": self.temporal.address,
            **settings,
        }
        self.api = self.new_machine("api")

    def start(self):
        self.temporal.wait_ready()
        self.api.start("api")
        return self

    def new_machine(self, name, **settings):
        machine = self._machine(name, **self._shared | settings)
        machine.environment |= self._variables
        return machine

    def add_namespace(self, name):
        async def register():
            request = RegisterNamespaceRequest(namespace=name, workflow_execution_retention_period={"seconds": 86400})
            await (await Client.connect(self.temporal.address)).workflow_service.register_namespace(request)

        asyncio.run(register())

    def add_worker(self, name, **settings):
        worker = self.workers[name] = self.new_machine(name, worker_name=name, **settings)
        worker.configure(worker_url=worker.url)
        return self.turn_on(name)

    def turn_on(self, name):
        self.workers[name].start("worker").wait_ready()
        self.wait_for_worker(name, state="ready")
        return self.workers[name]

    def turn_off(self, name):
        """As a power cut does, for host sandboxes."""
        worker = self.workers[name]
        worker.kill()
        end_processes(self._began, lambda variables: variables.get("HOME", "").startswith(f"{worker.home}/sandboxes/"))

    @contextmanager
    def frozen(self, name):
        """Its agents work on."""
        pid = self.workers[name].processes["worker"].pid
        os.kill(pid, signal.SIGSTOP)
        # In mid-write it would keep the others from checking in, for longer than the tests' leases.
        while not self._takes_writes():
            os.kill(pid, signal.SIGCONT)
            eventually(self._takes_writes)
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    def wait_for_worker(self, name, **expected):
        def matching():
            wanted = (expected | {"name": name}).items()
            return next((each for each in self.api.items("/workers") if wanted <= each.items()), None)

        return eventually(matching, describe=lambda: f"{name} does not have {expected}: {self.api.items('/workers')}")

    def logs(self):
        machines = {"api": self.api, **self.workers}
        return "\n".join(f"The end of {name}'s log:\n{each.log()[-6000:]}" for name, each in machines.items())

    def close(self):
        for name in self.workers:
            self.turn_off(name)
        self._closing.close()

    def _takes_writes(self):
        with psycopg.connect(self._shared["database_url"], autocommit=True) as connection:
            try:
                connection.execute(Postgres.begin_write.replace("20s", "1s"))
            except psycopg.errors.LockNotAvailable:
                return False
            return True

    def _machine(self, name, **settings):
        (self._root / name).mkdir()
        return self._closing.enter_context(closing(Service(self._root / name, **settings)))
