"""The `graphask` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import os
import sys
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option, Typer

from kg.errors import GraphaskError

if TYPE_CHECKING:
    from app.settings import Settings

cli = Typer(
    help="Ask an RDF/OWL graph a question in English; get the answer and the triples that prove it.",
    epilog="Every setting is also an environment variable, GRAPHASK_<NAME>: see docs/settings.md.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
keys = Typer(help="Make, list and revoke API keys.", no_args_is_help=True, rich_markup_mode=None)
cli.add_typer(keys, name="keys")

Data = Annotated[Path | None, Option(metavar="DIR", help="The data directory.  [default: graphask-data]")]
GraphName = Annotated[str | None, Option(metavar="NAME", help="The graph.  [default: default]")]
Url = Annotated[
    str | None,
    Option("--url", metavar="URL", help="Use this server, with any GRAPHASK_API_KEY, not a data directory."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
SkipBadLines = Annotated[bool, Option("--skip-bad-lines", help="Load what can be read, and report the rest.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("graphask", version("graphask"))
        raise Exit


@cli.callback()
def _options(
    _: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@cli.command()
def serve(
    files: Annotated[list[Path] | None, Argument(help="Files or folders to ingest at start-up.")] = None,
    example: Annotated[bool, Option("--example", help="Serve a small graph named `example`.")] = False,
    graph: GraphName = None,
    data: Data = None,
    host: Annotated[str | None, Option(help="Off loopback, a key is needed.  [default: 127.0.0.1]")] = None,
    port: Annotated[int | None, Option(help="0 takes any free port.  [default: 8000]")] = None,
    skip_bad_lines: SkipBadLines = False,
) -> None:
    """Serve the web page and the HTTP API."""
    from app.commands.serve import serve

    serve(_settings(graph=graph, data=data, host=host, port=port), files or [], example, skip_bad_lines)


@cli.command()
def ingest(
    files: Annotated[list[Path] | None, Argument(help="Files or folders; - is standard input.")] = None,
    from_sparql: Annotated[str | None, Option(metavar="URL", help="Copy from a SPARQL endpoint.")] = None,
    from_graph: Annotated[
        list[str] | None, Option(metavar="IRI", help="Copy only this graph, or `default`; may be repeated.")
    ] = None,
    page_size: Annotated[
        int | None, Option(min=1, help="Triples a request.  [default: as many as the endpoint gives]")
    ] = None,
    graph: GraphName = None,
    data: Data = None,
    url: Url = None,
    source: Annotated[str | None, Option(help="The source's name.  [default: the file's path]")] = None,
    skip_bad_lines: SkipBadLines = False,
    embed: Annotated[bool, Option("--embed", help="Embed the new names now, not at first use.")] = False,
) -> None:
    """Add files or a triple store to a graph. One ingested before replaces what it gave then."""
    from app.commands.ingest import ingest, read_endpoint, read_paths, upload
    from kg.store.graphs import check_name

    _not_both("FILES", files, "--from-sparql", from_sparql)
    _not_both("FILES", files, "--from-graph or --page-size", from_graph or page_size)
    _not_both("--url", url, "--from-sparql or --embed", from_sparql or embed)
    _not_both("--from-sparql", from_sparql, "--skip-bad-lines", skip_bad_lines)
    settings = _settings(url, graph=graph, data=data)
    check_name(settings.graph)
    if from_sparql is not None:
        ingest(settings, [read_endpoint(from_sparql, from_graph or [], page_size, source)], embed)
    elif not files:
        raise BadParameter("Give FILES or --from-sparql.")
    elif url is None:
        ingest(settings, read_paths(files, source, skip_bad_lines), embed)
    else:
        upload(settings, url, files, source, skip_bad_lines)


@cli.command()
def ask(
    question: Annotated[str | None, Argument(help="Leave it out to hold a conversation.")] = None,
    files: Annotated[list[Path] | None, Argument(help="Ask these alone, and store nothing.")] = None,
    example: Annotated[bool, Option("--example", help="Ask a small graph of imaginary lighthouses.")] = False,
    graph: GraphName = None,
    data: Data = None,
    url: Url = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question, with its evidence."""
    from app.commands.ask import ask
    from app.commands.ingest import EXAMPLE

    paths = [*(files or []), *([EXAMPLE] if example else [])]
    with suppress(OSError):  # too long to be a path
        if question and Path(question).exists():
            paths, question = [Path(question), *paths], None
    _not_both("--url", url, "FILES or --example", paths)
    ask(_settings(url, graph=graph, data=data), url, question, paths, as_json)


