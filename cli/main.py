"""The stoker command. It builds only the subcommand that is asked for, so that it starts quickly."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer._click.exceptions import UsageError
from typer.core import TyperGroup
from typer.main import get_group

from cli import options
from cli.catalogue import GROUPS_HEADING, entry_named, every_entry
from cli.conversion import convert_on_demand
from cli.exits import Exit, code_for
from cli.terminal import Styled, out, say
from domain.errors import StokerError

# Any other heading follows these.
_HEADINGS = ("Start here", "Look at tasks", "Steer a task", "Change a task", GROUPS_HEADING, "The service")
# Other tools' words. The closest name by spelling would mislead, as `start` does for `status`.
_CALLED_HERE = {
    "status": "list",
    "ps": "list",
    "cancel": "stop",
    "kill": "stop",
    "help": "--help",
    "version": "--version",
}


class Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(every_entry())

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            # A mistyped name builds them all, for the suggestion of a close one.
            entry = entry_named(cmd_name)
            parent = typer.Typer(rich_markup_mode=None)
            for owner in {each.owner for each in ([entry] if entry else every_entry().values())}:
                parent.add_typer(owner, no_args_is_help=owner.registered_callback is None)
            self.commands.update(get_group(parent).commands)
        return self.commands.get(cmd_name)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in _CALLED_HERE and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. Did you mean `stoker {_CALLED_HERE[args[0]]}`?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in _HEADINGS}
        for name, (heading, summary, _) in every_entry().items():
            sentence = summary.partition("\n")[0].partition(". ")[0].removesuffix(".")
            sections.setdefault(heading, []).append((name.ljust(10), sentence))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            if error.message.startswith("Got unexpected extra argument"):
                raise UsageError(f"{error.message}. Put a text of several words in quotes.", error.ctx) from None
            raise
        except BrokenPipeError:
            # Python flushes again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(Exit.PIPE_CLOSED) from None


app = typer.Typer(
    cls=Commands,
    help='Crash-proof orchestration for coding agents. Try `stoker demo`, then `stoker run "..."` in a repository.',
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        out(f"stoker {version('stoker')}")
        raise typer.Exit


@app.callback()
def _common(
    home: options.Home = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    if home:
        os.environ["STOKER_HOME"] = str(home)


def main() -> None:
    for name in ("stdin", "stdout", "stderr"):
        # Python leaves one that was closed as None.
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
    # A terminal that cannot show a character gets its escape.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    convert_on_demand()
    try:
        app(prog_name="stoker")
    except StokerError as error:
        say(Styled("stoker: ", "red"), str(error))
        sys.exit(code_for(error))
    except OSError as error:
        say(
            Styled("stoker: ", "red"), ": ".join(map(str, filter(None, (error.filename, error.strerror or error)))), "."
        )
        sys.exit(Exit.FAILED)
    finally:
        # As Python exits it would look through every object for garbage, several times.
        gc.freeze()
