"""Follow-ups that are sent later."""

import shutil
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import Invalid
from domain.scheduling import Preset, check_time, time_of
from tests.steering.steering import Puppet, in_seconds, refusal
from tests.support.waiting import eventually

DAY = 24 * 3600


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        (Preset.IN_1_HOUR, "2027-03-27T12:30"),
        (Preset.THIS_EVENING, "2027-03-27T17:00"),
        (Preset.TOMORROW_MORNING, "2027-03-28T07:00"),
        (Preset.TOMORROW_NOON, "2027-03-28T10:00"),
        (Preset.NEXT_WEEK, "2027-03-29T07:00"),
    ],
)
def test_presets_follow_the_wall_clock_into_summer_time(preset, expected):
    saturday = datetime(2027, 3, 27, 11, 30, tzinfo=UTC)

    assert time_of(preset, ZoneInfo("Europe/Paris"), saturday) == datetime.fromisoformat(f"{expected}Z")


@given(st.sampled_from(Preset), st.timezones(), st.integers(0, 800 * DAY))
def test_a_preset_gives_a_time_that_is_allowed_or_says_that_the_evening_has_passed(preset, zone, seconds):
    now = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    if preset is Preset.THIS_EVENING and now.astimezone(zone).hour >= 18:
        with pytest.raises(Invalid, match="in the past"):
            time_of(preset, zone, now)
    else:
        assert now < check_time(time_of(preset, zone, now), now) < now + timedelta(days=8)


@pytest.mark.parametrize(
    ("timing", "words"),
    [
        ({"send_at": "2020-01-01T00:00:00Z"}, "in the past"),
        ({"send_at": "0001-01-01T00:00:00+23:00"}, "in the past"),
        ({"send_at": "9999-12-31T23:59:59-23:00"}, "too far ahead"),
        ({"send_at": "2030-01-01T09:00:00"}, "has no zone"),
        ({"send_at": 1900000000}, "RFC 3339"),
        ({"preset": "tomorrow_noon"}, "needs the sender's time_zone"),
        ({"preset": "tomorrow_noon", "time_zone": "../Mars"}, "no such time zone"),
        ({"preset": "in_1_hour", "send_at": "2030-01-01T09:00:00Z"}, "not both"),
    ],
)
def test_a_wrong_time_is_refused_with_the_reason(shared_service, timing, words):
    key = shared_service.task(shared_service.project())["key"]

    assert words in refusal(shared_service.http.post(f"/tasks/{key}/follow-ups", json={"text": "Later", **timing}), 422)
    assert [event["type"] for event in shared_service.events(key)] == ["created"]


def test_scheduled_follow_ups_can_be_moved_sent_now_and_removed(shared_service, tmp_path):
    service, puppet = shared_service, Puppet(shared_service, tmp_path)
    puppet.release()
    key = puppet.start()
    service.wait_for(key, state="completed")
    path = f"/tasks/{key}/follow-ups"
    far = puppet.send(key, "far", send_at=in_seconds(30 * DAY - 60))
    preset = puppet.send(key, "preset", preset="tomorrow_noon", time_zone="Asia/Tokyo")
    removed = puppet.send(key, "removed", send_at=in_seconds(60))
    put_off = puppet.send(key, "put off", send_at=in_seconds(3))

    service.call("PATCH", f"{path}/{put_off['id']}", json={"send_at": in_seconds(9 * DAY)})
    assert (far["state"], preset["send_at"][10:], service.get(key)["state"]) == ("scheduled", "T03:00:00Z", "completed")
    assert puppet.queue(key) == ["removed", "preset", "put off", "far"]
    service.call("DELETE", f"{path}/{removed['id']}")
    service.post(f"{path}/{preset['id']}/send")
    service.wait_for(key, state="completed", turns=2)
    soon = service.call_for_soon("PATCH", f"{path}/{far['id']}", "send_at", text="soon")

    service.wait_for(key, state="completed", turns=3)
    assert (puppet.prompts(), puppet.queue(key)) == (["first", "preset", "soon"], ["put off"])
    assert datetime.fromisoformat(service.events(key, "prompt")[-1]["at"]) >= datetime.fromisoformat(soon["send_at"])


def test_one_that_comes_due_goes_behind_the_queue_and_a_hold_keeps_it(shared_service, tmp_path):
    service, puppet = shared_service, Puppet(shared_service, tmp_path)
    key = puppet.running()
    puppet.send(key, "queued")
    service.post(f"/tasks/{key}/stop")
    due = puppet.send_soon(key, "due")

    eventually(lambda: service.call("GET", f"/tasks/{key}/follow-ups/{due['id']}")["state"] == "queued")
    assert (service.wait_for(key, state="interrupted")["turns"], puppet.queue(key)) == (1, ["queued", "due"])

    puppet.release()
    service.post(f"/tasks/{key}/queue/send")
    service.wait_for(key, state="completed")
    assert puppet.prompts() == ["first", "queued", "due"]


@pytest.mark.parametrize("lose_temporal", [False, True])
def test_one_whose_time_passed_while_the_service_was_down_is_sent_late_and_once(service, tmp_path, lose_temporal):
    puppet = Puppet(service, tmp_path)
    puppet.release()
    key = puppet.start()
    service.wait_for(key, state="completed")
    due = datetime.fromisoformat(puppet.send(key, "late", send_at=in_seconds(2))["send_at"])
    service.kill(temporal=True)
    if lose_temporal:
        shutil.rmtree(service.home / "temporal")
    eventually(lambda: datetime.now(UTC) > due)

    service.start().wait_for(key, state="completed", turns=2)
    service.restart(temporal=True)

    puppet.send(key, "last")
    service.wait_for(key, state="completed", turns=3)
    assert puppet.prompts() == ["first", "late", "last"]


def test_a_stopped_container_is_started_for_it(shared_docker_service):
    service, project = shared_docker_service, shared_docker_service.project()
    key = service.task(project, service.agent(project, "cat >> /tmp/prompts; cat /tmp/prompts"), title="first")["key"]
    service.wait_for(key, state="completed")
    assert [container.status for container in service.containers(key)] == ["exited"]

    service.call_for_soon("POST", f"/tasks/{key}/follow-ups", "send_at", text="later")

    service.wait_for(key, state="completed", turns=2)
    assert service.output(key) == ["first", "first", "later"]
