"""One log format for Stoker's own lines and its libraries'."""

import logging
import sys
from contextlib import suppress

import structlog
from structlog.typing import EventDict, Processor

from store.settings import Settings
from worker.outages import outage_in


def configure_logging(settings: Settings) -> None:
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _outage_in_one_line,
        # Plain tracebacks only: a rich one would print local variables, and with them secrets.
        structlog.processors.format_exc_info,
    ]
    renderer: Processor = structlog.processors.JSONRenderer()
    if settings.log_format == "text":
        renderer = structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
        )
    structlog.configure(
        processors=[*shared, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(settings.log_level),
        logger_factory=lambda *_: structlog.WriteLogger(_Stderr()),  # type: ignore[arg-type]
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.raiseExceptions = False


def _outage_in_one_line(_logger: object, _method: str, entry: EventDict) -> EventDict:
    """Whoever logs it, a library too: a stream that it breaks off, for one, is reported by the HTTP server."""
    given = entry.get("exc_info")
    error = sys.exception() if given is True else given[1] if isinstance(given, tuple) else given or None
    if cause := outage_in(error):
        del entry["exc_info"]
        entry.update(event=str(entry["event"]).partition("\n")[0], level="warning", cause=cause)
    return entry


class _Stderr:
    """A full disk or a closed terminal loses log lines, and must not lose work."""

    def write(self, text: str) -> None:
        with suppress(OSError):
            sys.stderr.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            sys.stderr.flush()
