"""The board in headless Chromium, which shares the cores with the service and draws without a GPU."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from bench.board import service_with_tasks
from bench.figures import CannotRun, Figure
from bench.rig import Rig, Team
from scripts import board
from tests.support.browser import CHROMIUM, launch
from tests.support.service import Service
from tests.support.users import code_in

_WATCH = """
window.longest = 0;
new PerformanceObserver((tasks) => (longest = Math.max(longest, ...tasks.getEntries().map((task) => task.duration))))
    .observe({ type: "longtask" });
window.shown = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!%s.every((selector) => document.querySelector(selector))) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, { childList: true, subtree: true }));
"""
_SCROLL = """async ([selector, pixels, frames]) => {
    let list = document.querySelector(selector);
    while (!/auto|scroll/.test(getComputedStyle(list).overflowY) || list.scrollHeight < 2 * list.clientHeight)
        list = list.parentElement;
    window.longest = 0;
    const times = [await new Promise(requestAnimationFrame)];
    while (times.length <= frames) {
        list.scrollTop += pixels;
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, index) => (time - times[index]) / 1000);
}"""
_FRAMES, _PIXELS_A_FRAME = 600, 100


class Visitor:
    def __init__(self, rig: Rig, service: Service) -> None:
        if not CHROMIUM:
            raise CannotRun("`chromium` is not on the PATH.")
        board.build()
        self._rig, self._service = rig, service
        self._browser = launch(rig.enter_context(sync_playwright()))

    @contextmanager
    def visit(self, path: str, *selectors: str) -> Iterator[tuple[Page, float]]:
        """With an empty cache. Gives the seconds from the navigation to the frame that shows all of `selectors`."""
        with self._browser.new_context(base_url=self._service.url, viewport={"width": 1440, "height": 900}) as context:
            context.request.post("/api/v1/sessions", data={"code": code_in(self._service.post("/sign-in-links"))})
            context.add_init_script(_WATCH % json.dumps(selectors))
            page = context.new_page()
            page.goto(path, wait_until="commit")
            yield page, page.evaluate("window.shown") / 1000

    def opening(self, name: str, path: str, *selectors: str, at_most: float | None = None) -> Figure:
        def measure() -> float:
            with self.visit(path, *selectors) as (_, seconds):
                return seconds

        return Figure.latency(name, self._rig.sample(measure), at_most=at_most)

    def scrolling(self, name: str, path: str, selector: str, direction: int) -> Iterator[Figure]:
        with self.visit(path, selector) as (page, _):
            # The other screens' scripts are fetched a few seconds after a load.
            page.wait_for_timeout(4000)
            frames = page.evaluate(_SCROLL, [selector, direction * _PIXELS_A_FRAME, self._rig.scaled(_FRAMES)])
            yield Figure.latency(f"A frame while scrolling {name}", frames)
            yield Figure(
                f"Longest freeze over 50 ms while scrolling {name}", page.evaluate("longest"), "ms", at_most=200
            )


def board_page(rig: Rig) -> Iterator[Figure]:
    """From a navigation with an empty cache to the frame that shows the cards, with 100,000 tasks stored."""
    count = rig.scaled(100_000)
    visitor = Visitor(rig, service_with_tasks(rig, count))
    yield visitor.opening(f"The board, with {count:,} tasks", "/board", "[data-card]", at_most=1000)


def task_page(rig: Rig) -> Iterator[Figure]:
    """From a navigation with an empty cache to the frame that shows the last of 100,000 lines, or the first lines of a
    diff of 5,000 files. Then each is scrolled by 100 pixels a frame, for 600 frames."""
    lines, files, service = rig.scaled(100_000), rig.scaled(5000), rig.service().start()
    command = (
        f"seq -f 'Line %g of the output' {lines}; for n in $(seq {files}); do seq $n $((n + 20)) > file$n.txt; done"
    )
    path = f"/tasks/{Team(rig, service, command, rig.repository(1)).finish_task()}"
    visitor, line, code = Visitor(rig, service), "[data-type=output]", ".diff-code"
    yield visitor.opening(f"A task with {lines:,} events", path, line, at_most=1000)
    yield from visitor.scrolling("its events", path, line, -1)
    yield visitor.opening(f"A diff of {files:,} files", f"{path}#pane=changes", code)
    yield from visitor.scrolling("the diff", f"{path}#pane=changes", code, 1)
