"""The routes that list, describe and drop graphs."""

from contextlib import suppress

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.api.access import Caller, ReadableName, WritableName
from app.api.context import Served
from kg.errors import NotFound

router = APIRouter(prefix="/graphs", tags=["graphs"])


class Sized(BaseModel):
    name: str = Field(examples=["company"])
    triples: int = Field(examples=[1204])


class GraphDetails(Sized):
    """The last three are null until the models have loaded."""

    pending_embeddings: int = Field(
        description="Texts still to be embedded. Names match meanwhile.", examples=[0]
    )
    trained: bool | None = Field(
        default=None, description="Whether weights trained on this graph are in use."
    )
    graph_tokens: bool | None = Field(
        default=None, description="Whether the LLM reads the GNN's graph tokens."
    )
    lora: bool | None = Field(default=None, description="Whether the LLM runs with a LoRA adapter.")


@router.get("")
def list_graphs(caller: Caller, service: Served) -> list[Sized]:
    """The graphs that the caller may use."""
    graphs = []
    for name in filter(caller.covers, service.catalog.names()):
        with suppress(NotFound):  # dropped meanwhile
            graphs.append(Sized(name=name, triples=service.catalog.graph(name).size()))
    return graphs


@router.get("/{graph}")
def describe_graph(name: ReadableName, service: Served) -> GraphDetails:
    graph = service.catalog.graph(name)
    weights = service.models.describe(graph) if service.models else {}
    pending = graph.pending_embeddings(service.embedder)
    return GraphDetails(name=name, triples=graph.size(), pending_embeddings=pending, **weights)


@router.get("/{graph}/sources")
def list_sources(name: ReadableName, service: Served) -> list[Sized]:
    """The files and named uploads that the graph was made from."""
    return [Sized(**source._asdict()) for source in service.catalog.sources(name)]


@router.delete("/{graph}", status_code=204)
def drop_graph(name: WritableName, service: Served) -> None:
    """Drop the graph and its trained weights, ending its training."""
    service.drop(name)
