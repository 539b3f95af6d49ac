"""What a task's repositories tell agents, in their AGENTS.md or CLAUDE.md."""

import os
import stat
from contextlib import ExitStack, suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from domain.events import fit_to_show
from domain.limits import MIB
from domain.prompts import paragraphs

if TYPE_CHECKING:
    from activities.live_turn import LiveTurn

_NAMES = ("AGENTS.md", "CLAUDE.md")
_MAX_CHARS = 32_000


def guidance(turn: "LiveTurn") -> str:
    """Empty if no repository has any. The repositories share the size limit."""
    workspace = turn.sandbox.outside.workspace
    found = [file for base in turn.bases or [] if (file := _first_file(workspace, base.repository))]
    return paragraphs(
        *(
            f"Follow {path}, which says:\n<guidance>\n"
            f"{fit_to_show(text, turn.redactor, _MAX_CHARS // len(found))}\n</guidance>"
            for path, text in found
        )
    )


def _first_file(workspace: PurePosixPath, repository: str) -> tuple[str, str] | None:
    for name in _NAMES:
        content = _read(str(workspace), repository, name)
        if text := content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip():
            return f"{repository}/{name}", text
    return None


def _read(*steps: str) -> bytes:
    """Each step is opened relative to the last and refuses a link, so that no swap leads out of the workspace."""
    with ExitStack() as opened, suppress(OSError):
        descriptor = None
        for step in steps:
            descriptor = os.open(step, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY, dir_fd=descriptor)
            opened.callback(os.close, descriptor)
        if descriptor is not None and stat.S_ISREG(os.fstat(descriptor).st_mode):
            # Far past the limit, so that a secret at the cut is still whole when it is redacted.
            return os.read(descriptor, MIB)
    return b""
