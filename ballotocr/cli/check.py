from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ballotocr.errors import UsageError

if TYPE_CHECKING:
    from PIL.Image import Image

    from ballotocr.layout.model import Form

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SUFFIXES = (".png", ".jpg", ".jpeg")
SET_ASIDE = 3


@click.command()
@click.argument("file", type=FILE)
@click.argument("image", required=False, type=FILE)
@click.option("--image", "number", default=1, type=click.IntRange(1), metavar="N", help="Page of a TIFF or PDF.")
@click.option("--model", type=FILE, help="A model from train-nmf.  [default: the embedded one]")
@click.option("--steps", is_flag=True, help="Draw each step of finding and reading the cells, and not the result.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The picture to write, PNG or JPEG.  [default: NAME-check.png]",
)
def command(file: Path, image: Path | None, number: int, model: Path | None, steps: bool, out: Path | None) -> None:
    """Validate a layout and draw it, over a scan if one is given.

    With IMAGE, shows where each cell was found, how it is read and what would go to review. Nothing is counted.

    Exit status: 0 done; 2 a mistake in the layout; 3 a scan would set this image aside.
    """
    from ballotocr.layout.load import load_form

    form = load_form(file)
    out = out or _default_picture(file, image, number)
    blanks = [file.parent / page.blank for page in form.layout.pages if page.blank]
    if out.exists() and any(out.samefile(path) for path in (file, image, model, *blanks) if path):
        raise UsageError(f"The picture would replace {out}, which is being checked. Give another name with --out.")
    if out.suffix.lower() not in SUFFIXES:
        raise UsageError(f"{out} is not the name of a picture. End it in .png or .jpg.")
    if number > 1 and not image:
        raise UsageError("--image chooses a page of IMAGE. Give the TIFF or PDF after the layout.")
    if steps and not image:
        raise UsageError("--steps shows how IMAGE is read. Give a scan after the layout.")
    click.echo(f"{file} is valid.")
    picture, set_aside = _check_image(form, image, number, model, steps) if image else (_check_layout(form), False)
    if picture:
        out.parent.mkdir(parents=True, exist_ok=True)
        picture.save(out, compress_level=1, quality=90)
        click.echo(f"Drew {out}")
    if set_aside:
        raise SystemExit(SET_ASIDE)


def _default_picture(layout: Path, image: Path | None, number: int) -> Path:
    name = f"{(image or layout).stem}{f'-{number}' if number > 1 else ''}-check.png"
    # A folder with scans but no layout is likely being scanned, and the picture would be taken for a ballot.
    among_scans = image and Path.cwd() in image.resolve().parents and Path.cwd() not in layout.resolve().parents
    return layout.with_name(name) if among_scans else Path(name)


def _check_layout(form: Form) -> Image:
    from ballotocr.check.pictures import layout_picture
    from ballotocr.cli._findings import print_layout

    print_layout(form.layout)
    return layout_picture(form)


def _check_image(form: Form, path: Path, number: int, model: Path | None, steps: bool) -> tuple[Image | None, bool]:
    """The picture, unless the image is broken, and whether the image is set aside."""
    from contextlib import closing

    from ballotocr.check.findings import examine
    from ballotocr.check.pictures import sheet_picture, unread_picture
    from ballotocr.check.steps import steps_picture
    from ballotocr.cli._findings import print_findings
    from ballotocr.intake.decode import open_document, open_image
    from ballotocr.intake.page import BrokenImageError
    from ballotocr.learning.alone import register_alone
    from ballotocr.marks.model import load_model
    from ballotocr.reading import SetAside
    from ballotocr.registration.side import Location

    loaded = load_model(model)
    try:
        with closing(open_document(path)) as document:
            images = len(document)
        if number > max(images, 1):
            raise UsageError(f"{path} has no image {number}; its last is {images}.")
        name = f"{path}, image {number} of {images}," if images > 1 else path
        image = open_image(path, number)
        reader, found = register_alone(form, image, loaded)
        if isinstance(found, Location):
            findings = examine(reader, found)
            click.echo(f"{name} is read as page {findings.reading.page}.")
            print_findings(findings)
            return steps_picture(reader, image) if steps else sheet_picture(image, findings), False
        verdict = f"is set aside. {found.reason}" if isinstance(found, SetAside) else "is empty, like a blank back."
        click.echo(f"{name} {verdict}")
        picture = steps_picture(reader, image) if steps else unread_picture(image, form, f"This image {verdict}")
        return picture, isinstance(found, SetAside)
    except BrokenImageError as error:
        click.echo(f"{path} is set aside. {error}")
        return None, True
