"""Reads the time that `--at` names, and finds the user's time zone."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo

from cli.quantities import delay
from domain.errors import Invalid
from domain.scheduling import Preset, check_time, time_of

PRESETS = {preset.replace("_", "-"): preset for preset in Preset}

_UNKNOWN_ZONE = "Your time zone is unknown. Set TZ to its IANA name, such as Europe/Paris."
_TIME_OF_DAY = r"(?:(today|tomorrow) (?:at )?)?(\d\d?)(?::(\d\d)(?::(\d\d))?)? ?(am|pm)?"
_DATE_AND_TIME = r"\d{4}-?\d\d-?\d\d[T ]\d"


def moment(text: str, now: datetime) -> datetime:
    try:
        return check_time(_read(" ".join(text.split()), now), now)
    except Invalid as refusal:
        cause = str(refusal).removeprefix("send_at: ").removeprefix("preset: ")
    except (ValueError, OverflowError):
        cause = (
            "that is not a time that Stoker reads. Give a date and time (2030-01-31T09:00), a time of day (17:30), "
            f"a delay (90m, 2d) or one of {', '.join(PRESETS)}."
        )
    raise Invalid(f"--at {text}: {cause}")


def _read(text: str, now: datetime) -> datetime:
    if (seconds := delay(text.removeprefix("in ").removeprefix("+"))) is not None:
        return now + timedelta(seconds=seconds)
    if preset := PRESETS.get(re.sub("[ _]", "-", text.lower())):
        return time_of(preset, _own_zone(), now)
    if clock := re.fullmatch(_TIME_OF_DAY, text.lower()):
        return _next_time_of_day(clock, now)
    if not re.match(_DATE_AND_TIME, text.upper()):
        raise ValueError(text)
    given = datetime.fromisoformat(text.upper())
    return given if given.tzinfo else _only_instant(given.replace(tzinfo=_own_zone()))


def _next_time_of_day(clock: re.Match[str], now: datetime) -> datetime:
    day, hours, minutes, seconds, half = clock.groups()
    # A bare number could as well be a delay.
    if not (1 <= int(hours) <= 12 if half else minutes):
        raise ValueError(hours)
    hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours)
    zone = _own_zone()
    today = datetime.combine(now.astimezone(zone), time(hour, int(minutes or 0), int(seconds or 0)), zone)
    tomorrow = day == "tomorrow" if day else max(_instants(today)) <= now
    return _only_instant(today + timedelta(days=tomorrow))


def _instants(local: datetime) -> tuple[datetime, datetime]:
    """By the offsets before and after a change of the clocks. They differ only for a time that is hit by one."""
    return local.replace(fold=0).astimezone(UTC), local.replace(fold=1).astimezone(UTC)


def _only_instant(local: datetime) -> datetime:
    first, second = _instants(local)
    if first > second:
        raise Invalid(
            f"{local:%Y-%m-%d %H:%M} does not exist in {local.tzinfo}: the clocks skip it. Give another time."
        )
    if first < second:
        choices = " or ".join(local.replace(fold=fold).isoformat() for fold in (0, 1))
        raise Invalid(f"that time comes twice in {local.tzinfo}, as the clocks go back. Give {choices}.")
    return first


def own_zone_name() -> str:
    from tzlocal import get_localzone_name

    try:
        name = get_localzone_name()
    except (LookupError, ValueError, OSError):
        name = None
    if not name:
        raise Invalid(_UNKNOWN_ZONE)
    return name


def _own_zone() -> tzinfo:
    from tzlocal import get_localzone

    try:
        return get_localzone()
    except (LookupError, ValueError, OSError):
        raise Invalid(_UNKNOWN_ZONE) from None
