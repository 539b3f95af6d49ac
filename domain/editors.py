"""Links that open a sandbox in VS Code, and who holds one."""

import json
from dataclasses import dataclass
from urllib.parse import quote

# Without it, the folder takes the place of whatever the person's last window had open.
_NEW_WINDOW = "?windowId=_blank"


@dataclass(frozen=True, slots=True)
class Editors:
    # Those who were given the link to the task's container, and have the right to it still.
    user_ids: tuple[str, ...] = ()
    # How often one of them has lost it. Editors are to be put out of the container while these differ.
    lapses: int = 0
    evicted: int = 0


def container_link(container: str, directory: str, ssh_host: str | None) -> str:
    """For the Dev Containers extension, which takes the container's name as JSON in hexadecimal."""
    named = json.dumps({"containerName": f"/{container}"}, separators=(",", ":")).encode().hex()
    through = f"@ssh-remote+{ssh_host}" if ssh_host else ""
    return f"vscode://vscode-remote/attached-container+{named}{through}{quote(directory)}{_NEW_WINDOW}"


def folder_link(directory: str, ssh_host: str | None) -> str:
    return f"vscode://{f'vscode-remote/ssh-remote+{ssh_host}' if ssh_host else 'file'}{quote(directory)}{_NEW_WINDOW}"
