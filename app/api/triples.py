"""The routes that add, remove, replace and export triples."""

from collections.abc import Sequence
from typing import Annotated, Self

from fastapi import APIRouter, Header, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from app.api.access import ReadableName, WritableName
from app.api.context import Queued, Served
from app.api.uploads import DOCUMENTED_BODY, EXAMPLES, read_documents
from app.exports import negotiate
from kg.catalog import Written
from kg.errors import BadInput
from kg.rdf.document import Document
from kg.rdf.write import EXPORT_FORMATS
from kg.store.graphs import check_name

router = APIRouter(prefix="/graphs/{graph}/triples", tags=["triples"])

Source = Annotated[
    str | None, Query(description="Names the upload, which replaces an earlier one of that name.")
]
SkipBadLines = Annotated[bool, Query(description="Load what can be read, and report the rest.")]


class Change(BaseModel):
    added: int = Field(examples=[2])
    removed: int = Field(examples=[0])
    triples: int = Field(description="How many the graph now has.", examples=[1204])
    skipped: int = Field(description="How many bad lines were skipped.", examples=[0])
    skipped_reasons: list[str] = Field(description="What was wrong with the first few.", examples=[[]])

    @classmethod
    def of(cls, written: Written, documents: Sequence[Document] = ()) -> Self:
        return cls(
            **written._asdict(),
            skipped=sum(document.skipped.count for document in documents),
            skipped_reasons=[reason for document in documents for reason in document.skipped.reasons],
        )


@router.post("", openapi_extra=DOCUMENTED_BODY)
async def add_triples(
    name: WritableName,
    request: Request,
    service: Served,
    queues: Queued,
    source: Source = None,
    skip_bad_lines: SkipBadLines = False,
) -> Change:
    """Add triples, creating the graph if need be."""
    check_name(name)
    async with queues.transfers.turn():
        documents = await read_documents(request, service.settings, source, skip_bad_lines)
        return Change.of(await run_in_threadpool(service.catalog.add, name, *documents), documents)


@router.put("", openapi_extra=DOCUMENTED_BODY)
async def replace_triples(
    name: WritableName,
    request: Request,
    service: Served,
    queues: Queued,
    source: Source = None,
    skip_bad_lines: SkipBadLines = False,
) -> Change:
    """Make the graph hold these triples and no others. This ends its training, and keeps its weights."""
    check_name(name)
    async with queues.transfers.turn():
        documents = await read_documents(request, service.settings, source, skip_bad_lines)
        return Change.of(await run_in_threadpool(service.replace, name, documents), documents)


@router.delete("", openapi_extra=DOCUMENTED_BODY)
async def remove_triples(
    name: WritableName,
    request: Request,
    service: Served,
    queues: Queued,
    source: Annotated[
        str | None, Query(description="Remove all that this source gave; send no body.")
    ] = None,
) -> Change:
    """Remove the triples in the body, or those of one source."""
    async with queues.transfers.turn():
        documents = await read_documents(request, service.settings)
        if source is None:
            return Change.of(await run_in_threadpool(service.catalog.remove, name, *documents))
        if any(document.terms for document in documents):
            raise BadInput("Give either a source or a body of triples to remove, not both.")
        return Change.of(await run_in_threadpool(service.catalog.remove_source, name, source))


@router.get(
    "",
    response_class=StreamingResponse,
    responses={200: {"content": {format.value: {"example": EXAMPLES[format]} for format in EXPORT_FORMATS}}},
)
async def export_triples(
    name: ReadableName,
    service: Served,
    queues: Queued,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> StreamingResponse:
    """The whole graph, in the format that `Accept` asks for; N-Quads by default."""
    if (format := negotiate(accept)) is None:
        raise HTTPException(406, f"Accept one of {', '.join(format.value for format in EXPORT_FORMATS)}.")
    async with queues.transfers.turn():
        pieces = await run_in_threadpool(service.catalog.export, name, format)
    # A browser must not run a graph's XML as a page of this server.
    headers = {"Vary": "Accept", "Content-Security-Policy": "sandbox", "X-Content-Type-Options": "nosniff"}
    return StreamingResponse(pieces, media_type=format.value, headers=headers)
