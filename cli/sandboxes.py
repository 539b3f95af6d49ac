"""How a sandbox and its size read on a terminal, and waiting for one to settle."""

import math
import time

from cli import wording
from cli.client import Client, Json
from cli.terminal import say

_PASSING = ("starting", "stopping", "removing")
_POLL_SECONDS, _QUIET_SECONDS = 0.1, 10


def size(count: int) -> str:
    amount = float(count)
    for unit in ("B", "kB", "MB", "GB"):
        if amount < 1000 or unit == "GB":
            break
        amount /= 1000
    return f"{amount:.{1 if amount < 100 and unit != 'B' else 0}f} {unit}"


def described(life: Json) -> str:
    if life["stops_at"]:
        return f"running until {wording.clock(life['stops_at'])}"
    if life["removes_at"]:
        return f"stopped, and kept until {wording.clock(life['removes_at'])}"
    return "none; it is built from the checkpoint when needed" if life["state"] == "removed" else str(life["state"])


def summary(life: Json) -> str | None:
    return None if life["state"] == "none" else ". ".join(filter(None, (described(life), life["note"])))


def settled(client: Client, task: Json) -> Json:
    """The task, once its sandbox has done what was asked."""
    tell_at = time.monotonic() + _QUIET_SECONDS
    while (state := task["sandbox_life"]["state"]) in _PASSING:
        if time.monotonic() > tell_at:
            tell_at = math.inf
            say(f"The sandbox of {task['key']} is still {state}. That goes on after Ctrl-C, and waits for Docker.")
        time.sleep(_POLL_SECONDS)
        task = client.get(f"/tasks/{task['key']}")
    return task
