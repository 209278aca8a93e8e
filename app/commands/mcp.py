"""`graphask mcp`: speaks at once, while a thread loads the models and then embeds."""

from contextlib import suppress
from threading import Thread

from app.api.desk import Desk
from app.api.limits import Queue
from app.api.tools import create_mcp_server
from app.commands.opening import open_catalog
from app.service import Service
from app.settings import Settings
from kg.errors import GraphaskError

_SHUTDOWN_SECONDS = 5


def serve_on_stdio(settings: Settings) -> None:
    with open_catalog(settings) as catalog:
        service = Service(settings, catalog)

        def work() -> None:
            with suppress(GraphaskError):  # each tool call reports it, which is where the user will look
                service.start_up(lambda: None)
                service.keep_embedding()

        worker = Thread(target=work, name="models", daemon=True)
        worker.start()
        queue = Queue("questions", settings.question_workers, settings.max_queue)
        try:
            create_mcp_server(Desk(service, queue)).run("stdio")
        finally:
            service.stop()
            worker.join(_SHUTDOWN_SECONDS)
