"""What no page of the board may do."""

import shutil
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe

# Looked for before the environment is cleared.
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# The same engine with no windows or toolbars around it, which each new profile would otherwise build.
LIGHTEST_CHROMIUM = shutil.which("chromium-headless-shell") or CHROMIUM
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}

_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) => reportViolation(
    `${event.effectiveDirective} refused ${event.blockedURI} at ${event.sourceFile}:${event.lineNumber}`))"""
# Contrast is measured wrongly in the middle of a fade.
_SETTLED = """Promise.allSettled(document.getAnimations()
    .filter((each) => each.playState === "running" && each.effect.getComputedTiming().endTime < 2000)
    .map((each) => each.finished))"""
# A toast closes by a timer of 8 s. Playwright's clock can stop only all timers, and the page needs the others.
_HOLD_TOASTS = """const later = setTimeout;
    window.setTimeout = (run, delay, ...more) => later(run, delay === 8000 ? 3_600_000 : delay, ...more)"""


def launch(playwright, program=CHROMIUM):
    no_other_host = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost"
    return playwright.chromium.launch(executable_path=program, args=[no_other_host, "--no-proxy-server"])


class Watch:
    """Collects a browser profile's uncaught errors, breaches of the security policy, and requests to other hosts."""

    def __init__(self, context, *origins):
        self.faults = []
        self._hosts = {urlsplit(origin).netloc for origin in origins}
        context.expose_function("reportViolation", lambda what: self.faults.append(f"Content security policy: {what}"))
        context.add_init_script(_REPORT_VIOLATIONS)
        context.on("weberror", lambda found: self.faults.append(f"Uncaught: {found.error.stack or found.error}"))
        context.on("request", self._see)

    def _see(self, request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.netloc not in self._hosts:
            self.faults.append(f"A request to another host: {request.url}")


def hold_toasts(page):
    """From the next load, a toast stays until it is used, so that a slow machine reaches its button too."""
    page.add_init_script(_HOLD_TOASTS)


def assert_accessible(page):
    """axe finds nothing serious or critical in the page as it now stands."""
    __tracebackhide__ = True
    page.evaluate(_SETTLED)
    findings = [
        f"{violation['id']}: {node['html'][:200]}\n{node['failureSummary']}"
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not findings, "\n".join(findings[:20])
