"""What this process counts for Prometheus. Until `start`, nothing is counted and the library is not imported."""

from itertools import product

from domain.outcomes import Ending
from domain.providers import Provider

_QUICK = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_SLOW = (1, 5, 15, 60, 180, 600, 1800, 3600, 7200, 14400)


class Meters:
    def __init__(self) -> None:
        import prometheus_client
        from prometheus_client import Counter, Histogram

        prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
        own = self.registry = prometheus_client.CollectorRegistry()
        self._requests = Counter(
            "stoker_http_requests", "Requests answered.", ("method", "route", "status"), registry=own
        )
        self._latency = Histogram(
            "stoker_http_request_seconds", "Until the answer begins.", ("method", "route"), buckets=_QUICK, registry=own
        )
        self._endings = Counter("stoker_turns_ended", "Turns ended here.", ("provider", "ending"), registry=own)
        self._durations = Histogram(
            "stoker_turn_seconds", "From a turn's opening to its ending.", ("provider",), buckets=_SLOW, registry=own
        )
        self.writes = Histogram(
            "stoker_database_write_seconds", "A write, with its wait for its turn.", buckets=_QUICK, registry=own
        )
        # A series that appears at 1 shows no increase.
        for provider, ending in product(Provider, Ending):
            self._endings.labels(provider, ending)

    def request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._latency.labels(method, route).observe(seconds)

    def turn(self, provider: Provider, ending: Ending, seconds: float) -> None:
        self._endings.labels(provider, ending).inc()
        self._durations.labels(provider).observe(seconds)


active: Meters | None = None


def start() -> Meters:
    global active
    active = active or Meters()
    return active
