"""What the command's exit code means."""

from enum import IntEnum

from domain import errors


class Exit(IntEnum):
    FAILED = 1
    INVALID = 2
    NOT_FOUND = 3
    CONFLICT = 4
    DENIED = 5
    UNAVAILABLE = 6
    WAITING = 7
    INTERRUPTED = 130
    PIPE_CLOSED = 141


class Failed(errors.StokerError):
    """The request was right, and the work did not succeed."""


_CODES: dict[type[errors.StokerError], Exit] = {
    errors.Invalid: Exit.INVALID,
    errors.TooLarge: Exit.INVALID,
    errors.NotFound: Exit.NOT_FOUND,
    errors.Conflict: Exit.CONFLICT,
    errors.Outdated: Exit.CONFLICT,
    errors.Unauthenticated: Exit.DENIED,
    errors.Forbidden: Exit.DENIED,
    errors.Throttled: Exit.DENIED,
    errors.Unavailable: Exit.UNAVAILABLE,
}


def code_for(error: errors.StokerError) -> Exit:
    return next((code for kind, code in _CODES.items() if isinstance(error, kind)), Exit.FAILED)
