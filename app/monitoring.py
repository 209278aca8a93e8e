"""What the server counts and logs of its work. docs/deployment.md explains each metric."""

import logging
from typing import get_args

from prometheus_client import Counter, Histogram, disable_created_metrics

from app.reply import Reply
from app.settings import Settings

log = logging.getLogger(__name__)

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

disable_created_metrics()  # type: ignore[no-untyped-call]
QUESTIONS = Counter("graphask_questions", "Questions replied to, by the reply's status.", ["status"])
STAGE_SECONDS = Histogram(
    "graphask_stage_seconds", "Time in each stage of a question.", ["stage"], buckets=_SECONDS
)
REQUEST_SECONDS = Histogram(
    "graphask_request_seconds",
    "Time to serve an HTTP request.",
    ["method", "route", "status"],
    buckets=_SECONDS,
)
for status in get_args(Reply.model_fields["status"].annotation):
    QUESTIONS.labels(status)  # a rate needs the zero before the first


def record_reply(reply: Reply, question: str, graph: str | None, settings: Settings) -> Reply:
    QUESTIONS.labels(reply.status).inc()
    for stage, ms in reply.timings_ms.items():
        STAGE_SECONDS.labels(stage).observe(ms / 1000)
    fields = {"graph": graph, **reply.model_dump(include={"status", "total", "confidence", "timings_ms"})}
    if settings.log_questions:
        fields |= {"question": question, "reading": reply.reading}
    log.info("question", extra=fields)
    return reply
