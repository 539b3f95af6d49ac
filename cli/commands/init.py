from pathlib import Path
from typing import Annotated

import typer

from cli import options, repository
from cli.inputs import read_bytes
from cli.terminal import Styled, facts, out, out_json, say
from domain.errors import Conflict, Invalid

app = typer.Typer(help="Start here")

_USUAL_IGNORED_FILES = (".env", ".env.local", ".env.test", ".npmrc")


@app.command()
def init(
    repo: Annotated[str | None, typer.Option(metavar="FOLDER", help="By default, the one that you are in.")] = None,
    show: Annotated[bool, typer.Option("--print", help="Print the proposal, and write nothing.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the stoker.toml that is there.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Say what stoker.toml means, or what is wrong.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Propose set-up and checks from this repository's lock files, and save them as stoker.toml.

    It needs no service. Tasks read the file from their base branch, so commit it.
    """
    from dataclasses import asdict

    from cli.recipes import recipe_facts
    from domain.proposals import propose
    from domain.recipe_file import read_recipe
    from domain.recipes import RECIPE_FILE
    from domain.toolchains import Files

    top = Path(repository.repository_url(repo))
    if not (top / ".git").exists():
        raise Invalid("`stoker init` writes to a work tree. Clone the repository, and run it there.")
    file = top / RECIPE_FILE
    if check:
        recipe = asdict(read_recipe(read_bytes(file), top.name))
        return out_json(recipe) if as_json else facts(recipe_facts(recipe) or {"Nothing is set": str(file)})
    if file.exists() and not (show or force):
        raise Conflict(f"{file} exists. --check reads it, --print shows a new proposal, and --force replaces it.")
    listed = repository.git(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    proposal = propose(Files(set(listed), lambda path: read_bytes(top / path) if (top / path).is_file() else b""))
    out_json(asdict(proposal)) if as_json else out(proposal.text.rstrip())
    if not show:
        _save(file, proposal.text)
        say(f"\nWrote {RECIPE_FILE}" + (f", from {' and '.join(proposal.sources)}." if proposal.sources else "."))
        _say_what_is_next(top, [RECIPE_FILE, *_ignore(top, proposal.products)])
    return None


def _ignore(top: Path, patterns: list[str]) -> list[str]:
    """The files that this changes. Only a .gitignore counts: a task does not get the user's own ignore rules."""
    if not (missing := [each for each in patterns if not _in_gitignore(top, each.replace("*", "any"))]):
        return []
    file = top / ".gitignore"
    unfinished_line = file.exists() and read_bytes(file)[-1:] not in (b"", b"\n")
    _save(file, "\n" * unfinished_line + "".join(f"{each}\n" for each in missing), "a")
    say(f"Added {', '.join(missing)} to .gitignore, so that what set-up makes stays out of a task's changes.")
    return [file.name]


def _in_gitignore(top: Path, path: str) -> bool:
    rule = repository.git(top, "check-ignore", "--verbose", "--no-index", "--", path)
    return rule.startswith(".gitignore:")


def _save(file: Path, text: str, mode: str = "w") -> None:
    if file.is_symlink():
        raise Invalid(f"{file} is a link, which is not written through. Remove it, and run this again.")
    try:
        with file.open(mode, encoding="utf-8") as opened:
            opened.write(text)
    except OSError as error:
        raise Invalid(f"Cannot write {file}: {error.strerror}.") from None


def _say_what_is_next(top: Path, changed: list[str]) -> None:
    names = " ".join(changed)
    say("Tasks read it from their base branch, so look it over and commit it:")
    say(Styled(f'  git add {names} && git commit -m "Get ready for Stoker" {names}', "bold"))
    if local := [name for name in _USUAL_IGNORED_FILES if (top / name).is_file() and _in_gitignore(top, name)]:
        say("Tasks get no ignored files unless you hand them over:")
        say(Styled(f"  stoker file add {' '.join(local)}", "bold"))
