from datetime import datetime
from typing import Annotated, Self

from pydantic import AwareDatetime, ConfigDict, Field, model_validator

from api.schemas.common import Body, Name, View, rule
from api.schemas.tasks import Card
from domain.inbox import Action, Kind
from domain.scheduling import zone_named
from domain.snooze import SnoozePreset, preset_time

TimeZone = Annotated[Name, rule(zone_named), Field(description="An IANA name, such as Europe/Paris.")]


class Snooze(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"until_done": True}, {"preset": "tomorrow", "time_zone": "Europe/Paris"}]}
    )

    until: AwareDatetime | None = None
    preset: SnoozePreset | None = Field(None, description="In place of `until`. It needs `time_zone`.")
    time_zone: TimeZone | None = None
    until_done: bool = Field(False, description="A week at most, or until the time that is given too.")

    @model_validator(mode="after")
    def check_preset(self) -> Self:
        if self.preset and (self.until or not self.time_zone):
            raise ValueError("a preset goes with your time_zone, such as Europe/Paris, and without until.")
        return self

    def time(self, now: datetime) -> datetime | None:
        return preset_time(self.preset, zone_named(self.time_zone or "UTC"), now) if self.preset else self.until


class PresetView(View):
    preset: SnoozePreset
    until: datetime


class MarkView(View):
    """The caller's own."""

    pinned: bool
    unread: bool
    snoozed_until: datetime | None = Field(description="With `until_done`, the latest time at which it returns.")
    until_done: bool


class Snoozed(MarkView):
    also_pinned: list[str] = Field(description="The other variants of its group that the snooze has pinned.")


class MarkDetail(MarkView):
    until_done_refusal: str | None = Field(description="Why it cannot be snoozed until done, or null if it can.")


class ListedCard(Card):
    shared_by: str | None = Field(
        description="The owner's name, on a viewer's tile: that has a redacted title, a status, dates and no more."
    )
    mark: MarkView | None = Field(description="Null if the caller has never pinned, snoozed or marked it.")


class InboxItem(View):
    kind: Kind
    project_id: str | None
    task: str | None
    decision_id: int | None
    title: str
    reason: str
    actions: list[Action] = Field(description="The usual one first. TEXT stands for your own words.")
