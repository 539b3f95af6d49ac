"""An outage is no fault of Stoker's, so the log gives its cause in one line, and no traceback."""

import asyncio
from typing import Any

import structlog
from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from domain.errors import Unavailable, is_shortage

# The SDK's core reports a call's timeout as cancelled, and a broken connection as unknown.
_TEMPORAL_IS_AWAY = (
    RPCStatusCode.UNAVAILABLE,
    RPCStatusCode.DEADLINE_EXCEEDED,
    RPCStatusCode.CANCELLED,
    RPCStatusCode.UNKNOWN,
    RPCStatusCode.RESOURCE_EXHAUSTED,
)
# The SDK logs no failure of this category.
_BENIGN = ApplicationErrorCategory.BENIGN

log = structlog.get_logger()


def outage_in(error: BaseException | None) -> str | None:
    """Its cause, if the error is nothing but an outage."""
    match error:
        case None:
            return None
        case BaseExceptionGroup():
            causes = [*map(outage_in, error.exceptions)]
            return causes[0] if all(causes) else None
        case Unavailable():
            return str(error)
        case RPCError() if error.status in _TEMPORAL_IS_AWAY:
            return f"Temporal did not take a call: {error.message}"
        case OSError() if is_shortage(error):
            return str(error)
    # Starlette wraps an error that comes once its answer has begun.
    return outage_in(error.__cause__) if isinstance(error, RuntimeError) else None


class QuietRetries(Interceptor):
    """Fails an attempt that met an outage, or was cut short, without the SDK's traceback."""

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Attempt(next)


class _Attempt(ActivityInboundInterceptor):
    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        try:
            return await super().execute_activity(input)
        except asyncio.CancelledError:
            if (details := activity.cancellation_details()) and details.cancel_requested:
                raise
            raise ApplicationError("The next attempt takes over.", category=_BENIGN) from None
        except Exception as error:
            if (cause := outage_in(error)) is None:
                raise
            info = activity.info()
            log.warning("an activity waits", activity=info.activity_type, workflow=info.workflow_id, cause=cause)
            raise ApplicationError(cause, type=type(error).__name__, category=_BENIGN) from None
