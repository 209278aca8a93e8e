"""The `graphask` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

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
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
SkipBadLines = Annotated[bool, Option("--skip-bad-lines", help="Load what can be read, and report the rest.")]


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
    """Serve the HTTP API."""
    from app.commands.serve import serve

    serve(_settings(graph=graph, data=data, host=host, port=port), files or [], example, skip_bad_lines)


@cli.command()
def ingest(
    files: Annotated[list[Path], Argument(help="Files or folders; - is standard input.")],
    graph: GraphName = None,
    data: Data = None,
    source: Annotated[str | None, Option(help="The source's name.  [default: the file's path]")] = None,
    skip_bad_lines: SkipBadLines = False,
    embed: Annotated[bool, Option("--embed", help="Embed the new names now, not at first use.")] = False,
) -> None:
    """Add files to a graph. A file ingested before replaces what it gave then."""
    from app.commands.store import ingest

    ingest(_settings(graph=graph, data=data), files, source, skip_bad_lines, embed)


@cli.command()
def ask(
    question: str,
    files: Annotated[list[Path] | None, Argument(help="Ask these alone, and store nothing.")] = None,
    graph: GraphName = None,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question, with its evidence."""
    from app.commands.ask import ask

    ask(_settings(graph=graph, data=data), question, files or [], as_json)


@cli.command()
def train(
    graph: GraphName = None,
    data: Data = None,
    questions: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Without it, questions are made from the graph.")
    ] = None,
    minutes: Annotated[float | None, Option(help="The time to spend.  [default: 30]")] = None,
    as_json: AsJson = False,
) -> None:
    """Teach the models one graph. An interrupted run resumes."""
    from app.commands.train import train

    train(_settings(graph=graph, data=data, minutes=minutes), questions, as_json)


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
    format: Annotated[str | None, Option(help="ttl, nt, nq, trig, rdf or jsonld.")] = None,
) -> None:
    """Write a graph out as RDF. The format is the file's ending, else N-Quads."""
    from app.commands.store import export

    export(_settings(graph=graph, data=data), file, format)


@cli.command()
def graphs(data: Data = None) -> None:
    """List the graphs and their sources."""
    from app.commands.store import list_graphs

    list_graphs(_settings(data=data))


@cli.command()
def delete(
    graph: Annotated[str, Option(metavar="NAME", help="The graph.")],
    source: Annotated[str | None, Option(help="Delete only what this source or file gave.")] = None,
    data: Data = None,
) -> None:
    """Delete one source of a graph, or the graph with all it has learnt."""
    from app.commands.store import delete

    delete(_settings(graph=graph, data=data), source)


@cli.command()
def backup(
    folder: Annotated[Path, Argument(help="A new folder, which can then be given as --data.")],
    data: Data = None,
) -> None:
    """Copy the data directory consistently, even while serving."""
    from app.commands.store import backup

    backup(_settings(data=data), folder)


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


def _settings(**options: object) -> "Settings":
    from app.settings import Settings

    return Settings.load(**options)


def main() -> None:
    try:
        cli(prog_name="graphask")
    except (GraphaskError, OSError) as error:
        sys.exit("graphask: " + " ".join(str(error).splitlines()))
