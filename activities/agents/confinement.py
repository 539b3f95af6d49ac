"""Where the file tools may go when their agent has no shell."""

import os
from pathlib import Path, PurePosixPath

from activities.sandbox.base import Places, Sandbox


class OutOfBounds(Exception):
    pass


def confined(sandbox: Sandbox, path: PurePosixPath, *, writing: bool) -> str:
    """The same file by a path with no link in it. With no shell, the agent cannot make one afterwards."""
    named = PurePosixPath(os.path.normpath(path))
    roots = dict(zip(_roots(sandbox.inside, writing), _roots(sandbox.outside, writing), strict=True))
    for inside, outside in roots.items():
        if not named.is_relative_to(inside):
            continue
        root = Path(os.path.realpath(outside))
        real = Path(os.path.realpath(root / named.relative_to(inside)))
        # At a loop of links, realpath gives up and leaves the rest unresolved.
        if not real.is_relative_to(root) or any(map(os.path.islink, (real, *real.parents))):
            break
        relative = real.relative_to(root)
        # Git runs the programs that its hooks and configuration name. macOS ignores the case of a name.
        if writing and ".git" in (part.casefold() for part in relative.parts):
            raise OutOfBounds("Without a shell, you cannot change Git's own files.")
        return str(inside / relative)
    raise OutOfBounds(f"You can {'write' if writing else 'read'} only within {', '.join(map(str, roots))}.")


def _roots(places: Places, writing: bool) -> list[PurePosixPath]:
    return [places.workspace, places.output, *([] if writing else [places.inbox / "attachments"])]
