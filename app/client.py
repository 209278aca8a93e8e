"""A running server, as `--url` uses it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO, Any, TypeVar

import httpx2
from pydantic import TypeAdapter, ValidationError

from app.outbound import connect, parse_address
from app.reply import Reply, Turn
from app.settings import PREFIX, Settings
from app.trainings import TrainingStatus
from kg.catalog import Source, Written
from kg.errors import BadInput
from kg.rdf.document import Skipped
from kg.rdf.formats import Format
from kg.store.graphs import check_name
from models.questions import Labelled

_T = TypeVar("_T")


class Server:
    """Where it does what a `Catalog` does, the method has the same name and form."""

    def __init__(self, client: httpx2.Client) -> None:
        self._client = client

    def sizes(self) -> dict[str, int]:
        return {
            graph["name"]: graph["triples"] for graph in self._call(list[dict[str, Any]], "GET", "/graphs")
        }

    def sources(self, name: str) -> list[Source]:
        return [Source(**source) for source in self._call(list[dict[str, Any]], "GET", _at(name, "/sources"))]

    def upload(
        self, name: str, files: Sequence[tuple[str, IO[bytes]]], source: str | None, skip_bad_lines: bool
    ) -> tuple[Written, Skipped]:
        """In one request, so that the files go in together or not at all."""
        form = [("file", (filename, stream, "application/octet-stream")) for filename, stream in files]
        options = {"skip_bad_lines": skip_bad_lines, **({"source": source} if source else {})}
        return self._change("POST", name, files=form, params=options)

    def remove_source(self, name: str, source: str) -> Written:
        return self._change("DELETE", name, params={"source": source})[0]

    def drop(self, name: str) -> None:
        self._client.delete(_at(name))

    def export(self, name: str, format: Format) -> Iterator[bytes]:
        request = self._client.build_request("GET", _at(name, "/triples"), headers={"Accept": format.value})
        return self._client.send(request, stream=True).iter_bytes()

    def ask(self, name: str, question: str, history: Sequence[Turn]) -> Reply:
        body = {"question": question, "history": [turn.model_dump(mode="json") for turn in history]}
        return self._call(Reply, "POST", _at(name, "/query"), json=body)

    def start_training(self, name: str, questions: list[Labelled] | None, minutes: float) -> TrainingStatus:
        body = {"questions": list(map(asdict, questions)) if questions else None, "minutes": minutes}
        return self._call(TrainingStatus, "POST", _at(name, "/training"), json=body)

    def training(self, name: str) -> TrainingStatus:
        return self._call(TrainingStatus, "GET", _at(name, "/training"))

    def _change(self, method: str, name: str, **request: Any) -> tuple[Written, Skipped]:
        change = self._call(dict[str, Any], method, _at(name, "/triples"), **request)
        written = Written(change["added"], change["removed"], change["triples"])
        return written, Skipped(count=change["skipped"], reasons=change["skipped_reasons"])

    def _call(self, expected: type[_T], method: str, path: str, **request: Any) -> _T:
        try:
            return TypeAdapter(expected).validate_json(self._client.request(method, path, **request).content)
        except ValidationError as error:
            raise BadInput(f"The reply to {method} {path} is not that of a graphask server.") from error


@contextmanager
def open_server(url: str, settings: Settings) -> Iterator[Server]:
    key = settings.api_key.get_secret_value() if settings.api_key else ""
    if not (
        key.isascii() and key.isprintable() and key == key.strip()
    ):  # the client's own error would show it
        raise BadInput(f"{PREFIX}API_KEY holds characters that cannot be sent in a header.")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    # A redirected POST would arrive as a GET, and look as if it had worked.
    with connect(parse_address(url), headers, follow_redirects=False) as client:
        yield Server(client)


def _at(name: str, rest: str = "") -> str:
    check_name(name)  # which leaves nothing to escape
    return f"/graphs/{name}{rest}"
