import typer

from cli.terminal import interactive

WEB, EDITOR = ("http://", "https://"), ("vscode://",)


def open_link(url: str, schemes: tuple[str, ...]) -> None:
    """The link comes from the service, which may be another machine's, and this would open a file as readily."""
    if interactive() and url.startswith(schemes):
        typer.launch(url)
