"""Gives each request an id, a line in the log and a place in the metrics."""

import logging
import re
import time
from http import HTTPMethod
from uuid import uuid4

from fastapi import FastAPI
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars

from app.monitoring import REQUEST_SECONDS

log = logging.getLogger(__name__)

_HEADER = "X-Request-ID"
_ACCEPTABLE_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_POLLED_ROUTES = frozenset({"/health", "/ready", "/metrics"})


class TracedApi(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        """`add_middleware` would put it inside the handler of crashes, whose replies most need an id."""
        return _Tracing(super().build_middleware_stack())


class _Tracing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get(_HEADER, "")
        request_id = given if _ACCEPTABLE_ID.fullmatch(given) else uuid4().hex
        # Never unbound: it ends with the request's task, after the server has logged any exception.
        bind_contextvars(request_id=request_id)
        status, started = 500, time.perf_counter()

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)[_HEADER] = request_id
            await send(message)

        try:
            return await self._app(scope, receive, send_with_id)
        finally:
            _record(scope, status, time.perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # Labels come from closed sets, or a caller could make a new series with every request.
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    REQUEST_SECONDS.labels(method, route, status).observe(seconds)
    fields = {
        "method": method,
        "path": scope["path"],  # without the query string, which may hold what a user typed
        "status": status,
        "ms": round(seconds * 1000, 1),
        "client": scope["client"][0] if scope.get("client") else None,
    }
    log.log(logging.DEBUG if route in _POLLED_ROUTES else logging.INFO, "request", extra=fields)
