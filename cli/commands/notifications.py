from typing import Annotated

import typer

from cli import inputs, options, receivers, wording
from cli.client import Client
from cli.names import find
from cli.terminal import Styled, out, out_json, report, table
from domain.channels import OWN_EMAIL
from domain.notifications import Occasion

app = typer.Typer(name="notifications", help="Your notifications, and where they are sent.")

_CHANNELS = "/me/channels"
Channel = Annotated[str, typer.Argument(help="The channel's name or id.")]
Occasions = Annotated[list[Occasion] | None, typer.Option("--on", help="An occasion to be sent. Repeatable.")]


@app.command("list")
def list_notifications(
    everything: Annotated[bool, typer.Option("--all", help="Those that you have read too.")] = False,
    limit: options.Limit = 50,
    as_json: options.AsJson = False,
) -> None:
    """List your unread notifications."""
    found = Client().first("/notifications", limit, unread=str(not everything).lower())
    if as_json:
        return out_json(found)
    rows = [
        {
            "id": str(each["id"]),
            "when": wording.ago(each["at"]),
            "news": Styled(each["headline"], "" if each["read"] else "bold"),
            "about": each["excerpt"] or each["title"],
        }
        for each in found
    ]
    return table(rows, "No notifications." if everything else "No unread notifications.")


@app.command()
def read(ids: Annotated[list[int] | None, typer.Argument(help="By default, all.", show_default=False)] = None) -> None:
    """Mark notifications read."""
    out(f"{Client().post('/notifications/read', {'ids': ids or None})['count']} unread.")


@app.command("in-app")
def in_app(
    on: Annotated[list[Occasion] | None, typer.Option(help="Turn an occasion on. Repeatable.")] = None,
    off: Annotated[list[Occasion] | None, typer.Option(help="Turn an occasion off. Repeatable.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show or change what you are notified of in Stoker itself."""
    client = Client()
    wishes = client.get("/me/notifications")
    if on or off:
        wanted = [each for each in (*wishes["in_app"], *(on or ())) if each not in (off or ())]
        wishes = client.call("PUT", "/me/notifications", {"in_app": wanted})
    report(wishes, as_json, f"In the app: {', '.join(wishes['in_app']) or 'nothing'}.")


@app.command()
def channels(as_json: options.AsJson = False) -> None:
    """List the places outside Stoker where you are notified."""
    receivers.show(
        Client(), _CHANNELS, "occasions", "nothing", as_json, "No channels. `stoker notifications add` adds one."
    )


@app.command(context_settings=inputs.TAKES_A_SECRET)
def add(
    context: typer.Context,
    name: Annotated[str | None, typer.Option(help="By default, its service's.")] = None,
    on: Occasions = None,
    email: Annotated[bool, typer.Option("--email", help="Your own email address, in place of a URL.")] = False,
    file: options.File = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a channel. Its Apprise URL is a secret: it is read from a hidden prompt, standard input or --file."""
    inputs.refuse_secret_argument(context.args)
    address = OWN_EMAIL if email else inputs.read_secret("Apprise URL", file)
    added = Client().post(_CHANNELS, inputs.given(address=address, name=name, occasions=on or None))
    report(added, as_json, f"Added {added['name']}. Try it with `stoker notifications test {added['id']}`.")


@app.command()
def edit(
    channel: Channel,
    name: options.NewName = None,
    on: Occasions = None,
    enabled: receivers.Enabled = None,
    as_json: options.AsJson = False,
) -> None:
    """Change what a channel is sent, or turn it on or off."""
    client = Client()
    edited = inputs.edit(client, _path(client, channel), inputs.given(name=name, occasions=on or None, enabled=enabled))
    report(edited, as_json, f"Changed {edited['name']}.")


@app.command()
def test(channel: Channel) -> None:
    """Send a channel a test message, and wait for the result."""
    client = Client()
    receivers.try_out(client, _path(client, channel))


@app.command()
def remove(channel: Channel) -> None:
    """Remove a channel."""
    client = Client()
    client.call("DELETE", _path(client, channel))
    out("Removed.")


def _path(client: Client, channel: str) -> str:
    return f"{_CHANNELS}/{find(client, 'channel', channel, _CHANNELS)['id']}"
