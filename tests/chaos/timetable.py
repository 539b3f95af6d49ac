"""A recurring task that is due every minute, for as long as the run lasts."""

import math
import time
from datetime import UTC, datetime, timedelta

from tests.chaos.checker import KEPT, NEVER_TWICE, Violation
from tests.chaos.stories import Request, Story

_JOB = "recurring-5"
# How late a firing may be, when every fault has healed.
_LATE = timedelta(seconds=90)


class Timetable:
    def __init__(self, office):
        self._office, self._caller = office, office.caller
        fields = {"project_id": office.projects["plain"], "agent_id": office.agents["conversing"], "time_zone": "UTC"}
        made = self._caller.post(
            "/recurring-tasks", title="Recurring", description=f"job-{_JOB}", cron="* * * * *", **fields
        )
        self._path = f"/recurring-tasks/{made['id']}/firings"
        self._next_time = datetime.fromisoformat(made["next_times"][0])
        self._adopted = set()

    def new_stories(self):
        """One for each task that it has made since it was last asked."""
        stories = []
        for key in {firing["task"] for firing in self._caller.items(self._path)} - self._adopted - {None}:
            self._adopted.add(key)
            stories.append(story := Story(self._office, 0, key.replace("-", ""), project="plain", agent="conversing"))
            story.key = key
            story.requests.append(Request("create", _JOB, time.monotonic(), acknowledged=True))
        return stories

    def violations(self):
        cards = self._caller.items("/tasks", q="Recurring")
        firings = self._caller.items(self._path)
        for key in {card["key"] for card in cards} - {firing["task"] for firing in firings}:
            yield Violation(NEVER_TWICE, key, "No time of the recurring task accounts for it.")
        times = [datetime.fromisoformat(firing["due_at"]) for firing in firings]
        for _ in range(math.ceil((datetime.now(UTC) - _LATE - self._next_time) / timedelta(minutes=1))):
            if (count := times.count(self._next_time)) != 1:
                yield Violation(KEPT, "recurring", f"It fired {count} times for {self._next_time:%X}.")
            self._next_time += timedelta(minutes=1)
