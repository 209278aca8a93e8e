"""Copying a graph from a SPARQL endpoint: all of it, or an error.

Endpoints cut long replies short without saying so, and a blank node's label holds only within one reply.
So the triples are counted first, those with blank nodes come in one reply, and the rest in pages.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile

import httpx2
from pyoxigraph import NamedNode, QueryResultsFormat, QuerySolutions, parse_query_results

from app.outbound import connect, parse_address, without_password
from kg.adjacency import distinct_rows
from kg.errors import BadInput, GraphaskError, NotFound
from kg.rdf.document import Document
from kg.rdf.limits import MAX_FILE_BYTES
from kg.rdf.read import read_body

DEFAULT_GRAPH = "default"

_EVERY_GRAPH = "{ ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } }"
_WITH_BLANKS = "FILTER (isBlank(?s) || isBlank(?o))"
_WITHOUT_BLANKS = "FILTER (!isBlank(?s) && !isBlank(?o))"
_RDF = "application/n-triples, text/turtle;q=0.9, application/rdf+xml;q=0.8"
_RESULTS = "application/sparql-results+json, application/sparql-results+xml;q=0.9"


def copy_from_endpoint(
    url: str,
    graphs: Sequence[str],
    page_size: int | None,
    source: str | None,
    report: Callable[[int, int], None],
) -> Document:
    """The union of the graphs, by default of all. `report` is told the triples copied, and the total."""
    address = parse_address(url)
    pattern = " UNION ".join(map(_pattern_of, graphs)) or _EVERY_GRAPH
    with connect(address, {}, follow_redirects=True) as client:
        blank, ground = (
            _Selection(client, address, f"SELECT DISTINCT ?s ?p ?o WHERE {{ {pattern} {condition} }}")
            for condition in (_WITH_BLANKS, _WITHOUT_BLANKS)
        )
        counts = blank.count(), ground.count()
        if not (total := sum(counts)):  # or a mistyped graph would empty what it gave before
            raise NotFound(f"{without_password(address)} holds no triples{' there' if graphs else ''}.")
        report(0, total)
        pages = [blank.whole(counts[0])] if counts[0] else []
        for page in ground.pages(counts[1], page_size or counts[1]):
            pages.append(page)
            report(sum(len(page.quads) for page in pages), total)
        document = Document.of(
            (triple for page in pages for triple in page.triples()),
            source or " ".join([without_password(address), *sorted(graphs)]),
            max_characters=MAX_FILE_BYTES,
        )
        if _size(document) != total or (blank.count(), ground.count()) != counts:
            raise _inconsistent()
    return document


@dataclass(frozen=True)
class _Selection:
    client: httpx2.Client
    address: httpx2.URL
    query: str

    def count(self) -> int:
        request = self._with(f"SELECT (COUNT(*) AS ?n) WHERE {{ {self.query} }}")
        response = self.client.get(request, headers={"Accept": _RESULTS})
        try:
            format = QueryResultsFormat.from_media_type(response.headers.get("content-type", ""))
            solutions = parse_query_results(response.content, format)
            if not isinstance(solutions, QuerySolutions):
                raise ValueError("a count was asked for")
            return sum(int(solution["n"].value) for solution in solutions)
        except (SyntaxError, ValueError) as error:
            raise BadInput(
                f"{without_password(self.address)} does not reply as a SPARQL endpoint."
            ) from error

    def whole(self, total: int) -> Document:
        document = self._construct(f"{{ {self.query} }}")
        if (given := _size(document)) < total:
            raise GraphaskError(
                f"The endpoint gave {given:,} of the {total:,} triples that have blank nodes, and those "
                "cannot be paged. Raise its limit on results, or export a file from it."
            )
        return document

    def pages(self, total: int, size: int) -> Iterator[Document]:
        offset = 0
        while offset < total:
            # Sorting is slow, and one page needs none. Virtuoso refuses a large OFFSET beside an ORDER BY.
            order = "ORDER BY ?s ?p ?o" if size < total else ""
            page = self._construct(f"{{ {self.query} {order} }} LIMIT {size} OFFSET {offset}")
            if (given := _size(page)) >= min(size, total - offset):
                offset += size
                yield page
            elif given:
                size = given  # the endpoint's own limit; what it cut need not have been the end
            else:
                raise _inconsistent()

    def _construct(self, where: str) -> Document:
        request = self._with(f"CONSTRUCT {{ ?s ?p ?o }} WHERE {where}")
        with (
            self.client.stream("GET", request, headers={"Accept": _RDF}) as response,
            TemporaryFile() as body,
        ):
            body.writelines(response.iter_bytes())
            try:
                return read_body(body, response.headers.get("content-type"), max_bytes=MAX_FILE_BYTES)
            except GraphaskError as error:
                raise type(error)(f"The endpoint's reply cannot be read: {error}") from error

    def _with(self, query: str) -> httpx2.URL:
        return self.address.copy_set_param("query", query)


def _pattern_of(graph: str) -> str:
    try:
        return "{ ?s ?p ?o }" if graph == DEFAULT_GRAPH else f"{{ GRAPH {NamedNode(graph)} {{ ?s ?p ?o }} }}"
    except ValueError as error:
        raise BadInput(f"{graph!r} is neither a graph's IRI nor {DEFAULT_GRAPH!r}: {error}") from error


def _size(document: Document) -> int:
    return len(distinct_rows(document.quads[:, :3]))


def _inconsistent() -> GraphaskError:
    return GraphaskError(
        "The endpoint's triples do not add up to its count of them; its data may have changed meanwhile. "
        "Nothing was stored."
    )
