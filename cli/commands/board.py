from typing import Annotated

import typer

from cli import options
from cli.client import Client
from cli.links import WEB, open_link
from cli.terminal import report, say

app = typer.Typer(help="Start here")


@app.command()
def board(
    only_print: Annotated[bool, typer.Option("--print", help="Print the link, and open no browser.")] = False,
    home: options.Home = None,
    as_json: options.AsJson = False,
) -> None:
    """Open the board, signed in as you. It starts Stoker if need be."""
    from cli.service.background import ensure_running

    client = Client.of(home)
    ensure_running(client.locator)
    link = client.post("/sign-in-links")
    report(link, as_json, link["url"])
    say("The link works once, within 15 minutes.")
    if not (only_print or as_json):
        open_link(link["url"], WEB)
