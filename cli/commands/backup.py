from pathlib import Path
from typing import Annotated

import typer

from cli import options

app = typer.Typer(help="The service")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write; - is standard output.")],
    home: options.Home = None,
    force: Annotated[bool, typer.Option("--force", help="Write over a file that exists.")] = False,
) -> None:
    """Save everything to one encrypted file, while Stoker runs.

    Run it where the service runs, with the service's STOKER_ settings. The passphrase is STOKER_BACKUP_PASSPHRASE, or
    is asked for.
    """
    from cli.service.backing_up import back_up

    back_up(home, file, force=force)


@app.command()
def restore(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, allow_dash=True, help="The backup; - is standard input.")
    ],
    home: options.Home = None,
    retire_original: Annotated[
        bool,
        typer.Option(
            "--retire-original",
            help="The installation that was backed up is off for good: end its agents on this machine, and its "
            "workflows in an external Temporal.",
        ),
    ] = False,
) -> None:
    """Fill a new home and database from a backup.

    Give it the STOKER_ settings that the service will have. Whatever was under way is held, and everything is paused.
    """
    from cli.service.restoring import restore

    restore(home, file, retire_original=retire_original)


@app.command("to-postgres")
def to_postgres(home: options.Home = None) -> None:
    """Move the home's database to the PostgreSQL of STOKER_DATABASE_URL.

    It ends the service, and agents work on. Start Stoker again with that variable set.
    """
    from cli.service.backing_up import move

    move(home)
