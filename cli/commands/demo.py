from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Start here")


@app.command()
def demo(
    home: Annotated[Path | None, typer.Option(help="Keep everything here. By default, in a temporary folder.")] = None,
    team: Annotated[bool, typer.Option("--team", help="Watch a team plan, build, review and land instead.")] = False,
) -> None:
    """Watch a task come through a crash. It needs no key and no Docker."""
    from cli.service.demonstration import Demonstration
    from cli.service.stage import demonstrate
    from cli.service.team_demonstration import TeamDemonstration

    demonstrate(TeamDemonstration if team else Demonstration, home)
