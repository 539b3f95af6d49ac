"""Errors meant for people. Each message names the cause and, where there is one, the fix."""


class StokerError(Exception):
    """The base of every error whose message may be shown as it is."""


class Invalid(StokerError):
    """The input is wrong, whatever state things are in."""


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


class SetupFailed(StokerError):
    """A sandbox or workspace cannot be made until a person mends something."""


class Throttled(StokerError):
    def __init__(self, message: str, seconds: int = 0) -> None:
        super().__init__(message)
        self.seconds = seconds
