"""Bounds on a request's size and on how many requests may wait."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import RETRY_SOON
from app.settings import PREFIX, Settings


class BodyLimit:
    """Refuses a body by its declared length, or else as soon as too much of it has come."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        setting = "max_upload_bytes" if scope["path"].endswith("/triples") else "max_json_bytes"
        limit: int = getattr(self._settings, setting)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0

        def check(size: int) -> None:
            if size > limit:
                raise HTTPException(413, f"The body is over {limit:,} bytes ({PREFIX}{setting.upper()}).")

        async def counted() -> Message:
            nonlocal received
            check(declared)
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        return await self._app(scope, counted, send)


class Queue:
    """Lets a few requests work while a bounded number wait, holding no thread. The rest get a 429."""

    def __init__(self, what: str, working: int, waiting: int) -> None:
        self._what = what
        self._places = working + waiting
        self._workers = anyio.Semaphore(working)
        self._most_working = working
        self.admitted = self.refused = 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if self.admitted >= self._places:
            self.refused += 1
            raise HTTPException(429, f"Too many {self._what} are waiting ({PREFIX}MAX_QUEUE).", RETRY_SOON)
        self.admitted += 1
        try:
            async with self._workers:
                yield
        finally:
            self.admitted -= 1

    @property
    def working(self) -> int:
        return self._most_working - self._workers.value
