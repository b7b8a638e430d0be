"""Makes and serves a local page."""

import logging
import socket
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
import waitress
from flask import Blueprint, Flask, Response, request
from werkzeug.exceptions import HTTPException, UnsupportedMediaType

from ballotocr.errors import BallotError, UsageError
from ballotocr.web.guard import Guard

THREADS = 8  # a browser opens six connections for pictures; a decision must not wait behind them
MOST_REQUEST_BYTES = 64 * 2**20  # room for one uploaded scan

Shape = TypeVar("Shape")


def new_app(package: str) -> Flask:
    """An application that serves the package's `static/` folder, and the common files under `shared/`.

    Its pages must use relative addresses and no inline script or style. A failure becomes `{"error": message}`.
    """
    app = Flask(package)
    shared = Blueprint("shared", __name__, static_folder=Path(__file__).parent / "static", static_url_path="/shared")
    app.register_blueprint(shared)
    app.register_error_handler(HTTPException, lambda error: reply({"error": error.description}, error.code))
    for mistake in (BallotError, msgspec.DecodeError):
        app.register_error_handler(mistake, lambda error: reply({"error": str(error)}, 400))
    return app


def reply(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")


def posted(shape: type[Shape]) -> Shape:
    """The request's JSON body, validated."""
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON.")
    return msgspec.json.decode(request.get_data(), type=shape)


def serve(app: Flask, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Passes the page's secret address to `announce`, then serves until interrupted. Port 0 is any free port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}. Change --host or --port.") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page of pictures always queues
    guard = Guard(app, host)
    server = waitress.create_server(
        guard, sockets=[listener], threads=THREADS, max_request_body_size=MOST_REQUEST_BYTES, ident="ballotocr"
    )
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    announce(f"http://{name}:{listener.getsockname()[1]}/{guard.token}/")
    server.run()
