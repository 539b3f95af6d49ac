"""What Stoker notes about a workspace, in files beside it that no container has mounted. They are lost with it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Note:
    path: Path

    def read(self) -> str | None:
        try:
            return self.path.read_text()
        except FileNotFoundError:
            return None

    def write(self, text: str) -> None:
        draft = self.path.with_suffix(".draft")
        draft.write_text(text)
        draft.replace(self.path)

    def erase(self) -> None:
        self.path.unlink(missing_ok=True)


class Notes:
    def __init__(self, folder: Path) -> None:
        # The turn that made the workspace from the base branch, until an agent or a person is let in.
        self.untouched = Note(folder / "untouched")
        # Its files before set-up began.
        self.before_setup = Note(folder / "before-setup")
        self.set_up = Note(folder / "set-up")
        self.copied = Note(folder / "copied")
        self.seeded = Note(folder / "seeded")

    def erase(self, but: Note | None = None) -> None:
        for note in vars(self).values():
            if note != but:
                note.erase()
