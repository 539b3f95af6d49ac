"""When a scheduled follow-up may be sent."""

from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo

from domain.errors import Invalid

MAX_AHEAD = timedelta(days=30)
_MORNING, _NOON, _EVENING = time(9), time(12), time(18)


class Preset(StrEnum):
    IN_1_HOUR = "in_1_hour"
    THIS_EVENING = "this_evening"
    TOMORROW_MORNING = "tomorrow_morning"
    TOMORROW_NOON = "tomorrow_noon"
    NEXT_WEEK = "next_week"


def zone_named(name: str) -> ZoneInfo:
    # Some hosts have files by these names, which mean another zone on each machine.
    if name.partition("/")[0].lower() not in ("localtime", "posixrules", "posix", "right"):
        with suppress(LookupError, ValueError, OSError):
            return ZoneInfo(name)
    raise Invalid("there is no such time zone. Give its IANA name, such as Europe/Paris.")


def time_of(preset: Preset, zone: tzinfo, now: datetime) -> datetime:
    """By the sender's wall clock, so that a change to or from summer time moves nothing."""
    if preset is Preset.IN_1_HOUR:
        return now + timedelta(hours=1)
    today = now.astimezone(zone).date()
    days, hour = {
        Preset.THIS_EVENING: (0, _EVENING),
        Preset.TOMORROW_MORNING: (1, _MORNING),
        Preset.TOMORROW_NOON: (1, _NOON),
        Preset.NEXT_WEEK: (7 - today.weekday(), _MORNING),
    }[preset]
    when = datetime.combine(today + timedelta(days), hour, zone).astimezone(UTC)
    if when <= now:
        raise Invalid(f"preset: that is {hour:%H:%M} today, which is in the past. Choose a later one.")
    return when


def check_time(when: datetime, now: datetime) -> datetime:
    if when <= now:
        raise Invalid("send_at: that time is in the past. Give a later one, or leave it out to send now.")
    if when > now + MAX_AHEAD:
        raise Invalid(f"send_at: that time is too far ahead. The limit is {MAX_AHEAD.days} days.")
    return when.astimezone(UTC)
