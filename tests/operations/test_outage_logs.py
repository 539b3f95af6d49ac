"""What the log says of errors that nothing of Stoker's catches."""

import subprocess
import sys

from tests.chaos.tracebacks import tracebacks_in
from tests.support.environment import cleared_environment

PROGRAM = """
import asyncio, errno, logging, structlog
from activities import jobs
from cli.service.logs import configure_logging
from domain.errors import BucketUnavailable, Elsewhere, Unavailable
from store.settings import Settings

async def fail(error):
    raise error

async def main():
    jobs._RESULT_SECONDS = 0
    work = jobs.Jobs()
    for error in (Unavailable("no database"), Elsewhere(), ValueError("a fault in a job")):
        work.begin(error, lambda: fail(error))
    while work._running:
        await asyncio.sleep(0)

configure_logging(Settings())
asyncio.run(main())
wrapped = RuntimeError("the answer has begun")
wrapped.__cause__ = BucketUnavailable("no bucket")
for error in (wrapped, ExceptionGroup("", [Unavailable("no stream")])):
    logging.getLogger("uvicorn.error").error("Exception in ASGI application\\n", exc_info=error)
try:
    raise OSError(errno.ENOSPC, "no space")
except OSError:
    structlog.get_logger().exception("checkpoint failed")
try:
    raise ExceptionGroup("mixed", [Unavailable("no database"), KeyError()])
except ExceptionGroup:
    structlog.get_logger().exception("it broke")
"""


def test_an_outage_takes_one_line_and_a_fault_keeps_its_traceback(tmp_path):
    with (log := tmp_path / "log").open("w") as file:
        subprocess.run([sys.executable, "-c", PROGRAM], env=cleared_environment(tmp_path), stderr=file, check=True)

    causes = [line.partition("cause=")[2].strip("'") for line in log.read_text().splitlines() if "[warning" in line]
    assert causes == ["no database", "", "no bucket", "no stream", "[Errno 28] no space"]
    faults = ["log: ValueError: a fault in a job", "log: ExceptionGroup: mixed (2 sub-exceptions)"]
    assert [*tracebacks_in([log])] == faults
