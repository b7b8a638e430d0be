"""Reading one image outside any count, as a scan of that image alone would."""

from typing import NamedTuple

from ballotocr.intake.page import PageImage
from ballotocr.layout.model import Form
from ballotocr.learning.learn import SheetImage, learn
from ballotocr.marks.model import Model
from ballotocr.reader import Reader
from ballotocr.reading import Empty, SetAside
from ballotocr.registration import refusals
from ballotocr.registration.side import Location


class Alone(NamedTuple):
    reader: Reader  # with the template that the image gives, if its page has no blank
    found: Location | Empty | SetAside


def register_alone(form: Form, image: PageImage, model: Model) -> Alone:
    reader = Reader([form], model)
    if isinstance(found := reader.register(image), Location) and not found.side.template:
        templates = learn(form, found.side.number, [SheetImage("", image)], model)
        reader = Reader([form], model, dict(zip(["own"], templates, strict=False)))
        if isinstance(found := reader.register(image), Location) and not found.side.template:
            found = SetAside(refusals.UNLIKE_THE_OTHERS)
    return Alone(reader, found)
