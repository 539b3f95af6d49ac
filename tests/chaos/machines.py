"""A machine: a network, a process table and a small disk of its own, made inside the run's own namespaces."""

import ctypes
import os
import secrets
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.chaos.programs import run, send_each
from tests.support.docker_engine import CLONE_NEWNET
from tests.support.waiting import eventually

# The run's own address, on the switch that joins the machines.
HUB = "10.65.0.1"
_CGROUPS = Path("/sys/fs/cgroup")
_PAGE = 4096


def make_network():
    for folder in ("/run", "/dev/shm"):
        run("mount", "-t", "tmpfs", "tmpfs", folder)
    _ip("link add switch type bridge", f"address add {HUB}/24 dev switch", "link set switch up", "link set lo up")


class Disk:
    def __init__(self, folder, megabytes):
        folder.mkdir(parents=True, exist_ok=True)
        run("mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=755", "tmpfs", folder)
        self.folder = folder
        self.device = folder.stat().st_dev

    @contextmanager
    def full(self):
        with (self.folder / "ballast").open("wb", buffering=0) as ballast:
            Path(ballast.name).unlink()
            while free := os.statvfs(self.folder).f_bavail:
                with suppress(OSError):  # another writer took some of it first
                    os.posix_fallocate(ballast.fileno(), os.fstat(ballast.fileno()).st_size, min(free, 2048) * _PAGE)
            yield


class Machine:
    def __init__(self, name, number, folder):
        self.name = name
        self.address = f"10.65.0.{10 + number}"
        self.disk = Disk(folder, 192)
        self.programs = []
        # Where its containers' cgroups go, which no namespace would take away.
        self.cgroup = f"stoker-chaos-{secrets.token_hex(4)}"
        self._cable, self._network = f"cable{number}", f"/run/netns/{name}"
        cable = f"link add {self._cable} type veth peer name eth0 netns {name}"
        _ip(f"netns add {name}", cable, f"link set {self._cable} master switch up")
        _ip(f"address add {self.address}/24 dev eth0", "link set eth0 up", "link set lo up", inside=self._network)
        self._boot()

    def entrance(self):
        return ["nsenter", f"--target={self._init.pid}", "--net", "--pid", "--mount", f"--wdns={self.disk.folder}"]

    def listen(self, port):
        def inside():
            with Path(self._network).open() as network:
                assert ctypes.CDLL(None).setns(network.fileno(), CLONE_NEWNET) == 0
            return socket.create_server(("127.0.0.1", port))

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(inside).result()

    @contextmanager
    def cut_off(self):
        """Its packets vanish, and neither side is told."""
        _ip(f"link set {self._cable} nomaster")
        yield
        _ip(f"link set {self._cable} master switch")

    @contextmanager
    def off(self):
        with self.cut_off():
            self.switch_off()
            yield
        self._boot()
        for program in self.programs:
            program.start()
        for program in self.programs:
            program.wait_ready()

    def switch_off(self):
        send_each([self._init], signal.SIGKILL)
        for program in self.programs:
            program.kill()

        def ended():
            # In the first version of cgroups, a frozen process does not die until it thaws.
            for state in _CGROUPS.glob(f"freezer/{self.cgroup}/*/freezer.state"):
                state.write_text("THAWED")
            return self._holder.poll() is not None

        eventually(ended)
        for top in (*_CGROUPS.glob(self.cgroup), *_CGROUPS.glob(f"*/{self.cgroup}")):
            for folder, _, _ in os.walk(top, topdown=False):
                with suppress(OSError):  # the kernel is still emptying it
                    Path(folder).rmdir()

    def _boot(self):
        script = "mount -t tmpfs tmpfs /run; echo; while :; do sleep 86400; done"
        self._holder = subprocess.Popen(
            ["nsenter", f"--net={self._network}", "unshare", "--pid", "--fork", "--mount-proc", "sh", "-c", script],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        with self._holder.stdout as booted:
            booted.readline()
        (self._init,) = psutil.Process(self._holder.pid).children()


def _ip(*commands, inside=None):
    entrance = ["nsenter", f"--net={inside}"] if inside else []
    subprocess.run([*entrance, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)
