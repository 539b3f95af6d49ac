"""Times, quantities and credentials as people type them, and how figures read."""

import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cli import quantities, times, wording
from cli.commands import accounts
from cli.credentials import read_credential
from domain.errors import Invalid
from domain.providers import AccountKind

PARIS = ZoneInfo("Europe/Paris")
# Saturdays, at noon in Paris. The clocks change in the night that follows each.
SPRING, AUTUMN = datetime(2030, 3, 30, 11, tzinfo=UTC), datetime(2030, 10, 26, 10, tzinfo=UTC)
AUTH = {"OPENAI_API_KEY": None, "tokens": {"id_token": "made.up.id", "access_token": "made.up", "refresh_token": "r"}}


@pytest.fixture(autouse=True, scope="module")
def in_paris():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tzlocal.get_localzone", lambda: PARIS)
        yield


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("90m", "03-30 12:30"),
        ("in 1h 30min", "03-30 12:30"),
        ("2d", "04-01 11:00"),
        ("17:30", "03-30 16:30"),
        ("5:30 PM", "03-30 16:30"),
        ("12am", "03-30 23:00"),
        ("9:00", "03-31 07:00"),
        ("tomorrow 17:30", "03-31 15:30"),
        ("tomorrow-morning", "03-31 07:00"),
        ("This evening", "03-30 17:00"),
        ("next_week", "04-01 07:00"),
        ("2030-04-02 09:00", "04-02 07:00"),
        ("2030-04-02T09:00:00Z", "04-02 09:00"),
        ("2030-04-02T09:00-05:00", "04-02 14:00"),
    ],
)
def test_a_time_is_read_in_the_users_zone(typed, expected):
    assert f"{times.moment(typed, SPRING):%m-%d %H:%M}" == expected


@pytest.mark.parametrize(
    ("typed", "now", "cause"),
    [
        ("02:30", SPRING, "does not exist in Europe/Paris"),
        ("2030-03-31T02:30", SPRING, "does not exist in Europe/Paris"),
        ("2030-10-27 02:30", AUTUMN, r"twice.*02:30:00\+02:00 or 2030-10-27T02:30:00\+01:00"),
        ("today 9:00", SPRING, "in the past"),
        ("31d", SPRING, "too far ahead"),
        *((typed, SPRING, "not a time") for typed in ("", "9", "2M", "25:00", "13pm", "2030-04-02", "01/04/2030 9:00")),
        ("999999999999w", SPRING, "not a time"),
    ],
)
def test_a_doubtful_time_is_refused(typed, now, cause):
    with pytest.raises(Invalid, match=cause):
        times.moment(typed, now)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([SPRING, AUTUMN]), st.integers(1, 2000))
def test_a_wall_clock_time_is_its_own_instant_or_is_called_ambiguous(now, minutes):
    instant = now + timedelta(minutes=minutes)
    local = instant.astimezone(PARIS)
    if now is AUTUMN and local.hour == 2:
        with pytest.raises(Invalid, match="twice"):
            times.moment(f"{local:%Y-%m-%d %H:%M}", now)
    else:
        assert times.moment(f"{local:%Y-%m-%d %H:%M}", now) == instant


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10**9))
def test_a_duration_is_read_as_it_is_shown(seconds):
    assert quantities.seconds("--time", wording.duration(seconds)) == seconds


def test_amounts_with_separators_are_refused():
    assert [quantities.count("--tokens", each) for each in ("250000", "250k", "1.5M")] == [250_000, 250_000, 1_500_000]
    assert [quantities.dollars("--cost", each) for each in ("$20", ".5")] == [20, 0.5]
    for read, typed in [(quantities.count, "1.500"), (quantities.dollars, "1,500"), (quantities.dollars, "nan")]:
        with pytest.raises(Invalid, match=typed):
            read("--limit", typed)


def test_an_account_shows_only_the_limits_that_still_hold():
    past, future = "2001-01-01T00:00:00Z", "2999-01-01T00:00:00Z"
    window, account = (
        {"name": "five_hour", "used": 0.42},
        {"refusal": None, "limited_until": past, "expires_at": future},
    )
    assert accounts._window(window | {"resets_at": future}) == f"five hour 42%, resets {wording.clock(future)}"
    assert accounts._window(window | {"resets_at": past}) == "five hour has reset"
    assert accounts._state(account).text == "ready"
    assert accounts._state(account | {"limited_until": future}).text.startswith("at its limit until")
    assert accounts._state(account | {"expires_at": past}).text == "expired"


def credential(tmp_path, text, *wanted):
    (tmp_path / "secret").write_bytes(text.encode())
    return read_credential(tmp_path / "secret", wanted or tuple(AccountKind))


def test_an_auth_file_saved_on_windows_becomes_one_line(tmp_path):
    secret, kinds = credential(tmp_path, "\ufeff" + json.dumps(AUTH, indent="\t").replace("\n", "\r\n") + "\r\n")
    assert (json.loads(secret), secret.isprintable(), kinds) == (AUTH, True, ("chatgpt_subscription",))


@pytest.mark.parametrize(
    ("text", "wanted", "cause"),
    [
        (json.dumps(AUTH)[:-5], (), "not valid JSON"),
        ('{"OPENAI_API_KEY": "sk-made.up"}', (), "holds an API key"),
        ('{"tokens": null}', (), "lacks the tokens"),
        (json.dumps(AUTH), (AccountKind.OPENAI_API_KEY,), "not openai_api_key"),
        ("sk-proj-made.up", (AccountKind.CHATGPT_SUBSCRIPTION,), "codex login"),
        ("sk-ant-oat01-made.up", (AccountKind.ANTHROPIC_API_KEY,), "Give your Anthropic API key"),
    ],
)
def test_a_wrong_credential_is_refused_and_not_repeated(tmp_path, text, wanted, cause):
    with pytest.raises(Invalid, match=cause) as refused:
        credential(tmp_path, text, *wanted)
    assert "made.up" not in str(refused.value)
