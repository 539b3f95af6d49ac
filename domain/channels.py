"""Which Apprise addresses a person may have the server call."""

from collections.abc import Collection
from dataclasses import dataclass

from domain.errors import Forbidden

# In place of an address: mail to the user's own, through the server's relay.
OWN_EMAIL = "email"
# Each of these calls its maker's host, whatever the address says.
HOSTED = {
    "slack": "Slack",
    "discord": "Discord",
    "tgram": "Telegram",
    "telegram": "Telegram",
    "gchat": "Google Chat",
    "wxteams": "Webex",
    "webex": "Webex",
    "pover": "Pushover",
    "pbul": "Pushbullet",
}
# Other options name a file to read, another host or port, or headers to send.
_HARMLESS_OPTIONS = frozenset(
    {"to", "key", "token", "thread", "topic", "format", "priority", "sound", "silent", "image", "footer", "botname"}
    | {"api-version", "sp", "sv", "sig", "pa", "route"}
)


@dataclass(frozen=True)
class Address:
    """As Apprise reads it."""

    scheme: str
    host: str | None
    port: object
    options: frozenset[str]

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host or ''}{f':{self.port}' if self.port else ''}".lower()


def check_for_member(address: Address, allowed_origins: Collection[str]) -> None:
    if address.scheme not in HOSTED and address.origin not in allowed_origins:
        raise Forbidden(
            f"Members may use {', '.join(dict.fromkeys(HOSTED.values()))}, and the servers that an administrator has "
            "listed. Ask one to add this address's scheme, host and port to STOKER_NOTIFY_ORIGINS."
        )
    if not address.options <= _HARMLESS_OPTIONS:
        raise Forbidden(
            f"After the `?`, members may use only these options: {', '.join(sorted(_HARMLESS_OPTIONS))}. "
            "Remove the others."
        )
