"""Errors meant for people. Each message names the cause and, where there is one, the fix."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

_SHORTAGES = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)


class StokerError(Exception):
    """The base of every error whose message may be shown as it is."""


class Invalid(StokerError):
    """The input is wrong, whatever state things are in. To name a field, begin with `field: ` or use `about`."""

    field: str | None = None


@contextmanager
def about(field: str) -> Iterator[None]:
    """Says which field is at fault, where the message reads well without its name."""
    try:
        yield
    except Invalid as refusal:
        refusal.field = field
        raise


class TooLarge(StokerError):
    """The input is past a stated limit."""


class NotFound(StokerError):
    pass


class Conflict(StokerError):
    """The request is well formed, but the present state does not allow it."""


class Outdated(StokerError):
    """An edit was based on a version that has since changed."""


class Unauthenticated(StokerError):
    pass


class Forbidden(StokerError):
    pass


class Unavailable(StokerError):
    """Something Stoker needs is absent for now, and the same request may work later."""


class BucketUnavailable(Unavailable):
    """Nothing is wrong with the task's own files, so whatever needed the bucket waits or is tried again."""


def is_shortage(error: BaseException) -> bool:
    """The machine lacks space, memory, files or processes, and may have them later."""
    return isinstance(error, OSError) and error.errno in _SHORTAGES


class Elsewhere(Exception):
    """The task's sandbox is no longer this worker's."""


class SetupFailed(StokerError):
    """A sandbox or workspace cannot be made until a person mends something."""


class Throttled(StokerError):
    def __init__(self, message: str, seconds: int = 0) -> None:
        super().__init__(message)
        self.seconds = seconds
