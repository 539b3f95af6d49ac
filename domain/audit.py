"""What the audit log says of who acted."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Actor:
    """Before signing in, only the network address is known."""

    id: str | None
    name: str | None
    address: str
