"""The route that Prometheus scrapes."""

from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from app.api.access import Caller
from app.api.context import Queued, Queues, Served
from app.api.graphs import list_graphs
from app.keys import Grant
from app.service import Service

router = APIRouter(tags=["health"])

_EXAMPLE = '# TYPE graphask_triples gauge\ngraphask_triples{graph="company"} 1204.0\n'


@router.get(
    "/metrics",
    response_class=PlainTextResponse,
    responses={200: {"content": {"text/plain": {"example": _EXAMPLE}}}},
)
def metrics(caller: Caller, service: Served, queues: Queued) -> PlainTextResponse:
    """Prometheus metrics. Only the graphs that the caller may use are named."""
    text = generate_latest(REGISTRY) + generate_latest(_State(caller, service, queues))
    return PlainTextResponse(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass(frozen=True)
class _State(Collector):
    """Read at each scrape, since other processes change the graphs too."""

    caller: Grant
    service: Service
    queues: Queues

    def collect(self) -> Iterator[Metric]:
        ready = self.service.models is not None
        yield GaugeMetricFamily("graphask_ready", "1 once questions can be answered.", int(ready))

        triples = GaugeMetricFamily("graphask_triples", "Triples in each graph.", labels=["graph"])
        for graph in list_graphs(self.caller, self.service):
            triples.add_metric([graph.name], graph.triples)
        yield triples

        working = GaugeMetricFamily("graphask_queue_working", "Requests having their turn.", labels=["queue"])
        waiting = GaugeMetricFamily("graphask_queue_waiting", "Requests waiting for one.", labels=["queue"])
        refused = CounterMetricFamily("graphask_queue_refused", "Requests turned away.", labels=["queue"])
        for name, queue in vars(self.queues).items():
            working.add_metric([name], queue.working)
            waiting.add_metric([name], queue.admitted - queue.working)
            refused.add_metric([name], queue.refused)
        yield from (working, waiting, refused)