@cli.command()
def train(
    graph: GraphName = None,
    data: Data = None,
    url: Url = None,
    questions: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Without it, questions are made from the graph.")
    ] = None,
    minutes: Annotated[float | None, Option(help="The time to spend.  [default: 30]")] = None,
    as_json: AsJson = False,
) -> None:
    """Teach the models one graph. An interrupted run resumes."""
    from app.commands.train import train

    train(_settings(url, graph=graph, data=data, minutes=minutes), url, questions, as_json)


@cli.command("eval")
def evaluate(
    files: Annotated[list[Path], Argument(help="Question files, as JSON Lines.")],
    graph: GraphName = None,
    data: Data = None,
    misses: Annotated[bool, Option("--misses", help="Show each question not answered exactly.")] = False,
    as_json: AsJson = False,
) -> None:
    """Measure answers against question files."""
    from app.commands.evaluate import evaluate

    evaluate(_settings(graph=graph, data=data), files, misses, as_json)


@cli.command()
def export(
    file: Annotated[Path | None, Argument(help="Where to write.  [default: standard output]")] = None,
    graph: GraphName = None,
    data: Data = None,
    url: Url = None,
    format: Annotated[str | None, Option(help="ttl, nt, nq, trig, rdf or jsonld.")] = None,
) -> None:
    """Write a graph out as RDF. The format is the file's ending, else N-Quads."""
    from app.commands.store import export

    export(_settings(url, graph=graph, data=data), url, file, format)


@cli.command()
def graphs(data: Data = None, url: Url = None) -> None:
    """List the graphs and their sources."""
    from app.commands.store import list_graphs

    list_graphs(_settings(url, data=data), url)


@cli.command()
def delete(
    graph: Annotated[str, Option(metavar="NAME", help="The graph.")],
    source: Annotated[str | None, Option(help="Delete only what this source or file gave.")] = None,
    data: Data = None,
    url: Url = None,
) -> None:
    """Delete one source of a graph, or the graph with all it has learnt."""
    from app.commands.store import delete

    delete(_settings(url, graph=graph, data=data), url, source)


@cli.command()
def backup(
    folder: Annotated[Path, Argument(help="A new folder, which can then be given as --data.")],
    data: Data = None,
) -> None:
    """Copy the data directory consistently, even while serving."""
    from app.commands.store import backup

    backup(_settings(data=data), folder)


@cli.command()
def pull() -> None:
    """Download the models, so that no later command needs the network."""
    from app.commands.pull import pull

    pull(_settings())


@cli.command()
def mcp(graph: GraphName = None, data: Data = None) -> None:
    """Offer the graphs to an agent, by the Model Context Protocol on standard input and output."""
    from app.commands.mcp import serve_on_stdio

    serve_on_stdio(_settings(graph=graph, data=data))


@keys.command("create")
def create_key(
    name: Annotated[str, Argument(help="A note of whom the key is for.")] = "",
    read_only: Annotated[bool, Option("--read-only", help="It may ask and export, but not change.")] = False,
    graph: Annotated[list[str] | None, Option(help="Limit it to this graph; may be repeated.")] = None,
    data: Data = None,
) -> None:
    """Make a key and print it, once."""
    from app.keys import Grant, Keys

    grant = Grant(name=name, write=not read_only, graphs=tuple(graph) if graph else None)
    print(Keys(_settings(data=data)).create(grant))


@keys.command("list")
def list_keys(data: Data = None) -> None:
    """Show each key's id, rights and name."""
    from app.keys import Keys

    for key_id, grant in Keys(_settings(data=data)).grants().items():
        rights = "read-write" if grant.write else "read-only"
        print(key_id, rights, ",".join(grant.graphs or ["all graphs"]), grant.name, sep="\t")


@keys.command("revoke")
def revoke_key(key_id: Annotated[str, Argument(help="As `keys list` shows it.")], data: Data = None) -> None:
    """End a key, at once."""
    from app.keys import Keys

    Keys(_settings(data=data)).revoke(key_id)


def _not_both(one: str, one_value: object, other: str, other_value: object) -> None:
    if one_value and other_value:
        raise BadParameter(f"{one} cannot be given with {other}.")


def _settings(url: str | None = None, **options: object) -> "Settings":
    from app.settings import Settings

    _not_both("--url", url, "--data", options.get("data"))
    return Settings.load(**options)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a graph's names may be in any script, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        cli(prog_name="graphask")
    except Exception as error:
        from app.terminal import complain

        if os.environ.get("GRAPHASK_LOG_LEVEL") == "debug":
            raise
        if isinstance(error, GraphaskError | OSError):
            complain(str(error))
        else:
            complain(f"Unexpected {error!r}. GRAPHASK_LOG_LEVEL=debug shows where it arose.")
        sys.exit(1)
