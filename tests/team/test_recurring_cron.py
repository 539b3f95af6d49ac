"""A cron expression means what it does in a crontab, and its Schedule misses none of its times."""

from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.cron import Cron
from domain.errors import Invalid


def times(expression, start, count):
    found = Cron(expression, "Europe/Paris").after(datetime.fromisoformat(start))
    return [f"{each.astimezone(ZoneInfo('Europe/Paris')):%m-%d %H:%M%z}" for each in islice(found, count)]


def test_a_day_of_month_and_a_day_of_week_each_count():
    assert times("0 9 13 * fri", "2030-01-10T00:00Z", 3) == ["01-11 09:00+0100", "01-13 09:00+0100", "01-18 09:00+0100"]


def test_a_fixed_time_comes_once_on_the_days_when_the_clocks_change():
    assert times("30 2 * * *", "2030-03-30T12:00Z", 2) == ["03-31 03:00+0200", "04-01 02:30+0200"]
    assert times("30 2 * * *", "2030-10-26T12:00Z", 2) == ["10-27 02:30+0200", "10-28 02:30+0100"]
    assert not Cron("30 2 * * *", "Europe/Paris").is_due(datetime.fromisoformat("2030-10-27T02:30+01:00"))


def test_an_hourly_one_keeps_its_pace_through_the_repeated_hour():
    assert times("30 * * * *", "2030-10-27T00:00Z", 2) == ["10-27 02:30+0200", "10-27 02:30+0100"]


@settings(max_examples=150)
@given(
    fields=st.tuples(
        st.sampled_from(["0", "30", "15,45", "*/20"]),
        st.sampled_from(["0", "2", "1-3", "*", "*/2"]),
        st.sampled_from(["*", "*", "31", "L", "LW", "*/2", "1-10"]),
        st.sampled_from(["*", "3,10"]),
        st.sampled_from(["*", "7", "mon-fri", "0L", "sun#2"]),
    ),
    zone=st.sampled_from(["UTC", "Europe/Paris", "America/Santiago", "Australia/Lord_Howe"]),
    day=st.sampled_from([(3, 30), (4, 6), (9, 7), (10, 5), (10, 26)]),
)
def test_every_time_that_is_promised_is_due_and_in_the_schedule(fields, zone, day):
    cron, now = Cron(" ".join(fields), zone), datetime(2030, *day, 12, tzinfo=UTC)
    calendars, instants = cron.calendars(now, 400), set(cron.as_clocks_change(now, 400))

    for due in takewhile((now + timedelta(days=400)).__ge__, islice(cron.after(now), 30)):
        at = due.astimezone(ZoneInfo(zone))
        assert cron.is_due(due)
        assert due in instants or any(
            at.minute in each.minutes
            and at.hour in each.hours
            and at.day in each.days
            and at.month in each.months
            and at.isoweekday() % 7 in each.weekdays
            for each in calendars
        )


@pytest.mark.parametrize("expression", ["* * * * 1#2/2", "* * * * 5L/2", "0 0 31 2 *", "0 0 */20 * 1L", "@reboot"])
def test_what_cannot_run_is_refused(expression):
    with pytest.raises(Invalid, match="cron: "):
        Cron(expression, "UTC").check(datetime(2030, 1, 1, tzinfo=UTC))
