"""How the board's files reach the browser, and what else never runs there."""

import re

import pytest
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.testclient import TestClient

from api.board import Board
from tests.support.browser import Watch, assert_accessible

SCRIPT = b"<script>document.title = 'ran'</script>"


def fetch(service, path, method="GET"):
    return service.http.request(method, service.url + path, headers={"Authorization": ""})


def test_every_address_of_the_board_gives_the_page_with_a_fresh_nonce(built_board, shared_service):
    pages = [fetch(shared_service, path) for path in ("/", "/tasks/TA-1", "/index.html", "/%2e%2e/app.py", "/%00")]
    nonces = [re.search("'nonce-(.+?)'", page.headers["content-security-policy"])[1] for page in pages]

    assert len(set(nonces)) == len(pages)
    for page, nonce in zip(pages, nonces, strict=True):
        assert set(re.findall('nonce="(.*?)"', page.text)) == {nonce}
        assert (page.headers["cache-control"], page.headers["x-content-type-options"]) == ("no-store", "nosniff")
        assert "script-src 'self';" in page.headers["content-security-policy"]
        assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_assets_are_compressed_and_kept_and_what_is_missing_is_no_page(built_board, shared_service):
    script = fetch(shared_service, re.search(r'src="(/assets/.+?\.js)"', fetch(shared_service, "/").text)[1])
    missing = ["/assets/gone.js", "/assets/%2e%2e/%2e%2e/app.py", "/api/v2/tasks", "/.well-known/anything"]

    assert script.headers["content-encoding"] == "gzip"
    assert "immutable" in script.headers["cache-control"]
    assert "javascript" in script.headers["content-type"]
    assert [fetch(shared_service, path).json()["status"] for path in missing] == [404] * len(missing)
    assert fetch(shared_service, "/tasks", "POST").status_code == 404


def test_a_board_that_was_not_built_says_how_to_build_it(tmp_path):
    app = Starlette()
    app.router.default = Board(tmp_path / "none")

    answer = TestClient(app).get("/")

    assert (answer.status_code, "make board" in answer.text) == (503, True)


def test_an_attachment_is_downloaded_and_never_run(shared_service, page):
    attachment = shared_service.call("POST", "/attachments?name=page.html", content=SCRIPT)
    page.goto("/")

    with page.expect_download() as download:
        page.evaluate("(path) => { location.href = path }", f"/api/v1/attachments/{attachment['id']}")

    assert download.value.path().read_bytes() == SCRIPT
    expect(page).to_have_title(re.compile("Stoker"))


def test_the_policy_stops_an_inline_script_and_the_rig_notices(shared_service, browser):
    with browser.new_context() as context:
        watch, page = Watch(context, shared_service.url), context.new_page()
        page.goto(f"{shared_service.url}/sign-in")
        page.evaluate("document.body.insertAdjacentHTML('beforeend', `<img src=data: onerror='window.ran = 1'>`)")

        with pytest.raises(AssertionError, match="image-alt"):
            assert_accessible(page)
        assert page.evaluate("window.ran") is None
        assert ["script-src-attr refused inline" in fault for fault in watch.faults] == [True]
