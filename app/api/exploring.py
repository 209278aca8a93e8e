"""The routes that show what a graph holds, and what it can be asked."""

from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app import entities, outline
from app.api.access import ReadableName
from app.api.context import StrictJsonRoute
from app.api.desk import AtDesk
from kg.graph import Graph
from kg.rdf.limits import MAX_IRI_CHARACTERS

if TYPE_CHECKING:
    from models.bundle import Models

router = APIRouter(prefix="/graphs/{graph}", tags=["exploring"], route_class=StrictJsonRoute)

_LONGEST_SEARCH = 500  # characters
_EXAMPLES = 6


class Unfinished(BaseModel, extra="forbid"):
    text: str = Field(max_length=_LONGEST_SEARCH, examples=["Who built Gannet R"])


@router.get("/schema")
async def describe_schema(
    name: ReadableName,
    desk: AtDesk,
    limit: Annotated[int, Query(ge=1, le=outline.MAX_LISTED)] = outline.DEFAULT_LISTED,
) -> outline.Outline:
    """The graph's classes and relations, largest first."""
    await desk.admit(name, [])
    return await desk.on_graph(name, lambda models, g: outline.outline_of(models.reader(g).schema, limit))


@router.get("/examples")
async def list_examples(name: ReadableName, desk: AtDesk) -> list[str]:
    """A few questions written from the graph, which its weights read confidently."""

    def write(models: "Models", graph: Graph) -> list[str]:
        from models.generator.showcase import example_questions

        trained = models.trained(graph)
        reader = models.reader(graph).defining(trained.definitions)
        return example_questions(reader, trained.scorer, _EXAMPLES)

    await desk.admit(name, [])
    return await desk.on_graph(name, write)


@router.get("/entities")
async def search_entities(
    name: ReadableName,
    desk: AtDesk,
    q: Annotated[str, Query(min_length=1, max_length=_LONGEST_SEARCH)],
    limit: Annotated[int, Query(ge=1, le=entities.MAX_MATCHES)] = entities.DEFAULT_MATCHES,
) -> list[entities.Match]:
    """Find things by their names, and by the meaning of their descriptions."""
    await desk.admit(name, [])
    return await desk.on_graph(name, lambda models, g: entities.search_entities(models.reader(g), q, limit))


@router.get("/entity")
async def look_up_entity(
    name: ReadableName,
    desk: AtDesk,
    value: Annotated[
        str,
        Query(
            min_length=1, max_length=MAX_IRI_CHARACTERS, description="An IRI, a blank node's id or a name."
        ),
    ],
    limit: Annotated[int, Query(ge=1, le=entities.MAX_FACTS)] = entities.DEFAULT_FACTS,
) -> entities.EntityFacts:
    """One thing, with the triples to and from it."""
    await desk.admit(name, [])
    return await desk.on_graph(
        name, lambda models, g: entities.look_up_entity(models.reader(g).schema, value, limit)
    )


@router.post("/completions")
async def complete_name(name: ReadableName, body: Unfinished, desk: AtDesk) -> entities.Completions:
    """The names that could finish a question. It is a POST so that questions stay out of proxies' logs."""
    await desk.admit(name, [])
    return await desk.on_graph(
        name, lambda models, g: entities.complete_name(models.reader(g).schema, body.text)
    )
