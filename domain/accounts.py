"""What a provider reports about an account."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class UsageWindow:
    """One of the provider's own limits, such as a plan's five hours or an API key's requests a minute."""

    name: str
    # From 0 to 1.
    used: float | None = None
    resets_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class AccountNews:
    windows: tuple[UsageWindow, ...] = ()
    expires_at: datetime | None = None
