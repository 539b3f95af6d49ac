"""When a recurring task is due. An expression means what it does to Debian's cron, summer time included."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from itertools import takewhile

from cronsim import CronSim, CronSimError

from domain.errors import Invalid
from domain.scheduling import zone_named

CATCH_UP = timedelta(minutes=10)

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_FORM = "Give five fields (minute, hour, day of month, month, day of week), as in `0 9 * * mon-fri`, or @daily."
_EVERY_DAY, _EVERY_WEEKDAY = frozenset(range(1, 32)), frozenset(range(7))
_LAST_DAYS = range(26, 32)
_DAY = timedelta(days=1)
# No zone's clocks change by more.
_NEAR = timedelta(hours=2)


@dataclass(frozen=True)
class Calendar:
    """The wall-clock times that match every field. Sunday is 0."""

    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]


@dataclass(frozen=True)
class Cron:
    expression: str
    time_zone: str

    def check(self, now: datetime) -> None:
        if next(self.after(now), None) is None:
            raise Invalid("cron: no date matches it. Check its day of month, month and day of week.")

    def in_words(self, now: datetime) -> str:
        return self._parsed(now).explain()

    def after(self, moment: datetime) -> Iterator[datetime]:
        parsed = self._parsed(moment)
        for each in parsed:
            due = each.astimezone(UTC)
            # Where the clocks skip midnight, the parser may offer that although it names no hour of the real clock.
            if due > moment and due.astimezone(each.tzinfo).hour in {each.hour, *parsed.hours}:
                yield due

    def is_due(self, moment: datetime) -> bool:
        return next(self.after(moment - timedelta(seconds=1)), None) == moment

    def calendars(self, now: datetime, days_ahead: int) -> list[Calendar]:
        """They match the times that are due, and a few more that `is_due` tells apart.

        Temporal's own reading of cron would want both the day of month and the day of week to match.
        """
        parsed = self._parsed(now)
        days = frozenset(day for each in parsed.days for day in ((each,) if each > 0 else _LAST_DAYS))
        weekdays = frozenset((each[0] if isinstance(each, tuple) else each) % 7 for each in parsed.weekdays)
        both = Calendar(frozenset(parsed.minutes), frozenset(parsed.hours), days, frozenset(parsed.months), weekdays)
        found = [both] if parsed.day_and else [replace(both, days=_EVERY_DAY), replace(both, weekdays=_EVERY_WEEKDAY)]
        for start in self._days_of_change(now, days_ahead):
            date = self._local(start + _DAY).date()
            # Temporal takes a day whose midnight the clocks skip for the weekday before.
            if self._local(datetime.combine(date, time(), zone_named(self.time_zone)).astimezone(UTC)).hour:
                found.append(
                    replace(both, days=frozenset({date.day}), months=frozenset({date.month}), weekdays=_EVERY_WEEKDAY)
                )
        return found

    def as_clocks_change(self, now: datetime, days_ahead: int) -> Iterator[datetime]:
        """The times near a change of the clocks, where a calendar would lose those that are skipped or come twice."""
        for start in self._days_of_change(now, days_ahead):
            nearby = takewhile((start + _DAY + _NEAR).__ge__, self.after(start - _NEAR))
            yield from (due for due in nearby if self._clocks_change(due - _NEAR, due + _NEAR))

    def _days_of_change(self, now: datetime, days_ahead: int) -> Iterator[datetime]:
        starts = (now + number * _DAY for number in range(-1, days_ahead))
        return (start for start in starts if self._clocks_change(start, start + _DAY))

    def _clocks_change(self, start: datetime, end: datetime) -> bool:
        return self._local(start).utcoffset() != self._local(end).utcoffset()

    def _local(self, moment: datetime) -> datetime:
        return moment.astimezone(zone_named(self.time_zone))

    def _parsed(self, moment: datetime) -> CronSim:
        expression = _NICKNAMES.get(self.expression.lower(), self.expression)
        if (count := len(expression.split())) != 5:
            raise Invalid(f"cron: it has {count} field{'s' * (count != 1)}. {_FORM}")
        try:
            return CronSim(expression, self._local(moment))
        except CronSimError as error:
            raise Invalid(f"cron: {str(error).lower()}. {_FORM}") from None
        # The parser trips over a step after `1#2`.
        except (AssertionError, TypeError):
            raise Invalid(f"cron: bad day-of-week. {_FORM}") from None
