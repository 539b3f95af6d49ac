from datetime import UTC, datetime, timedelta
from urllib.parse import urljoin, urlsplit

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cli.service.boot import read_settings
from domain.errors import Invalid, Throttled
from domain.identities import Identity
from domain.users import THROTTLE_WINDOW, Guess, own_page, throttle

NOW = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("limit", "guess"),
    [(5, lambda _: ("a", "here")), (25, lambda number: ("a", str(number))), (50, lambda number: (str(number), "here"))],
    ids=["one user from one address", "one user", "one address"],
)
def test_guesses_stop_at_the_limit_until_the_oldest_leaves_the_window(limit, guess):
    earlier = [Guess(*guess(number), NOW - timedelta(seconds=number + 1)) for number in range(limit)]

    throttle(Guess("a", "here", NOW), earlier[1:])
    throttle(Guess("b", "there", NOW), earlier)
    with pytest.raises(Throttled) as refusal:
        throttle(Guess("a", "here", NOW), earlier)
    assert refusal.value.seconds == THROTTLE_WINDOW.total_seconds() - limit
    throttle(Guess("a", "here", NOW + timedelta(seconds=refusal.value.seconds)), earlier)


@given(st.text("/\\\t\n :@.ah"))
@example("/\t/a")
@example("/\\a")
def test_a_sign_in_ends_on_the_board(path):
    assert urlsplit(urljoin("https://board", own_page(path).replace("\\", "/"))).netloc == "board"
    assert own_page("/tasks/TA-1?run=2") == "/tasks/TA-1?run=2"


@pytest.mark.parametrize(
    ("claims", "trusting", "email"),
    [
        ({"email": "A@example.com", "email_verified": "true"}, False, "a@example.com"),
        ({"email": "a@example.com", "email_verified": "false"}, True, None),
        ({"email": "a@example.com"}, False, None),
        ({"email": "a@example.com"}, True, "a@example.com"),
        ({"email": "\u212aim@example.com", "email_verified": True}, False, None),
        ({"email": "a@example.com@example.org", "email_verified": True}, False, None),
        ({"email_verified": True}, True, None),
    ],
)
def test_only_an_address_that_the_provider_vouches_for_counts(claims, trusting, email):
    assert Identity.of({"iss": "https://id", "sub": 7} | claims, trusting).email == email


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"public_url": "stoker.example.com"}, "STOKER_PUBLIC_URL.*only the scheme"),
        ({"public_url": "https://example.com/stoker"}, "STOKER_PUBLIC_URL.*only the scheme"),
        ({"public_url": "ftp://example.com"}, "STOKER_PUBLIC_URL.*https"),
        ({"oidc_issuer": "http://id.example.com", "oidc_client_id": "a"}, "STOKER_OIDC_ISSUER.*https"),
        ({"oidc_issuer": "https://id.example.com"}, "STOKER_OIDC_CLIENT_ID.*needs both"),
    ],
)
def test_a_wrong_setting_is_named(settings, words):
    with pytest.raises(Invalid, match=words):
        read_settings(**settings)
