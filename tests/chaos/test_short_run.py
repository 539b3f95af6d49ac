import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.docker_engine import why_unavailable
from tests.support.postgres import INITDB


@pytest.mark.timeout(900)
def test_many_machines_keep_every_promise_through_a_short_run():
    if reason := why_unavailable() or (not INITDB and "PostgreSQL's server is not installed."):
        pytest.skip(reason)
    # One of each kind, but for those that need Docker: two engines would double its time.
    command = [sys.executable, "-m", "tests.chaos", "--seed=1", "--faults=18", "--clients=5", "--sandbox=host"]
    command.append("--allow-tracebacks")

    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)

    assert run.returncode == 0, run.stdout + run.stderr
    assert re.search(r"Seed 1: 18 faults .* Violations: 0\.", run.stdout)
    shutil.rmtree(re.search(r"in (\S+)/logs", run.stdout)[1])
