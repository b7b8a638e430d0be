"""What the editor's page can ask for."""

import threading

from flask import Flask, Response, abort, request
from msgspec import Struct

from ballotocr.editor.document import Document, Draft
from ballotocr.errors import BallotError
from ballotocr.intake.decode import open_image
from ballotocr.intake.page import BrokenImageError
from ballotocr.layout.source import SourceError
from ballotocr.paper.design.folder import write_ballot
from ballotocr.paper.design.pdf import page_picture
from ballotocr.review.pictures import as_scanned
from ballotocr.web.server import new_app, posted, reply

PREVIEW_DPI = 130


class Posted(Struct):
    draft: Draft
    page: int = 1
    version: str = ""
    image: bytes = b""


def editor_app(document: Document) -> Flask:
    app = new_app(__package__)
    one_at_a_time = threading.Lock()  # PDFium and reportlab cannot serve two threads

    @app.errorhandler(SourceError)
    def mistakes(error: SourceError) -> Response:
        return reply({"error": "\n".join(sentence for _, sentence in error.faults)}, 400)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/document")
    def opened() -> Response:
        with one_at_a_time:
            version, draft = document.version, document.open()
        return reply({"name": document.path.name, "election": document.is_election, "draft": draft, "version": version})

    @app.get("/api/blank")
    def blank() -> Response:
        name = request.args["name"]
        if document.is_election or name not in document.other_files:
            abort(404)
        try:
            with one_at_a_time:
                picture = as_scanned(open_image((document.path.parent / name.replace("\\", "/")).read_bytes()))
        except (OSError, BrokenImageError):
            abort(404)  # checking the draft says what is wrong with it
        return Response(picture, mimetype="image/jpeg")

    @app.post("/api/check")
    def check() -> Response:
        asked = posted(Posted)
        try:
            with one_at_a_time:
                return reply({"faults": [], "preview": _preview(document, asked)})
        except SourceError as error:
            return reply({"faults": [{"place": place, "sentence": sentence} for place, sentence in error.faults]})
        except BallotError as error:
            return reply({"faults": [{"place": [], "sentence": str(error)}]})

    @app.post("/api/try")
    def trial() -> Response:
        from ballotocr.editor.trial import try_sheet  # the reader is slow to import, and often not wanted

        asked = posted(Posted)
        with one_at_a_time:
            return reply(try_sheet(document.form(asked.draft), asked.image))

    @app.post("/api/save")
    def save() -> Response:
        asked = posted(Posted)
        with one_at_a_time:
            backup = document.save(asked.draft, asked.version)
            return reply({"version": document.version, "backup": backup and backup.name})

    @app.post("/api/design")
    def make_ballot() -> Response:
        if not document.is_election:
            abort(404)
        folder = document.path.with_name(f"{document.path.stem}-ballot")
        with one_at_a_time:
            earlier = write_ballot(document.ballot(posted(Posted).draft), folder, document.path)
        return reply({"folder": str(folder), "earlier": earlier and str(earlier)})

    app.register_error_handler(OSError, lambda error: reply({"error": str(error)}, 500))
    return app


def _preview(document: Document, asked: Posted) -> dict[str, object] | None:
    """Checks the draft. An election is checked by designing it, which gives a page to show."""
    if not document.is_election:
        document.form(asked.draft)
        return None
    layout, pdf, paper, remarks = document.ballot(asked.draft)
    number = min(max(asked.page, 1), len(layout.pages))
    return {
        "pages": len(layout.pages),
        "page": number,
        "size": layout.pages[0].size,
        "paper": paper,
        "remarks": remarks,
        "picture": page_picture(pdf, number, PREVIEW_DPI),
    }
