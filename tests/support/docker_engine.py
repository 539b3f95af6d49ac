"""A private Docker engine, in network, mount and process namespaces of its own, with one small image."""

import ctypes
import fcntl
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import docker
import psutil
from filelock import FileLock

from tests.support.environment import ADMIN_PATH, CACHE, fetching_environment
from tests.support.waiting import eventually

IMAGE = "stoker-test:latest"
IMAGE_PACKAGES = ("git", "procps", "ca-certificates")
PROGRAMS = ("dockerd", "mmdebstrap", "unshare", "flock", "ip", "iptables")
BRIDGE = "172.17.0.1"
CLONE_NEWNET = 0x40000000

# This shell is the namespace's first process. It ends when the owner's lock is dropped, even by a killed test run,
# and the kernel then ends every other process in there, with their mounts and network.
ENGINE_SCRIPT = f"""
set -e
for folder in /run/docker /run/containerd; do mkdir -p $folder; mount -t tmpfs tmpfs $folder; done
ip link set lo up
echo '{{}}' > config.json
dockerd --config-file config.json --host "unix://$PWD/socket" --data-root "$PWD/data" --exec-root "$PWD/run" \\
    --pidfile "$PWD/dockerd.pid" --bip {BRIDGE}/16 --ip-masq=false &
flock --shared owner true
exit
"""


def why_unavailable():
    if sys.platform != "linux" or os.geteuid() != 0:
        return "the tests' private Docker engine needs root on Linux"
    if missing := [name for name in PROGRAMS if not shutil.which(name, path=ADMIN_PATH)]:
        return f"the tests' private Docker engine needs {', '.join(missing)}"
    return None


class DockerEngine:
    """One engine, shared by every process that knows its folder. It lives no longer than the one that reserved it."""

    image = IMAGE

    def __init__(self, folder):
        self.folder = Path(folder)
        self.host = f"unix://{folder}/socket"
        self.client = None
        self._pid_file = self.folder / "pid"
        self._ownership = None

    @classmethod
    def reserve(cls):
        engine = cls(tempfile.mkdtemp(prefix="stoker-engine-"))
        engine._ownership = (engine.folder / "owner").open("w")
        fcntl.flock(engine._ownership, fcntl.LOCK_EX)
        return engine

    def start(self):
        """Start the engine, unless another process has."""
        with FileLock(self.folder / "lock"):
            if not self._pid_file.exists():
                self._spawn()
            log = self.folder / "log"
            self.client = eventually(self._connect, describe=lambda: f"dockerd does not answer:\n{log.read_text()}")
            if not self.client.images.list(IMAGE):
                self.client.api.import_image_from_file(str(image_tarball()), *IMAGE.split(":"))

    def listen(self):
        """A listening socket that containers reach as host.docker.internal."""
        with self.network_entered():
            return socket.create_server((BRIDGE, 0), backlog=1024)

    @contextmanager
    def network_entered(self):
        """Only this thread moves. The sockets and processes that it makes meanwhile stay in the engine's network."""
        with Path("/proc/thread-self/ns/net").open() as ours:
            with Path(f"/proc/{self._pid_file.read_text()}/ns/net").open() as engines:
                _enter(engines)
            try:
                yield
            finally:
                _enter(ours)

    def remove(self):
        """End the engine, if anyone started it, and delete all it made. For the process that reserved it."""
        if client := self._connect():
            with closing(client):
                remove_containers(client)  # their cgroups would outlive the namespaces
        self._ownership.close()
        if self._pid_file.exists():
            eventually(self._ended)
        shutil.rmtree(self.folder)

    def _spawn(self):
        with (self.folder / "log").open("w") as log:
            process = subprocess.Popen(
                ["unshare", "--net", "--pid", "--fork", "--mount-proc", "sh", "-c", ENGINE_SCRIPT],
                cwd=self.folder,
                env={"PATH": ADMIN_PATH, "HOME": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._pid_file.write_text(str(process.pid))

    def _connect(self):
        if not (self.folder / "socket").exists():
            return None
        try:
            return docker.DockerClient(self.host, version="auto")
        except docker.errors.DockerException:
            return None

    def _ended(self):
        try:
            return psutil.Process(int(self._pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True


def _enter(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "Cannot enter the network namespace")


def remove_containers(client, **filters):
    for container in client.api.containers(all=True, filters=filters):
        with suppress(docker.errors.APIError):  # it is already on its way out
            client.api.remove_container(container["Id"], force=True, v=True)


def image_tarball():
    tarball = CACHE / f"bookworm-{'-'.join(IMAGE_PACKAGES)}.tar"
    CACHE.mkdir(exist_ok=True)
    with FileLock(tarball.with_suffix(".lock")):
        if not tarball.exists():
            partial = tarball.with_suffix(".partial.tar")
            subprocess.run(
                ["mmdebstrap", "--variant=essential", f"--include={','.join(IMAGE_PACKAGES)}", "bookworm", partial],
                env={**fetching_environment(), "PATH": ADMIN_PATH},
                stdin=subprocess.DEVNULL,
                check=True,
            )
            partial.rename(tarball)
    return tarball
