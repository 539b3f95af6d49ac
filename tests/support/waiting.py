import time

import psutil

# Seconds. Only a test that fails waits them out, and a machine may be very busy.
PATIENCE = 90


def eventually(check, timeout=PATIENCE, describe=None):
    """Return the first true result of `check()`. On timeout, fail with `describe()`, or with the last result."""
    __tracebackhide__ = True
    began = time.monotonic()
    pause = 0.01
    while not (result := _attempt(check)):
        if (waited := time.monotonic() - began) > timeout:
            detail = describe() if describe else f"{getattr(check, '__qualname__', check)} still gives {result!r}"
            raise AssertionError(f"After {timeout} s: {detail}")
        time.sleep(pause)
        pause = min(pause * 1.3, 0.1 if waited < 5 else 0.3)
    return result


def _attempt(check):
    try:
        return check()
    except psutil.NoSuchProcess:  # it ended between being listed and being looked at
        return None
