"""Has the user's service manager start Stoker at login: systemd, or launchd on macOS."""

import hashlib
import os
import plistlib
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from platformdirs import user_config_path, user_data_path

from cli.service.background import log_file
from domain.errors import Unavailable

# A login service gets a bare environment. The socket of an SSH agent is left out: it changes at each login.
_CARRIED = ("PATH", "LANG", "SSL_CERT_FILE", "UV_DEFAULT_INDEX", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_OF_THE_CLIENT = ("STOKER_HOME", "STOKER_URL", "STOKER_TOKEN", "STOKER_PROJECT", "STOKER_BACKUP_PASSPHRASE")


def carried_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in sorted(os.environ.items())
        if (name.upper() in _CARRIED or name.startswith(("STOKER_", "DOCKER_", "OTEL_"))) and name not in _OF_THE_CLIENT
    }


class Manager(ABC):
    def __init__(self, home: Path) -> None:
        self.home = home
        usual = home == user_data_path("stoker").resolve()
        self.name = "stoker" if usual else f"stoker-{hashlib.sha256(os.fsencode(home)).hexdigest()[:8]}"

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def definition(self, command: Sequence[str], environment: Mapping[str, str]) -> bytes:
        """It restarts after a crash, but not after `stoker down`. Ending it must not end the agents."""

    @abstractmethod
    def check(self) -> None: ...

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...


class Systemd(Manager):
    @property
    def file(self) -> Path:
        return user_config_path() / "systemd" / "user" / f"{self.name}.service"

    def definition(self, command: Sequence[str], environment: Mapping[str, str]) -> bytes:
        lines = [
            "[Unit]",
            "Description=Stoker",
            "",
            "[Service]",
            # The colon turns off the expansion of variables.
            f"ExecStart=:{' '.join(map(_quoted, command))}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()),
            f"StandardOutput=append:{str(log_file(self.home)).replace('%', '%%')}",
            "Restart=on-failure",
            "RestartSec=3",
            "KillMode=process",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return os.fsencode("\n".join(lines) + "\n")

    def check(self) -> None:
        _run("systemctl", "--user", "daemon-reload")

    def start(self) -> None:
        _run("systemctl", "--user", "enable", self.file.name)
        _run("systemctl", "--user", "restart", self.file.name)

    def stop(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.file.name)


class Launchd(Manager):
    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"local.{self.name}.plist"

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    def definition(self, command: Sequence[str], environment: Mapping[str, str]) -> bytes:
        log = str(log_file(self.home))
        return plistlib.dumps(
            {
                "Label": self.file.stem,
                "ProgramArguments": list(command),
                "EnvironmentVariables": dict(environment),
                "StandardOutPath": log,
                "StandardErrorPath": log,
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "AbandonProcessGroup": True,
                # Otherwise launchd throttles its CPU and disk, and those of the agents on the host.
                "ProcessType": "Interactive",
            }
        )

    def check(self) -> None:
        _run("launchctl", "print", self._domain)

    def start(self) -> None:
        self.stop()
        _run("launchctl", "bootstrap", self._domain, str(self.file))

    def stop(self) -> None:
        # It fails if the service is not loaded.
        subprocess.run(["launchctl", "bootout", f"{self._domain}/{self.file.stem}"], capture_output=True, check=False)


def manager_for(home: Path) -> Manager:
    return Launchd(home) if sys.platform == "darwin" else Systemd(home)


def _quoted(word: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n", "\r": "\\r"})
    return f'"{word.translate(escapes)}"'


def _run(*command: str) -> None:
    otherwise = "Without a service manager, run `stoker up --detach` from your login script."
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    except FileNotFoundError:
        raise Unavailable(f"{command[0]} is not on the PATH. {otherwise}") from None
    except subprocess.CalledProcessError as error:
        raise Unavailable(f"`{' '.join(command)}` failed: {error.stderr.strip().rstrip('.')}. {otherwise}") from None
