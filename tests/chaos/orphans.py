"""What is left of tasks that have ended."""

from contextlib import suppress

import psutil

from tests.chaos.checker import STOP, Violation
from tests.support.processes import alive
from tests.support.waiting import eventually


def orphans(leftovers, seconds):
    """`leftovers` lists pairs of a task and a thing. Whatever it still lists after that long is an orphan."""
    with suppress(AssertionError):
        eventually(lambda: not leftovers(), seconds)
    return [Violation(STOP, task, f"It has ended, and left {thing}.") for task, thing in leftovers()]


def processes(folder, has_ended):
    """Found by the variables that agents inherit, and not as Stoker finds them. The sandboxes are under `folder`."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            variables = process.environ()
            task = variables.get("STOKER_TASK")
            if task and str(folder) in variables.get("PATH", "") and has_ended(task) and alive(process.pid):
                found.append((task, f"process {process.pid}, {process.name()}"))
    return found


def sandboxes(site, has_ended):
    folders = [(path.name.partition(".")[0], str(path)) for home in site.homes for path in home.glob("sandboxes/*")]
    containers = [(task, "a container") for engine in site.engines for task in engine.containers()]
    return [(task, thing) for task, thing in folders + containers if has_ended(task)]
