import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.repositories import git
from tests.workspace.rig import Task, contents, write

# Dies just before its Nth change to a file or start of a process.
DOOMED = """
import itertools, os, signal, sys
from pathlib import Path
from tests.workspace.test_workspace_crashes import work
steps = itertools.count(1)
def die(event, _):
    if event in ("subprocess.Popen", "os.rename", "os.link") and next(steps) == int(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
work(Path(sys.argv[1]), sys.argv[2])
"""


def work(root, source):
    task = Task(root, source).create()
    write(task.clone, {"a.txt": "changed\n"})
    task.checkpoint()
    task.restore(task.folder)
    task.land()
    return task


@pytest.mark.parametrize("step", range(2, 70, 7))
def test_work_killed_at_any_step_can_be_repeated(tmp_path, source, home, step):
    write(home, {".gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
    doomed = subprocess.run([sys.executable, "-c", DOOMED, tmp_path, source, str(step)], cwd=Path(__file__).parents[2])
    assert doomed.returncode == -signal.SIGKILL
    task = work(tmp_path, source)
    assert git(source, "log", "--format=%s") == "Do the work\nStart"
    assert contents(source) == contents(task.clone)
    assert list(task.folder.glob(".scratch-*")) == []
