from typing import Annotated

import typer

from cli import options, presence
from cli.address import Locator
from cli.serving import serve
from cli.terminal import say

app = typer.Typer(help="The service")


@app.command()
def up(
    home: options.Home = None,
    port: options.Port = None,
    sandbox: options.Sandbox = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Run it in the background.")] = False,
) -> None:
    """Run the API, the worker and Temporal."""
    if detach:
        from cli.service.background import ensure_running

        if presence.living(home := presence.find_home(home)):
            say(f"Stoker is already running on {home}.")
        ensure_running(Locator(home), port, sandbox)
    else:
        serve(api=True, worker=True, home=home, port=port, sandbox=sandbox)


@app.command()
def down(home: options.Home = None) -> None:
    """End the service. Agents finish their turn, and nothing is lost."""
    from cli.service import background

    home = presence.find_home(home)
    working = background.working_tasks(home)
    say("Stoker has ended." if background.end(home) else f"Stoker is not running on {home}.")
    if working:
        say(f"In mid-turn: {', '.join(working)}. An agent that is at work stays alive, and loses nothing.")
        say(f"To stop one, start Stoker again with `stoker up`, then run `stoker stop {working[0]}`.")


@app.command()
def api(home: options.Home = None, port: options.Port = None, sandbox: options.Sandbox = None) -> None:
    """Run only the API."""
    serve(api=True, worker=False, home=home, port=port, sandbox=sandbox)
