"""What an agent may do, and whether that can really be enforced."""

from dataclasses import dataclass

from domain.projects import SandboxKind
from domain.providers import TRAITS, Provider


@dataclass(frozen=True, slots=True)
class Permissions:
    read: bool = True
    write: bool = True
    shell: bool = True
    network: bool = True


def why_unenforceable(permissions: Permissions, provider: Provider, sandbox: SandboxKind) -> str | None:
    traits = TRAITS[provider]
    if not permissions.shell and not traits.separate_tools:
        return f"Stoker cannot take single tools from {provider}. Allow read, write and shell, or change the provider."
    if not permissions.shell:
        return None
    if not (permissions.read and permissions.write):
        return "A shell can read and write any file in the workspace. Allow read and write too, or turn shell off."
    if not permissions.network and traits.model_from_sandbox:
        return f"{provider} reaches its model from the sandbox, so its shell has the network. Allow network."
    if not permissions.network and sandbox is SandboxKind.HOST:
        return "The host sandbox cannot keep a shell off the network. Use Docker, allow network, or turn shell off."
    return None
