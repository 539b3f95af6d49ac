"""The user's time zone, for what the service works out on their behalf."""

from domain.errors import Invalid


def own_zone_name() -> str:
    from tzlocal import get_localzone_name

    try:
        name = get_localzone_name()
    except (LookupError, ValueError, OSError):
        name = None
    if not name:
        raise Invalid("Your time zone has no known name. Set TZ to its IANA name, such as Europe/Paris.")
    return name
