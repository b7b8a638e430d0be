"""The review page's application: the page itself, the pictures and the report."""

from pathlib import Path

from flask import Blueprint, Flask, Response, abort, current_app, request

from ballotocr.check.fit import fit_picture
from ballotocr.count import originals
from ballotocr.count.results import result_of
from ballotocr.count.sheets import reading_of, standing_of
from ballotocr.export.report import POLICY, report_html
from ballotocr.intake import refusals
from ballotocr.intake.decode import open_image
from ballotocr.intake.page import BrokenImageError
from ballotocr.language import filled_in
from ballotocr.layout.model import Rect
from ballotocr.reading import PageReading, SetAside
from ballotocr.review import pictures
from ballotocr.review.api import api, open_count, page_language
from ballotocr.review.leases import Leases
from ballotocr.web.server import new_app

UNSAFE = (refusals.CRASHED, refusals.TIMED_OUT, refusals.OUT_OF_MEMORY)
"""What such an image did to a scan's worker, it would do to this server."""

NO_PICTURE = "This image cannot be shown. Find the paper by the file's name."
NOT_KEPT = "The count did not keep this image, and its file has changed or gone. Find the paper by the file's name."
FARTHEST = 10_000  # mm; beyond any paper

pages = Blueprint("pages", __name__)


def review_app(folder: Path, language: str) -> Flask:
    app = new_app(__package__)
    app.config.update(FOLDER=folder, LANGUAGE=language, LEASES=Leases(), RANKED={})
    app.register_blueprint(pages)
    app.register_blueprint(api)
    return app


@pages.get("/")
def index() -> Response:
    return current_app.send_static_file("index.html")


@pages.get("/report")
def report() -> Response:
    with open_count() as count:
        html = report_html(result_of(count), page_language())
    return Response(html, headers={"Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'"})


@pages.get("/pictures/<sheet>")
def picture(sheet: str) -> Response:
    area, language = _asked_area(), page_language()
    with open_count() as count, count.snapshot():
        standing_of(count, sheet)  # refuses a sheet that is not in the count
        outcome, original = reading_of(count, sheet), originals.load(count, sheet)
    if isinstance(outcome, SetAside) and any(filled_in(template, outcome.reason) for template in UNSAFE):
        abort(404, language(NO_PICTURE))
    if original is None:
        abort(404, language(NOT_KEPT))
    try:
        image = open_image(*original)
        if area and isinstance(outcome, PageReading):
            return Response(pictures.upright(image, outcome.to_image, area), mimetype="image/jpeg")
        return Response(pictures.as_scanned(image), mimetype="image/jpeg")
    except BrokenImageError:
        abort(404, language(NO_PICTURE))


@pages.get("/pictures/<name>/<int:fit>/<any(names, plain):drawn>")
def template_picture(name: str, fit: int, drawn: str) -> Response:
    with open_count() as count, count.snapshot():
        template, area = count.templates.get(name), _asked_area()
        if not (template and area and fit < len(template.fits)):
            abort(404, page_language()(NO_PICTURE))
        layout = count.forms[template.layout].layout
    return Response(fit_picture(layout, template, fit, area, names=drawn == "names"), mimetype="image/jpeg")


def _asked_area() -> Rect | None:
    if "area" not in request.args:
        return None
    numbers = request.args.getlist("area", type=float)
    if len(numbers) != 4 or not all(abs(number) < FARTHEST for number in numbers) or min(numbers[2:]) <= 0:
        abort(400, "An area is x, y, width and height, in millimetres.")
    return Rect(*numbers)
