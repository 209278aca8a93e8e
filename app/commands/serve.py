"""`graphask serve`: listens at once, while a thread reads the files, loads the models and then embeds."""

import logging
import signal
import socket
from collections.abc import Sequence
from pathlib import Path
from threading import Thread

import uvicorn

from app.api.application import create_api
from app.commands.ingest import EXAMPLE, in_words, read_paths
from app.commands.opening import open_catalog
from app.keys import Grant, Keys
from app.logs import configure_logs
from app.service import Service
from app.settings import Settings
from kg.errors import GraphaskError
from kg.rdf.document import Document

log = logging.getLogger(__name__)

_EXAMPLE_QUESTION = "Which company built Gannet Rock Light?"


def serve(settings: Settings, files: Sequence[Path], example: bool, skip_bad_lines: bool) -> None:
    configure_logs(settings)
    # Once uvicorn has shut down it raises the signal again. That should end the process, even mid-download.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with _listen(settings) as listener, open_catalog(settings, create=True) as catalog:
        service = Service(settings, catalog)
        config = uvicorn.Config(
            create_api(service),
            ws="none",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=settings.shutdown_seconds,
        )
        server = uvicorn.Server(config)
        url = _url(listener)
        failures: list[Exception] = []

        def ingest(graph: str, documents: Sequence[Document]) -> None:
            log.info(in_words(catalog.add(graph, *documents, if_changed=True), graph))

        def ingest_files() -> None:
            if example:
                ingest("example", read_paths([EXAMPLE], source=EXAMPLE.name))
            if files:
                ingest(settings.graph, read_paths(files, skip_bad_lines=skip_bad_lines))

        def work() -> None:
            try:
                service.start_up(ingest_files)
                log.info("Ready. Open %s in a browser.%s", url, _try_this(url) if example else "")
                service.keep_embedding()
            except Exception as error:
                failures.append(error)
                server.should_exit = True

        _make_first_key(settings)
        log.info("Listening on %s", url)
        worker = Thread(target=work, name="models", daemon=True)
        worker.start()
        try:
            server.run([listener])
        finally:
            worker.join(settings.shutdown_seconds)
    if failures:
        raise failures[0]


def _listen(settings: Settings) -> socket.socket:
    """Binding here, not in uvicorn, reports a port in use before any other work is done."""
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise GraphaskError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}"
        ) from error
    # asyncio does this only for sockets that it made. Without it, a kept-alive client waits 40 ms a reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _make_first_key(settings: Settings) -> None:
    keys = Keys(settings)
    if settings.needs_key and settings.api_key is None and not keys.grants():
        key = keys.create(Grant(name="made on first start", write=True))
        print(f"This server needs an API key. Yours, shown only this once:\n\n    {key}\n", flush=True)


def _try_this(url: str) -> str:
    return (
        f" Or try:\n\n    curl {url}/graphs/example/query -H 'Content-Type: application/json' \\\n"
        f"""        -d '{{"question": "{_EXAMPLE_QUESTION}"}}'\n"""
    )
