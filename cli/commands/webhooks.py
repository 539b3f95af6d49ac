from typing import Annotated

import typer

from cli import inputs, options, receivers, wording
from cli.client import Client, Json, segment
from cli.names import ids_of, path_of
from cli.terminal import out, out_json, report, say, table
from domain.deliveries import DeliveryState
from domain.webhooks import WebhookEvent

app = typer.Typer(name="webhook", help="Signed HTTP calls on tasks' events. For administrators.")

Webhook = Annotated[str, typer.Argument(help="The webhook's name or id.")]
Events = Annotated[list[WebhookEvent] | None, typer.Option("--event", help="Only this event. Repeatable.")]
_URL = "Its address, or - to read that from a hidden prompt or standard input."


@app.command("list")
def list_webhooks(as_json: options.AsJson = False) -> None:
    """List webhooks."""
    receivers.show(Client(), "/webhooks", "events", "all", as_json, "No webhooks. `stoker webhook add` adds one.")


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What it is for.")],
    url: Annotated[str, typer.Argument(help=_URL)],
    events: Events = None,
    projects: options.Projects = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a webhook, and print its signing secret."""
    client = Client()
    fields = inputs.given(name=name, url=_url(url), events=events, project_ids=ids_of(client, "project", projects))
    _show_secret(client.post("/webhooks", fields), as_json)


@app.command()
def edit(
    webhook: Webhook,
    name: options.NewName = None,
    url: Annotated[str | None, typer.Option(help=_URL)] = None,
    events: Events = None,
    all_events: Annotated[bool, typer.Option("--all-events", help="Send it every event.")] = False,
    projects: options.Projects = None,
    enabled: receivers.Enabled = None,
    as_json: options.AsJson = False,
) -> None:
    """Change a webhook, or turn it on or off. --project "" means every project."""
    client = Client()
    changes = inputs.given(
        name=name,
        url=_url(url),
        events=[] if all_events else events,
        project_ids=ids_of(client, "project", projects),
        enabled=enabled,
    )
    edited = inputs.edit(client, path_of(client, "webhook", webhook), changes)
    report(edited, as_json, f"Changed {edited['name']}.")


@app.command()
def test(webhook: Webhook) -> None:
    """Send a webhook.ping, and wait for the result."""
    client = Client()
    receivers.try_out(client, path_of(client, "webhook", webhook))


@app.command()
def deliveries(
    webhook: Webhook,
    state: Annotated[DeliveryState | None, typer.Option(help="Only those in this state.")] = None,
    limit: options.Limit = 50,
    as_json: options.AsJson = False,
) -> None:
    """List what a webhook was sent, the newest first. --json has each body and attempt."""
    client = Client()
    path = f"{path_of(client, 'webhook', webhook)}/deliveries"
    found = client.first(path, limit, state=state)
    if as_json:
        return out_json(found)
    rows = [
        {
            "id": each["id"],
            "when": wording.ago(each["created_at"]),
            "event": each["payload"]["type"],
            "task": each["payload"]["data"].get("task"),
            "attempts": str(len(each["attempts"])),
            "result": receivers.outcome(each),
        }
        for each in found
    ]
    return table(rows, "No deliveries.")


@app.command()
def redeliver(
    webhook: Webhook,
    delivery: Annotated[str, typer.Argument(help="The delivery's id.")],
    as_json: options.AsJson = False,
) -> None:
    """Send a delivery again, with the same id and body."""
    client = Client()
    queued = client.post(f"{path_of(client, 'webhook', webhook)}/deliveries/{segment(delivery)}/redeliver")
    report(queued, as_json, f"Queued {queued['id']} again.")


@app.command()
def rotate(
    webhook: Webhook,
    overlap_hours: Annotated[float, typer.Option(min=0, help="How long the old secret signs too.")] = 24,
    as_json: options.AsJson = False,
) -> None:
    """Give a webhook a new signing secret, and print it."""
    client = Client()
    _show_secret(
        client.post(f"{path_of(client, 'webhook', webhook)}/secret", {"overlap_hours": overlap_hours}), as_json
    )


@app.command()
def remove(webhook: Webhook) -> None:
    """Remove a webhook, with its deliveries."""
    client = Client()
    client.call("DELETE", path_of(client, "webhook", webhook))
    out("Removed.")


def _url(given: str | None) -> str | None:
    return inputs.read_secret("URL", None) if given == "-" else given


def _show_secret(webhook: Json, as_json: bool) -> None:
    report(webhook, as_json, webhook["secret"])
    say(f"This is the signing secret of {webhook['name']}. It is shown only this once.")
