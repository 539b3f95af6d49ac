"""Links that open a sandbox in VS Code."""

import json
from urllib.parse import quote


def container_link(container: str, directory: str, ssh_host: str | None) -> str:
    """For the Dev Containers extension, which takes the container's name as JSON in hexadecimal."""
    named = json.dumps({"containerName": f"/{container}"}, separators=(",", ":")).encode().hex()
    through = f"@ssh-remote+{ssh_host}" if ssh_host else ""
    return f"vscode://vscode-remote/attached-container+{named}{through}{quote(directory)}"


def folder_link(directory: str, ssh_host: str | None) -> str:
    return f"vscode://{f'vscode-remote/ssh-remote+{ssh_host}' if ssh_host else 'file'}{quote(directory)}"
