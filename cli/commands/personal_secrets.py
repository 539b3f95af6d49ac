import typer

from cli import options
from cli.client import Client
from cli.commands import secrets
from cli.inputs import TAKES_A_SECRET

app = typer.Typer(name="my-secret", help="Your personal secrets, which reach only your own tasks.")


@app.command("list")
def list_secrets(as_json: options.AsJson = False) -> None:
    """List the names of your secrets."""
    secrets.show(Client(), "/me", as_json)


@app.command("set", context_settings=TAKES_A_SECRET)
def set_secret(
    context: typer.Context, name: secrets.Name, file: options.File = None, as_json: options.AsJson = False
) -> None:
    """Store a secret, from a hidden prompt, standard input or --file."""
    secrets.refuse_argument(context, name)
    secrets.store(Client(), "/me", name, file, as_json)


@app.command()
def delete(name: secrets.Name) -> None:
    """Remove a secret."""
    secrets.remove(Client(), "/me", name)
