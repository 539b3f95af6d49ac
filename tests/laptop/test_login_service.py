"""`stoker service`. With no user session, a script stands in for systemctl, and systemd only parses the unit."""

import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cli.service.at_login import Launchd, Systemd

SYSTEMCTL = f"""#!{sys.executable}
import os, pathlib, shlex, subprocess, sys
home = pathlib.Path.home()
with (home / "calls").open("a") as calls:
    print(*sys.argv[2:-1] or sys.argv[2:], file=calls)
if sys.argv[2] == "restart":
    unit = [line.partition("=") for line in (home / ".config/systemd/user" / sys.argv[3]).read_text().splitlines()]
    variables = dict(shlex.split(value)[0].split("=", 1) for name, _, value in unit if name == "Environment")
    [command] = [shlex.split(value[1:]) for name, _, value in unit if name == "ExecStart"]
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    subprocess.Popen(command, env=variables | {{"HOME": str(home)}}, start_new_session=True, **quiet)
"""

pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed.")


def test_installing_starts_the_service_with_the_shells_settings(make_service, tmp_path):
    service = make_service()
    (tmp_path / "systemctl").write_text(SYSTEMCTL)
    (tmp_path / "systemctl").chmod(0o755)
    shell = {"PATH": f"{tmp_path}:/usr/bin:/bin", "STOKER_TOKEN": "kept-out", "ANTHROPIC_API_KEY": "kept-out"}
    shell["STOKER_BACKUP_PASSPHRASE"] = "kept-out, and kept off this machine"
    user = Path(service.environment["HOME"])

    installed = service.cli("service", "install", "--sandbox", "host", **shell)

    assert installed.returncode == 0, installed.stderr
    service.wait_ready()
    assert service.call("GET", "/service")["sandbox"] == "host"
    [unit] = (user / ".config/systemd/user").iterdir()
    assert (unit.stat().st_mode & 0o077, "kept-out" in unit.read_text()) == (0, False)
    assert str(unit) in service.cli("service", "status").stdout

    assert service.cli("service", "uninstall", **shell).returncode == 0
    assert not unit.exists()
    assert (user / "calls").read_text().splitlines() == ["daemon-reload", "enable", "restart", "disable --now"]


def test_without_a_service_manager_nothing_is_written(make_service, tmp_path):
    service = make_service()
    refused = service.cli("service", "install", PATH=str(tmp_path))
    assert refused.returncode != 0
    assert "systemctl is not on the PATH" in refused.stderr
    assert not (Path(service.environment["HOME"]) / ".config").exists()


def test_any_path_and_value_stay_one_word(tmp_path):
    home = tmp_path / 'my "100%" $HOME\\'
    command, variables = [sys.executable, f"--home={home}"], {"STOKER_NOTE": "two\nlines %h"}
    unit = tmp_path / "stoker.service"
    unit.write_bytes(Systemd(home).definition(command, variables))

    parsed = subprocess.run(
        ["systemd-analyze", "verify", unit], env={"SYSTEMD_LOG_LEVEL": "debug"}, capture_output=True, text=True
    )

    assert parsed.returncode == 0, parsed.stderr
    assert "Environment: STOKER_NOTE=two\nlines %h\n" in parsed.stdout
    assert f'"--home={tmp_path}/my \\"100%\\" \\$HOME\\\\"\n' in parsed.stdout
    assert "KillMode: process" in parsed.stdout
    job = plistlib.loads(Launchd(home).definition(command, variables))
    assert (job["ProgramArguments"], job["EnvironmentVariables"]) == (command, variables)
