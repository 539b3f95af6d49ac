"""Two APIs and two workers, each with a home of its own, on PostgreSQL, one Temporal and S3."""

import shutil
import signal
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from secrets import token_hex

from domain.workers import Timing
from tests.chaos import faults
from tests.chaos.machines import HUB, Disk
from tests.chaos.programs import Program, run
from tests.chaos.sites import PORT, Site
from tests.support.postgres import INITDB, PostgresServer
from tests.support.s3 import S3Server
from worker.temporal_options import ENVIRONMENT, Ports, server_arguments

_TEMPORAL_PORTS = Ports(7233, 8233, 7243)
_TIMING = Timing(lease=8)
_API_PORTS = (PORT, PORT + 1)


class ManyMachines(Site):
    many_machines = True
    _s3 = None

    def build(self):
        self.settings |= {
            "lease_seconds": _TIMING.lease,
            "checkpoint_seconds": 3,
            "secret_key": token_hex(32),
            "temporal_address": self._start_temporal(),
            "database_url": self._start_postgres(),
            **self._start_s3(),
        }
        self.wait_ready()
        for port in _API_PORTS:
            api = self.start(self.stoker(f"api-{port}", "api", HUB, port=port))
            self.faults += faults.of_program(api, "an API", kills=2, freezes=4)
        for name in ("worker-a", "worker-b"):
            machine, worker = self.add_machine(name, "worker", worker_name=name)
            self.faults += faults.of_program(worker, "a worker", kills=4, freezes=6)
            self.faults += faults.of_worker(machine, partial(self._forgotten, machine), _TIMING.until_takeover)
        self.open([f"http://{HUB}:{port}" for port in _API_PORTS])

    def close(self):
        super().close()
        if self._s3:
            self._s3.close()

    @contextmanager
    def _forgotten(self, machine):
        with machine.off():
            (worker,) = (each for each in self.caller.items("/workers") if each["name"] == machine.name)
            while not self.caller.ask("POST", f"/workers/{worker['id']}/forget").is_success:
                self.caller.pause()
            yield

    def _start_s3(self):
        self._s3 = server = S3Server(HUB)

        @contextmanager
        def killed():
            server.crash()
            yield
            server.start()

        @contextmanager
        def frozen():
            server.process.send_signal(signal.SIGSTOP)
            yield
            server.process.send_signal(signal.SIGCONT)

        self.faults += [faults.Fault("kill S3", 3, killed, {"s3"}), faults.Fault("freeze S3", 4, frozen, {"s3"})]
        return server.start().new_bucket()

    def _start_temporal(self):
        data = Disk(self.folder / "temporal", 2048).folder
        arguments = server_arguments(Path("temporal.db"), _TEMPORAL_PORTS, "default")
        argv = [self.settings["temporal_binary"], *arguments, "--ip=0.0.0.0"]
        temporal = self.start(Program("temporal", argv, self.logs, "UI:", cwd=data, env=ENVIRONMENT))

        @contextmanager
        def wiped():
            with temporal.killed():
                for file in data.iterdir():
                    file.unlink()
                yield

        self.faults += faults.of_temporal(temporal, temporal.killed, temporal.frozen, wiped)
        return f"{HUB}:{_TEMPORAL_PORTS.grpc}"

    def _start_postgres(self):
        server = PostgresServer(HUB)
        disk = Disk(self.folder / "postgres", 384)
        run("cp", "-a", server.folder, disk.folder / "data")
        shutil.rmtree(server.folder)
        options = ["-h", HUB, "-p", str(server.port), "-k", "", "-c", "max_wal_size=64MB", "-c", "min_wal_size=32MB"]
        argv = [Path(INITDB).resolve().with_name("postgres"), "-D", disk.folder / "data", *options]
        ready = "ready to accept connections"
        postgres = Program("postgres", argv, self.logs, ready, with_children=True, env={}, user="nobody", cwd="/")
        self.start(postgres).wait_ready()
        self.faults += faults.of_program(postgres, "PostgreSQL", kills=7, freezes=7)
        self.faults.append(faults.Fault("fill PostgreSQL's disk", 3, disk.full, {disk}))
        return server.new_database()
