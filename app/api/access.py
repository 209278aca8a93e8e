"""Who may come in, decided before any body is read, and what they may then do."""

from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request, Response
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.page import is_page
from app.api.problems import problem
from app.keys import FULL_ACCESS, Grant, Keys
from app.settings import Settings, is_loopback

_PUBLIC_PATHS = frozenset({"/health", "/ready", "/docs", "/openapi.json"})


class Gatekeeper:
    """Asks for a key where one is needed. Elsewhere it keeps out other sites' pages in the user's browser."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._keys = Keys(settings) if settings.needs_key else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if self._keys is None:
            scope["grant"] = FULL_ACCESS
            return _foreign_page_refusal(headers)
        if scope["path"] in _PUBLIC_PATHS or is_page(scope["path"]):
            return None
        scheme, key = get_authorization_scheme_param(headers.get("authorization"))
        scope["grant"] = self._keys.grant_for(key) if scheme.lower() == "bearer" else None
        if scope["grant"] is None:
            detail = "This server needs a valid API key, sent as `Authorization: Bearer KEY`."
            return problem(401, detail, {"WWW-Authenticate": "Bearer"})
        return None


def _foreign_page_refusal(headers: Headers) -> Response | None:
    host = headers.get("host", "")
    # A page that has pointed its own name at 127.0.0.1 still sends that name.
    if not is_loopback(_hostname(host)):
        return problem(403, f"Without an API key only localhost is served, and the Host header is {host!r}.")
    if (origin := headers.get("origin")) not in (None, f"http://{host}"):
        return problem(403, f"Pages of other sites may not use this server, and the Origin is {origin!r}.")
    return None


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


async def _grant(
    request: Request,
    _documented: Annotated[object, Depends(HTTPBearer(auto_error=False, scheme_name="API key"))],
) -> Grant:
    grant: Grant = request.scope["grant"]
    return grant


Caller = Annotated[Grant, Depends(_grant)]


async def readable(graph: str, caller: Caller) -> str:
    if not caller.covers(graph):
        raise HTTPException(403, f"This key does not cover the graph {graph!r}.")
    return graph


ReadableName = Annotated[str, Depends(readable)]


async def _writable(graph: ReadableName, caller: Caller) -> str:
    if not caller.write:
        raise HTTPException(403, "This key is read-only.")
    return graph


WritableName = Annotated[str, Depends(_writable)]
