"""Every error leaves as an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from pydantic_core import from_json, to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from app.queries import InvalidQuestion
from kg import errors

MEDIA_TYPE = "application/problem+json"
RETRY_SOON = {"Retry-After": "2"}

_STATUSES: Mapping[type[Exception], int] = {
    InvalidQuestion: 422,
    errors.BadInput: 400,
    errors.NotFound: 404,
    errors.TooLarge: 413,
    errors.UnsupportedFormat: 415,
    errors.Busy: 503,
    errors.StorageFull: 507,
}
_FAULTS_SHOWN = 5


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    detail: str = Field(description="The cause, in words.", examples=["There is no graph named 'staff'."])


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    statuses: {"description": "An error.", "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    for statuses in ("4XX", "5XX")
}


class _ProblemResponse(Response):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"].startswith("/v1/"):  # OpenAI's clients show `error.message` and nothing else
            document = from_json(bytes(self.body))
            self.body = to_json(document | {"error": {"message": document["detail"]}})
            self.headers["Content-Length"] = str(len(self.body))
        await super().__call__(scope, receive, send)


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail).model_dump_json()
    return _ProblemResponse(body, status, headers, MEDIA_TYPE)


def problem_for(error: Exception) -> Response:
    if not isinstance(error, errors.GraphaskError):
        return problem(500, f"An unexpected {type(error).__name__}; the server's log has the details.")
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 500)
    return problem(status, str(error), RETRY_SOON if status == 503 else None)


def report_errors_as_problems(api: FastAPI) -> None:
    @api.exception_handler(HTTPException)
    async def http(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @api.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return problem(415, "The body must be JSON, sent with `Content-Type: application/json`.")
        faults = error.errors()[:_FAULTS_SHOWN]
        return problem(422, "; ".join(f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in faults))

    @api.exception_handler(ClientDisconnect)
    async def gone(_: Request, error: ClientDisconnect) -> Response:
        return problem(400, "The connection closed before the body was complete.")

    @api.exception_handler(errors.GraphaskError)
    @api.exception_handler(Exception)
    async def any_other(_: Request, error: Exception) -> Response:
        return problem_for(error)
