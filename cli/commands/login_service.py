import os
import time
from typing import Annotated

import typer

from cli import options, presence
from cli.terminal import facts, out, say
from domain.errors import Unavailable

app = typer.Typer(name="service", help="Start Stoker at login, through systemd or launchd.")

_START_SECONDS = 30


@app.command()
def install(
    home: options.Home = None,
    port: options.Port = None,
    sandbox: options.Sandbox = None,
    show: Annotated[bool, typer.Option("--print", help="Print the definition, and install nothing.")] = False,
) -> None:
    """Start Stoker now and at each login, with this shell's PATH and STOKER_ and DOCKER_ variables."""
    from cli.service import at_login, background, boot

    home = presence.find_home(home)
    # A wrong setting is named here, and not in a log at the next login.
    boot.read_settings(home=home, port=port, sandbox=sandbox)
    manager = at_login.manager_for(home)
    command = background.command_line(home, {"port": port, "sandbox": sandbox})
    definition = manager.definition(command, at_login.carried_environment())
    if show:
        return out(os.fsdecode(definition).rstrip())
    manager.check()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    manager.file.parent.mkdir(parents=True, exist_ok=True)
    # The settings may hold secrets.
    for private in (manager.file, background.log_file(home)):
        private.touch(mode=0o600)
    manager.file.write_bytes(definition)
    background.end(home)
    manager.start()
    deadline = time.monotonic() + _START_SECONDS
    while not (running := presence.living(home)):
        if time.monotonic() > deadline:
            raise Unavailable(
                f"{manager.file} is installed, but Stoker did not start. See {background.log_file(home)}."
            )
        time.sleep(0.05)
    return say(f"Stoker is at {running[0].url}, and starts at each login. It logs to {background.log_file(home)}.")


@app.command()
def uninstall(home: options.Home = None) -> None:
    """End Stoker, and no longer start it at login. Agents finish their turn, and nothing is lost."""
    from cli.service.at_login import manager_for

    manager = manager_for(presence.find_home(home))
    if not manager.file.exists():
        return say(f"Stoker is not set to start at login on {manager.home}.")
    manager.stop()
    manager.file.unlink()
    return say("Stoker has ended, and no longer starts at login.")


@app.command()
def status(home: options.Home = None) -> None:
    """Say whether Stoker starts at login, and whether it runs."""
    from cli.service.at_login import manager_for

    manager = manager_for(presence.find_home(home))
    running = [each.url for each in presence.living(manager.home) if each.url]
    facts({"At login": str(manager.file) if manager.file.exists() else "no", "Running": ", ".join(running) or "no"})
