"""Puts Stoker under fire, and checks its five promises. The exit status is 1 if one was broken, or for a traceback."""

import argparse
import math
import os
import shutil
import signal
import socket
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.chaos.many_machines import ManyMachines
from tests.chaos.report import summary
from tests.chaos.rounds import Run
from tests.chaos.sites import OneMachine
from tests.chaos.tracebacks import tracebacks_in
from tests.support.docker_engine import image_tarball, why_unavailable
from tests.support.environment import ADMIN_PATH, cleared_environment, prefetch_temporal
from tests.support.s3 import S3Server

SITES = {"many": ManyMachines, "one": OneMachine}
# When the shell ends, the kernel ends every process, mount and network that the run has made.
_APART = [
    "unshare",
    "--net",
    "--ipc",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
    "sh",
    "-c",
    '"$@"; exit',
    "sh",
]


def main():
    options = _options()
    if not options.inside:
        _go_inside(options)
    # Anywhere else, it would mount over the host's folders and change its network.
    assert [name for _, name in socket.if_nameindex()] == ["lo"] and os.getppid() == 1, "Leave out --inside."
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    began = time.monotonic()
    print(f"Seed {options.seed}. Logs and evidence are in {options.inside}/logs.", flush=True)
    with closing(SITES[options.machines](options.inside, options.sandbox)) as site:
        site.build()
        run = Run(site, options.seed, options.faults, options.minutes, options.clients)
        while run.barrage.has_more():
            before = len(run.barrage.blows)
            for violation in run.play_round():
                print(f"BROKEN, with seed {options.seed}: {': '.join(violation)}")
            print(f"{time.strftime('%X')}: {len(run.barrage.blows)} faults, {len(run.stories)} tasks.", flush=True)
            (site.logs / "summary.md").write_text(told := summary(run, time.monotonic() - began))
            if len(run.barrage.blows) == before:
                break
        print(told)
    is_noisy = not options.allow_tracebacks and tracebacks_in(site.own_logs)
    return int(bool(run.violations or run.barrage.has_more() or is_noisy))


def _go_inside(options):
    if reason := why_unavailable():
        sys.exit(f"Cannot run: {reason}.")
    # There is no way out from in there.
    prefetch_temporal()
    image_tarball()
    S3Server().close()
    # PostgreSQL runs as another user, who may not be able to enter $TMPDIR.
    folder = Path(tempfile.mkdtemp(prefix="stoker-chaos-", dir="/var/tmp"))
    folder.chmod(0o711)
    again = [sys.executable, "-m", "tests.chaos", *sys.argv[1:], f"--inside={folder}"]
    environment = cleared_environment(folder) | {"PATH": ADMIN_PATH}
    os.execve(shutil.which("unshare", path=ADMIN_PATH), [*_APART, *again], environment)


def _options():
    parser = argparse.ArgumentParser(prog="make chaos ARGS=", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=_positive, default=100)
    parser.add_argument("--minutes", type=_positive, default=math.inf, help="deal no more faults after this long")
    parser.add_argument("--clients", type=_positive, default=12, help="each has one task at a time")
    parser.add_argument("--machines", choices=SITES, default="many")
    parser.add_argument("--sandbox", choices=("docker", "host"), default="docker")
    parser.add_argument("--allow-tracebacks", action="store_true", help="list them, but do not fail for them")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    return parser.parse_args()


def _positive(text):
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


sys.exit(main())
