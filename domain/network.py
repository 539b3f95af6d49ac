"""Tells a lost network from a mistake, by what git, Docker and package managers print: they give no code for it."""

import re
from urllib.parse import urlsplit

from domain.errors import SetupFailed

# These never come of a misspelt name or a wrong port.
_NO_NETWORK = re.compile(
    r"temporary failure (in name resolution|resolving)|network is (unreachable|down)|\b(EAI_AGAIN|ENETUNREACH)\b",
    re.IGNORECASE,
)
_NO_ANSWER = re.compile(
    r"could not resolve (host|proxy)|failed to connect|connection (refused|reset|timed out)|operation timed out"
    r"|no route to host|nothing happened for|the requested URL returned error: 50[234]",
    re.IGNORECASE,
)


class Offline(SetupFailed):
    """A turn waits this out."""


def is_offline(message: str, *, reached_before: bool = False) -> bool:
    """A host that does not answer may be misspelt, unless it has answered before."""
    return bool(_NO_NETWORK.search(message) or (reached_before and _NO_ANSWER.search(message)))


def failure(message: str, *, reached_before: bool = False) -> SetupFailed:
    return Offline(message) if is_offline(message, reached_before=reached_before) else SetupFailed(message)


def is_loopback(url: str) -> bool:
    import ipaddress

    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
