"""The stoker command. Each subcommand imports what it needs when it runs, so that the others start quickly."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from domain.errors import StokerError
from domain.projects import SandboxKind

app = typer.Typer(
    help="Crash-proof orchestration for coding agents.", no_args_is_help=True, pretty_exceptions_enable=False
)


HomeOption = Annotated[Path | None, typer.Option(help="Where Stoker keeps everything.")]
PortOption = Annotated[int | None, typer.Option(help="The API's port.")]
SandboxOption = Annotated[SandboxKind | None, typer.Option(help="Where agents run. The host isolates nothing.")]


@app.command()
def up(home: HomeOption = None, port: PortOption = None, sandbox: SandboxOption = None) -> None:
    """Run the API, the worker and Temporal."""
    from cli.service.boot import serve

    serve(api=True, worker=True, home=home, port=port, sandbox=sandbox)


@app.command()
def api(home: HomeOption = None, port: PortOption = None, sandbox: SandboxOption = None) -> None:
    """Run only the API."""
    from cli.service.boot import serve

    serve(api=True, worker=False, home=home, port=port, sandbox=sandbox)


@app.command()
def worker(home: HomeOption = None, port: PortOption = None, sandbox: SandboxOption = None) -> None:
    """Run only the worker."""
    from cli.service.boot import serve

    serve(api=False, worker=True, home=home, port=port, sandbox=sandbox)


def main() -> None:
    try:
        app()
    except StokerError as error:
        sys.exit(f"stoker: {error}")
