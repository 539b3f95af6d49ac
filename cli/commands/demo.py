from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Start here")


@app.command()
def demo(
    home: Annotated[Path | None, typer.Option(help="Keep everything here. By default, in a temporary folder.")] = None,
) -> None:
    """Watch a task come through a crash. It needs no key and no Docker."""
    from cli.service.demonstration import demonstrate

    demonstrate(home)
