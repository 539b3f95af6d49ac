"""A machine's Docker engine."""

import signal
from contextlib import contextmanager, suppress

import docker
import psutil

from tests.chaos.programs import Program, send_each
from tests.support.docker_engine import IMAGE, image_tarball
from tests.support.environment import ADMIN_PATH


class Engine(Program):
    def __init__(self, machine, folder, logs):
        folder.mkdir()
        self.folder = folder
        (folder / "config.json").write_text("{}")
        self.host = f"unix://{folder}/socket"
        places = [f"--config-file={folder}/config.json", f"--host={self.host}", f"--data-root={folder}/data"]
        argv = ["dockerd", *places, f"--cgroup-parent=/{machine.cgroup}", "--ip-masq=false"]
        environment = {"PATH": ADMIN_PATH, "HOME": str(folder)}
        super().__init__(f"docker-{machine.name}", argv, logs, "API listen on", machine=machine, env=environment)

    def import_image(self):
        """Its PATH leads to the ledger's agent, which Stoker then takes for the image's own Claude Code."""
        self.wait_ready()
        self.api = docker.APIClient(self.host, version="auto", timeout=180)
        path = ["ENV PATH=/stoker/tools:/usr/bin:/bin"]
        self.api.import_image_from_file(str(image_tarball()), *IMAGE.split(":"), changes=path)

    def containers(self):
        return {each["Labels"]["stoker.task"]: each for each in self.api.containers(all=True)}

    @contextmanager
    def container_killed(self, agent):
        with suppress(docker.errors.APIError, KeyError):  # it has just ended
            self.api.kill(self.containers()[agent.task]["Id"])
        yield

    @contextmanager
    def container_frozen(self, agent):
        """By signals, since lifting a pause of the engine's could lift one of Stoker's."""
        processes = []
        with suppress(docker.errors.APIError, KeyError):
            container = self.containers()[agent.task]["Id"]
            processes = [each for each in psutil.process_iter() if container in _cgroups(each)]
        send_each(processes, signal.SIGSTOP)
        yield
        send_each(processes, signal.SIGCONT)


def _cgroups(process):
    with suppress(OSError), open(f"/proc/{process.pid}/cgroup") as cgroups:  # noqa: PTH123
        return cgroups.read()
    return ""
