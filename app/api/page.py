"""The web page: static files that hold nothing of any graph, and so need no key."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

_FOLDER = Path(__file__).parents[1] / "web"
_MOUNT = "/web"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # after an upgrade, old scripts must not meet new ones
}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def is_page(path: str) -> bool:
    return path == "/" or path.startswith(f"{_MOUNT}/")


def serve_page(api: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may call it plain text
    files = _Files(directory=_FOLDER)
    api.mount(_MOUNT, files)

    @api.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)
