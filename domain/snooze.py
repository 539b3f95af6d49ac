"""How long a snooze lasts."""

from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import StrEnum

from domain.errors import Invalid
from domain.scheduling import Preset, time_of
from domain.status import State, Status

MAX_UNTIL_DONE = timedelta(weeks=1)
_MAX_YEARS = 100
_LATER = timedelta(hours=3)


class SnoozePreset(StrEnum):
    LATER_TODAY = "later_today"
    TOMORROW = "tomorrow"
    NEXT_WEEK = "next_week"


def preset_time(preset: SnoozePreset, zone: tzinfo, now: datetime) -> datetime:
    if preset is SnoozePreset.LATER_TODAY:
        midnight = datetime.combine(now.astimezone(zone).date() + timedelta(days=1), time(), zone)
        return min(now + _LATER, midnight.astimezone(UTC))
    return time_of(Preset.TOMORROW_MORNING if preset is SnoozePreset.TOMORROW else Preset.NEXT_WEEK, zone, now)


def return_time(asked: datetime | None, now: datetime, longest: timedelta | None) -> datetime:
    if asked and asked <= now:
        raise Invalid("until: that time is in the past. Give a later one.")
    if asked and asked.year > now.year + _MAX_YEARS:
        raise Invalid(f"until: that is more than {_MAX_YEARS} years ahead. Check the year.")
    limits = [each for each in (asked, now + longest if longest else None) if each]
    if not limits:
        raise Invalid("Say how long: give until, preset or until_done.")
    return min(limits).astimezone(UTC)


def is_working(status: Status) -> bool:
    """A queued follow-up keeps its task in progress. One that needs an answer or an approval would never finish."""
    needs_person = status.asking or status.phase in (State.INTERRUPTED, State.AWAITING_APPROVAL)
    return status.turn_open or (status.in_progress and not needs_person)


def is_under_way(status: Status, *, scheduled: bool, autopilot: bool) -> bool:
    """Whether the task has a turn running, or one to come with nobody's help."""
    held = status.queue_held or status.hold is not None
    return is_working(status) or (scheduled and not held) or (autopilot and status.ready)
