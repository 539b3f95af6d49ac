"""What a task's repositories tell agents, in their AGENTS.md or CLAUDE.md."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from activities.workspace.untrusted import Unreadable, UntrustedFolder
from domain.events import fit_to_show
from domain.prompts import paragraphs

if TYPE_CHECKING:
    from activities.live_turn import LiveTurn

_NAMES = ("AGENTS.md", "CLAUDE.md")
_MAX_CHARS = 32_000


def guidance(turn: "LiveTurn") -> str:
    """Empty if no repository has any. The repositories share the size limit."""
    workspace = Path(turn.sandbox.outside.workspace)
    folder = UntrustedFolder(workspace.parent, workspace.name)
    found = [file for base in turn.bases or [] if (file := _first_file(folder, base.repository))]
    return paragraphs(
        *(
            f"Follow {path}, which says:\n<guidance>\n"
            f"{fit_to_show(text, turn.redactor, _MAX_CHARS // len(found))}\n</guidance>"
            for path, text in found
        )
    )


def _first_file(folder: UntrustedFolder, repository: str) -> tuple[str, str] | None:
    for path in (f"{repository}/{name}" for name in _NAMES):
        with suppress(Unreadable):
            # A chunk goes far past the limit, so a secret at the cut is still whole when it is redacted.
            content = next(folder.chunks(path), b"")
            if text := content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip():
                return path, text
    return None
