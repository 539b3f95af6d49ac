"""Measures the real `stoker up`, on default settings, beside the floors of the same run.

A latency is the median of 20 samples, after one to warm up. The exit status is 1 if a row failed, but not for a
missed target.
"""

import argparse
import os
import random
import resource
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from unittest.mock import patch

from bench import report
from bench.figures import CannotRun
from bench.rig import Rig
from bench.rows import ROWS
from tests.support.environment import cleared_environment, fetching_environment, prefetch_temporal

_OPEN_FILES = 4096
_LOG_TAIL = 3000


def main() -> int:
    options = _options()
    if options.list:
        print(*(f"{name}: {_method(name)}" for name in options.rows), sep="\n\n")
        return 0
    # So that everything started is ended, as it is on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, _OPEN_FILES), hard))
    table = sys.stderr if options.json else sys.stdout
    results = []
    with (
        tempfile.TemporaryDirectory(prefix="stoker-bench-", dir=options.folder.resolve()) as folder,
        patch.dict(os.environ, cleared_environment(Path(folder)) | fetching_environment(), clear=True),
    ):
        prefetch_temporal()
        print(report.HEADING, file=table, flush=True)
        for name in options.rows:
            results.append(_run(name, Path(folder), options.scale, options.seed))
            print(*report.table_lines(results[-1]), sep="\n", file=table, flush=True)
    print(f"The seed was {options.seed}.", file=table)
    if options.scale != 1:
        print(f"Sizes and samples were scaled by {options.scale}. The targets are for a scale of 1.", file=table)
    if options.json:
        print(report.as_json(results, options.scale, options.seed))
    return int(any(result.failed for result in results))


def _run(name: str, root: Path, scale: float, seed: int) -> report.Result:
    result = report.Result(name, _method(name))
    with Rig(root, scale, seed) as rig:
        try:
            result.figures.extend(ROWS[name](rig))
        except CannotRun as reason:
            result.skipped = str(reason)
        except Exception as error:
            result.failed = f"{type(error).__name__}: {error}"
            traceback.print_exc()
            for service in rig.services[-1:]:
                print(f"The end of the service's log:\n{service.log()[-_LOG_TAIL:]}", file=sys.stderr)
    return result


def _method(name: str) -> str:
    return " ".join((ROWS[name].__doc__ or "").split())


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", default=[*ROWS], help=f"by default all: {', '.join(ROWS)}")
    parser.add_argument("--list", action="store_true", help="print each row's method, and run nothing")
    parser.add_argument("--json", action="store_true", help="print JSON, and the table on standard error")
    parser.add_argument("--scale", type=float, default=1, help="multiply sizes and samples: 0.1 is a quick trial")
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="of the made-up inputs (default: a new one)"
    )
    parser.add_argument(
        "--folder", type=Path, default=Path("/var/tmp"), help="where the homes go: on a real disk (default: /var/tmp)"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {', '.join(unknown)}. Choose from {', '.join(ROWS)}.")
    if not 0.01 <= options.scale <= 1:
        parser.error("--scale must be from 0.01 to 1.")
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder. Name one with --folder.")
    return options


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
