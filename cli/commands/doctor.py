import typer

from cli import options, presence
from cli.client import Client, Json
from cli.exits import Exit
from cli.terminal import Styled, out, out_json
from domain.errors import StokerError

app = typer.Typer(help="The service")

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


@app.command()
def doctor(
    home: options.Home = None,
    port: options.Port = None,
    sandbox: options.Sandbox = None,
    as_json: options.AsJson = False,
) -> None:
    """Say what is missing, and the command that fixes it.

    A running service checks its machines. Otherwise this one is checked, for a start with these options.
    """
    client = Client.of(home)
    if client.locator.url or any(each.url for each in presence.living(client.locator.home)):
        checks = _ask_service(client)
    else:
        from cli.checkup import check_this_machine

        checks = check_this_machine(client.locator.home, port, sandbox)
    if as_json:
        out_json(checks)
    else:
        for check in checks:
            detail = f"{check['worker']}: {check['detail']}" if check.get("worker") else check["detail"]
            out(Styled(f"{check['verdict']:9}", _STYLES[check["verdict"]]), f"{check['name']:11}", detail)
            if check["fix"]:
                out(" " * 20, Styled(f"→ {check['fix']}", "bold"))
    if any(check["verdict"] == "failed" for check in checks):
        raise typer.Exit(Exit.FAILED)


def _ask_service(client: Client) -> list[Json]:
    try:
        service = client.get("/service")
        detail = f"Stoker {service['version']} at {client.locator.locate().url}, where you are {service['user']}"
        return [{"name": "service", "verdict": "ok", "detail": detail, "fix": None}, *client.get("/doctor")["checks"]]
    except StokerError as error:
        return [{"name": "service", "verdict": "failed", "detail": str(error), "fix": None}]
