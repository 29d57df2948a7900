"""Health, and Prometheus metrics that add up over all workers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from tempfile import TemporaryDirectory

import prometheus_client as prometheus
from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from saywhy.model import Model
from saywhy.server.endpoint import OPEN
from saywhy.server.outputs import Health
from saywhy.server.upkeep import age_seconds

SHARED = "PROMETHEUS_MULTIPROC_DIR"
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 5, 30)


@contextmanager
def shared_by_workers() -> Iterator[None]:
    """Give the workers started in this block one folder for their metrics, so that any can add them up."""
    with TemporaryDirectory(prefix="saywhy-metrics-") as folder:
        os.environ[SHARED] = folder
        try:
            yield
        finally:
            del os.environ[SHARED]


class Metrics:
    def __init__(self, model: Model) -> None:
        self.registry = prometheus.CollectorRegistry()
        self.registry.register(Sizes(model))
        if shared := SHARED in os.environ:
            MultiProcessCollector(self.registry)
        own = None if shared else self.registry
        requests = prometheus.Counter(
            "saywhy_requests", "Requests answered.", ["method", "route", "status"], registry=own
        )
        seconds = prometheus.Histogram(
            "saywhy_request_seconds", "Time to answer.", ["method", "route"], registry=own, buckets=SECONDS
        )
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)

    def record(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests(method, route, status).inc()
        self._seconds(method, route).observe(seconds)


@dataclass(eq=False)
class Sizes(Collector):
    model: Model

    def collect(self) -> Iterator[GaugeMetricFamily]:
        summary = self.model.summary()
        yield GaugeMetricFamily("saywhy_items", "Items in the catalogue.", summary.items)
        yield GaugeMetricFamily("saywhy_reviews", "Reviews held.", summary.reviews)
        yield GaugeMetricFamily("saywhy_recent_reviews", "Reviews received since the fit.", summary.recent)
        yield GaugeMetricFamily("saywhy_pending_changes", "Changes that await a refit.", summary.pending)
        yield GaugeMetricFamily(
            "saywhy_model_age_seconds", "Time since the fit.", age_seconds(summary.fitted_at)
        )
        for name, value in (summary.quality or {}).items():
            yield GaugeMetricFamily(f"saywhy_{name}", "Measured on reviews that the fit held out.", value)


def add_monitoring(app: FastAPI, model: Model, counts: Metrics) -> None:
    @app.get("/health", tags=["Monitoring"], openapi_extra=OPEN)
    def health() -> Health:
        """Answers 200 while the model can be read, and 503 when it cannot."""
        summary = model.summary()
        return Health(
            "ok",
            summary.items,
            summary.reviews,
            age_seconds(summary.fitted_at),
            summary.pending,
            summary.quality,
        )

    @app.get("/metrics", tags=["Monitoring"], openapi_extra=OPEN, response_class=PlainTextResponse)
    def metrics() -> Response:
        """Requests, their times and the model's size, in Prometheus's text format."""
        text = prometheus.generate_latest(counts.registry)
        return Response(text, media_type=prometheus.CONTENT_TYPE_PLAIN_0_0_4)
