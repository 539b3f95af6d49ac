"""Keeps one Temporal Schedule for each recurring task, as SQL describes it."""

import time
from datetime import UTC, datetime, timedelta
from functools import partial

import structlog
from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleBackfill,
    ScheduleCalendarSpec,
    ScheduleIntervalSpec,
    ScheduleOverlapPolicy,
    SchedulePolicy,
    ScheduleRange,
    ScheduleSpec,
    ScheduleState,
    ScheduleUpdate,
)
from temporalio.service import RPCError, RPCStatusCode

from domain.cron import CATCH_UP, Calendar
from domain.errors import Unavailable
from domain.keys import task_queue
from store import recurring
from store.database import Database
from store.doorbell import rung
from store.tables import Recurring
from workflows import conventions
from workflows.firing import FiringWorkflow

_CALL_TIMEOUT = timedelta(seconds=5)
_RETRY_SECONDS = 1
# A Schedule is written afresh each year, and covers the changes of the clocks this far ahead.
_DAYS_AHEAD = 400
# Firings do not pile up for longer than this while no worker runs.
_FIRING_TIMEOUT = timedelta(days=1)

log = structlog.get_logger()


class Schedules:
    def __init__(self, database: Database, client: Client) -> None:
        self._database = database
        self._client = client
        # What Temporal was last seen to have. Each sweep forgets it, and so finds a Schedule that was lost.
        self._seen: dict[str, str] = {}

    async def run(self) -> None:
        sweep_at = time.monotonic()
        with self._database.doorbell.listen(recurring.TOPIC) as bell:
            while True:
                if time.monotonic() >= sweep_at:
                    self._seen.clear()
                    sweep_at = time.monotonic() + self._database.settings.sweep_seconds
                try:
                    kept = [await self._try(row) for row in await self._database.read(recurring.everything)]
                except Unavailable as error:
                    log.warning("the Schedules wait", cause=str(error))
                    kept = [False]
                await rung(bell, sweep_at - time.monotonic() if all(kept) else _RETRY_SECONDS)

    async def _try(self, row: Recurring) -> bool:
        try:
            await (self._keep(row) if row.project_id else self._remove(row))
        except (RPCError, ScheduleAlreadyRunningError) as error:
            log.warning("Temporal did not take a Schedule; it will be sent again", recurring=row.id, cause=str(error))
            return False
        return True

    async def _keep(self, row: Recurring) -> None:
        now = datetime.now(UTC)
        note = f"{row.cron} in {row.time_zone}, since {row.timed_since.isoformat()}. Written by Stoker in {now.year}."
        if self._seen.get(row.id) == note:
            return
        handle = self._client.get_schedule_handle(_schedule_id(row))
        schedule = partial(self._schedule, row, note, now)
        # What fell due while Temporal had no such Schedule. A time that has fired already makes no second task.
        missed = ScheduleBackfill(max(row.timed_since, now - CATCH_UP), now)
        try:
            state = (await handle.describe(rpc_timeout=_CALL_TIMEOUT)).schedule.state
        except RPCError as error:
            _raise_unless_absent(error)
            await self._client.create_schedule(handle.id, schedule(), backfill=[missed], rpc_timeout=_CALL_TIMEOUT)
        else:
            if (state.note, state.paused) != (note, row.paused):
                await handle.update(lambda _: ScheduleUpdate(schedule()), rpc_timeout=_CALL_TIMEOUT)
            # A time can fall between a backfill's end and the moment at which Temporal takes the Schedule.
            if await self._database.read(recurring.has_missed, row):
                await handle.backfill(missed, rpc_timeout=_CALL_TIMEOUT)
        self._seen[row.id] = note

    async def _remove(self, row: Recurring) -> None:
        try:
            await self._client.get_schedule_handle(_schedule_id(row)).delete(rpc_timeout=_CALL_TIMEOUT)
        except RPCError as error:
            _raise_unless_absent(error)
        await self._database.write(recurring.erase, row.id)

    def _schedule(self, row: Recurring, note: str, now: datetime) -> Schedule:
        action = ScheduleActionStartWorkflow(
            FiringWorkflow.run,
            row.id,
            id=f"firing/{row.id}",
            task_queue=task_queue(self._database.home.installation),
            execution_timeout=_FIRING_TIMEOUT,
            task_timeout=conventions.WORKFLOW_TASK_TIMEOUT,
        )
        cron = recurring.cron_of(row)
        calendars = [*map(_calendar, cron.calendars(now, _DAYS_AHEAD))]
        # Intervals count from the epoch, so one of this length names an instant, whatever the Schedule's zone.
        instants = [
            ScheduleIntervalSpec(timedelta(seconds=due.timestamp())) for due in cron.as_clocks_change(now, _DAYS_AHEAD)
        ]
        return Schedule(
            action,
            ScheduleSpec(calendars=calendars, intervals=instants, time_zone_name=row.time_zone),
            # A firing ends at once, so Temporal cannot see an overlap. The store does, and records the skip.
            SchedulePolicy(overlap=ScheduleOverlapPolicy.ALLOW_ALL, catchup_window=CATCH_UP),
            ScheduleState(note=note, paused=row.paused),
        )


def _schedule_id(row: Recurring) -> str:
    return f"recurring/{row.id}"


def _raise_unless_absent(error: RPCError) -> None:
    if error.status is not RPCStatusCode.NOT_FOUND:
        raise error


def _calendar(calendar: Calendar) -> ScheduleCalendarSpec:
    return ScheduleCalendarSpec(
        minute=_ranges(calendar.minutes),
        hour=_ranges(calendar.hours),
        day_of_month=_ranges(calendar.days),
        month=_ranges(calendar.months),
        day_of_week=_ranges(calendar.weekdays),
    )


def _ranges(values: frozenset[int]) -> list[ScheduleRange]:
    starts = sorted(each for each in values if each - 1 not in values)
    ends = sorted(each for each in values if each + 1 not in values)
    return [ScheduleRange(start, end) for start, end in zip(starts, ends, strict=True)]
