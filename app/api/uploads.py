"""Reading a request's body, or the files of its form, into documents."""

from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import BinaryIO, cast

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from app.settings import MIB, Settings
from kg.errors import BadInput, GraphaskError, UnsupportedFormat
from kg.rdf.document import Document
from kg.rdf.formats import Format
from kg.rdf.read import read_body
from kg.store.database import storage_errors

_FORM = "multipart/form-data"
_FILE = {"type": "string", "format": "binary"}
_STATEMENT = '<http://example.org/petrel> <http://example.org/homePort> "Brinholm" .\n'
_TURTLE = '@prefix : <http://example.org/> .\n:petrel :homePort "Brinholm" .\n'
EXAMPLES: dict[Format, object] = {
    Format.TURTLE: _TURTLE,
    Format.N_TRIPLES: _STATEMENT,
    Format.N_QUADS: _STATEMENT,
    Format.TRIG: _TURTLE,
    Format.RDF_XML: """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">
  <rdf:Description rdf:about="http://example.org/petrel"><homePort>Brinholm</homePort></rdf:Description>
</rdf:RDF>""",
    Format.JSON_LD: {"@id": "http://example.org/petrel", "http://example.org/homePort": "Brinholm"},
    Format.JSON: [["Petrel", "home port", "Brinholm"]],
    Format.CSV: "subject,predicate,object\nPetrel,home port,Brinholm\n",
    Format.TSV: "subject\tpredicate\tobject\nPetrel\thome port\tBrinholm\n",
}
_SCHEMAS = {Format.JSON_LD: {}, Format.JSON: {"type": "array", "items": {"type": "array", "items": {}}}}
DOCUMENTED_BODY = {
    "requestBody": {
        "content": {
            **{
                format.value: {"schema": _SCHEMAS.get(format, {"type": "string"}), "example": example}
                for format, example in EXAMPLES.items()
            },
            _FORM: {"schema": {"type": "object", "properties": {"file": {"type": "array", "items": _FILE}}}},
        }
    }
}


async def read_documents(
    request: Request, settings: Settings, source: str | None = None, skip_bad_lines: bool = False
) -> list[Document]:
    media_type = request.headers.get("content-type", "")
    encoding = request.headers.get("content-encoding", "identity").lower()
    is_form = media_type.lower().startswith(_FORM)
    if encoding not in (("identity",) if is_form else ("identity", "gzip", "x-gzip")):
        raise UnsupportedFormat(
            f"Content-Encoding {encoding!r} cannot be read. Gzip the body, or a form's files."
        )
    with storage_errors(Path(gettempdir())):  # a large body waits there
        if is_form:
            async with request.form() as form:
                return await run_in_threadpool(_read_form, form, settings, source, skip_bad_lines)
        with SpooledTemporaryFile(MIB) as spool:
            body = UploadFile(cast(BinaryIO, spool))
            async for chunk in request.stream():
                await body.write(chunk)
            read = partial(read_body, source=source, skip_bad_lines=skip_bad_lines)
            gzip, limit = encoding != "identity", settings.max_unpacked_bytes
            return [await run_in_threadpool(read, spool, media_type, gzip, max_bytes=limit)]


def _read_form(
    form: FormData, settings: Settings, source: str | None, skip_bad_lines: bool
) -> list[Document]:
    files = []
    for field, value in form.multi_items():
        if isinstance(value, UploadFile):
            files.append(value)
        else:
            raise BadInput(f"The form's field {field!r} is not a file. Options go in the query string.")
    if not files:
        raise BadInput("The form holds no file.")
    documents = []
    for file in files:
        try:
            document = read_body(
                file.file,
                file.content_type,
                filename=file.filename,
                source=source,
                skip_bad_lines=skip_bad_lines,
                # The files share the limit, or many small archives could pass it together.
                max_bytes=_share(file, files, settings.max_unpacked_bytes),
            )
        except GraphaskError as error:
            raise type(error)(f"{file.filename}: {error}") from error
        documents.append(document)
    return documents


def _share(file: UploadFile, files: list[UploadFile], limit: int) -> int:
    return limit * (file.size or 0) // max(sum(other.size or 0 for other in files), 1)
