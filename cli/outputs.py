"""The file that a command is asked to write, or standard output."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from domain.errors import Conflict, Invalid

STANDARD_STREAM = Path("-")


def check_target(target: Path, what: str, *, force: bool) -> None:
    if target == STANDARD_STREAM:
        if sys.stdout.isatty():
            raise Invalid(f"{what} is not for a terminal. Send it to a file or a pipe.")
    elif not target.parent.is_dir():
        raise Invalid(f"There is no folder {target.parent}. Make it, or name another.")
    elif target.exists() and not target.is_file():
        raise Invalid(f"{target} is not a plain file. Name a file, or - for standard output.")
    elif target.exists() and not force:
        raise Conflict(f"{target} exists. Choose another name, or give --force.")


@contextmanager
def writing(target: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """The file gets its name only once it is whole and on disk."""
    if target == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
