"""Real Chromium, on the board of a real service."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import LIGHTEST_CHROMIUM, Watch, launch
from tests.support.users import code_in
from tests.support.waiting import PATIENCE

PATIENCE_MS = PATIENCE * 1000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser(built_board, temporal, claude, codex):
    """While Playwright runs, `asyncio.run` cannot. So it ends with this folder, and the downloads come first."""
    if not LIGHTEST_CHROMIUM:
        pytest.skip("The board's tests need `chromium-headless-shell` or `chromium` on PATH.")
    with sync_playwright() as playwright:
        yield launch(playwright, LIGHTEST_CHROMIUM)


@pytest.fixture
def open_board(browser, request):
    """Makes a blank page in a browser profile of its own, where `page.goto("/")` is the board of `service`.

    It is signed in as the administrator, as `user`, or with `signed_in=False` not at all. `also` names other origins
    that it may reach. The other options are Playwright's, such as `viewport`, `color_scheme` and `has_touch`.
    """
    watches = []

    def make(service=None, *, user=None, signed_in=True, also=(), **options):
        service = service or request.getfixturevalue("shared_service")
        defaults = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce", "locale": "en-GB"}
        context = cleanup.enter_context(browser.new_context(base_url=service.url, **defaults | options))
        context.set_default_timeout(PATIENCE_MS)
        watches.append(Watch(context, service.url, *also))
        if signed_in:
            code = code_in((user or service).post("/sign-in-links"))
            assert context.request.post("/api/v1/sessions", data={"code": code}).ok
        return context.new_page()

    with ExitStack() as cleanup:
        yield make
    assert [fault for watch in watches for fault in watch.faults] == []


@pytest.fixture
def page(shared_service, open_board):
    """A blank page, signed in to `shared_service` as the administrator."""
    return open_board(shared_service)
