import asyncio
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activities.delivery import letters, posts
from domain.deliveries import RETRY_SECONDS, DeliveryAttempt, next_wait, respite
from domain.errors import Forbidden, Invalid
from domain.mentions import mentioned
from domain.notifications import without_pings
from store.settings import Settings

NAMES = ["Ann", "Ann Lee", "bob", "Straße", "j.doe"]
NOW = datetime.now(UTC)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("@ann, and @BOB.", ["Ann", "bob"]),
        ("(@Ann Lee) @Ann Leeds @Ann", ["Ann Lee", "Ann"]),
        ("é 🙂 @STRASSE's, **@j.doe**", ["Straße", "j.doe"]),
        ("@Anna @ann-marie @bob.smith @ bob", []),
        ("me@bob https://example.com/@bob @bob@example.com", []),
        ("`@bob` and\n```\n@Ann\n```", []),
    ],
)
def test_mentions(text, names):
    assert mentioned(text, NAMES) == names


@settings(max_examples=50)
@given(st.lists(st.sampled_from(NAMES)), st.text("aZß İé🙂\n.-_(", max_size=20))
def test_a_mention_is_found_whatever_is_around_it(names, filler):
    assert mentioned("".join(f"{filler} @{name}, " for name in names), NAMES) == [*dict.fromkeys(names)]


def test_retries_follow_the_specification():
    failed = DeliveryAttempt(NOW, status=500)
    waits = [next_wait(RETRY_SECONDS, failures, failed, 0) for failures in range(1, 11)]
    assert sum(each.total_seconds() for each in waits[:9]) == 75 * 3600 + 35 * 60 + 5
    assert waits[9] is None
    assert next_wait(RETRY_SECONDS, 1, failed, 1).total_seconds() == 5.5
    assert next_wait(RETRY_SECONDS, 1, DeliveryAttempt(NOW, status=410), 0) is None
    assert respite(RETRY_SECONDS, failed) is None
    assert respite(RETRY_SECONDS, DeliveryAttempt(NOW, status=429)).total_seconds() == 5


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), ("Fri, 31 Dec 2999 23:59:59 GMT", 86400), ("-3", 5), ("nan", 5), ("9" * 400, 5), ("", 5)],
)
def test_retry_after_is_honoured_up_to_a_day(header, seconds):
    attempt = DeliveryAttempt(NOW, status=503, retry_after_seconds=posts._seconds_until(header))
    assert next_wait(RETRY_SECONDS, 1, attempt, 0).total_seconds() == seconds


def test_text_pings_nobody():
    assert without_pings("@everyone <!here> <@U1> @Ann a<b") == "@\u200beveryone <\u200b!here> <\u200b@U1> @Ann a<b"


def service_for_a_member(address, receiver):
    """It reads the address, and sends nothing."""
    given = Settings.model_construct(notify_origins=[f"json://{receiver.host}"])
    return asyncio.run(letters.service_of(address.format(ours=receiver.host), given, trusted=False))


@pytest.mark.parametrize(
    ("address", "service"),
    [
        ("slack://T000/B000/madeup", "Slack"),
        ("https://hooks.slack.com/services/T000/B000/madeup", "Slack"),
        ("https://chat.googleapis.com/v1/spaces/madeup/messages?key=k&token=t", "Google Chat"),
        ("tgram://123456789:madeup/12?silent=yes", "Telegram"),
        ("json://{ours}/anything", "JSON"),
    ],
)
def test_a_member_may_use_hosted_services_and_listed_servers(address, service, receiver):
    assert service_for_a_member(address, receiver) == service


@pytest.mark.parametrize(
    "address",
    [
        "form://{ours}",
        "mailto://{ours}?to=a@example.com&from=a@example.com",
        "json://127.0.0.1",
        "json://{ours}/?port=1",
        "json://{ours}/?redirect=yes",
        "json://{ours}/?+Host=elsewhere",
        "json://{ours}/?method=DELETE",
        "slack://T000/B000/madeup?Template=a-file",
        "https://hooks.slack.com/services/T000/B000/madeup?template=a-file",
        "syslog://",
        "dbus://",
        "macosx://",
        "windows://",
    ],
)
def test_a_member_may_use_no_other_server_file_or_local_plugin(address, receiver):
    with pytest.raises((Forbidden, Invalid)):
        service_for_a_member(address, receiver)
