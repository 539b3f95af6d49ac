"""Takes the text that a person wrote for an agent, and saves it if the command fails."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cli.inputs import STDIN, decoded, read_bytes
from cli.terminal import Styled, say
from domain.errors import Invalid


@contextmanager
def written(argument: str | None, file: Path | None) -> Iterator[str]:
    """The block should end as soon as the service has the text."""
    if argument is not None and file is not None:
        raise Invalid("Give the text as an argument or with --file, not both.")
    file = STDIN if argument == "-" else file
    content = read_bytes(file) if file else os.fsencode(argument or "")
    try:
        text = decoded(content, file) if file else argument or ""
        if not text.strip():
            raise Invalid("The text is empty. Give it as an argument, or with --file; - reads standard input.")
        yield text
    except (Exception, KeyboardInterrupt):
        if file and file != STDIN and file.is_file():
            raise
        if content.strip():
            say(Styled(f"Your text is kept in {_saved(content)}. --file takes it from there.", "yellow"))
        raise


def edited(text: str) -> str:
    """What the person makes of `text` in their editor."""
    import subprocess

    draft = _saved(text.encode())
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if subprocess.run(["sh", "-c", f'{editor} "$1"', "sh", draft]).returncode:
        raise Invalid(f"The editor {editor} failed, so nothing was changed. The text is in {draft}.")
    revised = decoded(read_bytes(draft), draft)
    draft.unlink()
    return revised


def _saved(content: bytes) -> Path:
    from tempfile import NamedTemporaryFile

    with NamedTemporaryFile(prefix="stoker-draft-", suffix=".md", delete=False) as draft:
        draft.write(content)
    return Path(draft.name)
