"""Windows with known answers, cut by the reader itself from generated forms, so that training sees what it will."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.intake.decode import open_image
from ballotocr.layout.model import Form, Rect
from ballotocr.marks.context import CHANNELS, DOUBTS, SIDE
from ballotocr.marks.model import Model, load_model
from ballotocr.marks.pen import one_of
from ballotocr.paper.simulate import PRESETS, Damage, Paper, encode, office_form, scan
from ballotocr.paper.simulate.damage import Mode
from ballotocr.paper.simulate.office import KINDS, OfficeForm
from ballotocr.reader import Reader
from ballotocr.shapes import READINGS
from ballotocr.training.context.marking import VariedHandwriting, mark_page
from ballotocr.training.samples import Part, Sample, load_samples

Rng = np.random.Generator

FIRST_SEEDS: dict[Part, int] = {"train": 1_000_000, "calibration": 900_000}
"""Tests and benchmarks use forms with lower seeds."""
PAGE = (148.0, 180.0)  # mm: small pages give more forms for the time
SHEETS = 7  # of each form
SCANS = {"office": 42, "bitonal": 23, "rough": 16, "photo": 16, "fax": 3}  # how often each preset is the basis
SURELY_BLANK, BLANKS_KEPT = 0.999, 0.08  # the network is seldom asked about such a cell, so few are kept
MOST_UNSEEN = 0.2  # of a sheet's marks: with more, the scan lost the ink and the answers are false
MOST_KEPT = 45  # of one sheet, or answer sheets would outweigh all other forms


class Lessons(NamedTuple):
    windows: np.ndarray
    answers: np.ndarray  # (n, 2): the index in READINGS, and in DOUBTS


def lessons_of(samples: tuple[Path, ...], part: Part, number: int) -> Lessons:
    """From a few sheets of one form."""
    seed = FIRST_SEEDS[part] + number
    rng = np.random.default_rng(seed)
    handwriting = VariedHandwriting(_samples(samples, part), rng)
    kind = one_of(KINDS, rng, [58, 29, 13])
    unusual = {"table": (4.5, 28), "boxes": (1.8, 6.5), "bubbles": (1.5, 8)}[kind]
    office = office_form(kind, seed, PAGE, unusual if rng.random() < 0.2 else None)
    form = _as_given(office, rng)
    reader, cells = Reader([form], _model()), form.layout.cells(1)
    printed = cache(office.paper.at)
    windows, answers = [np.empty((0, CHANNELS, SIDE, SIDE), np.uint8)], []
    for _ in range(SHEETS):
        preset = one_of(list(SCANS), rng, SCANS.values())
        damage = _damage(preset, [cell.rect for cell in cells], rng)
        paper = printed(one_of([150, 200, 300], rng, [1, 12, 1]) if preset != "rough" else 150)
        paper, truths = mark_page(paper, cells, handwriting, damage, rng)
        if rng.random() < 0.03:
            x, y = one_of(cells, rng).rect.centre + rng.uniform(-15, 15, 2)
            paper = paper.sealed((x, y), rng.uniform(28, 44))
        ink = reader.ink(open_image(_file(paper, damage, rng)))
        if not ink:
            continue
        blank = np.array([truth.mark == "blank" for truth in truths])
        if (ink.blank[~blank] > 0.5).sum() > MOST_UNSEEN * (~blank).sum():
            continue
        kept = np.where(ink.blank < SURELY_BLANK, 1, BLANKS_KEPT * blank)
        kept *= MOST_KEPT / max(kept.sum(), MOST_KEPT)
        if (wanted := rng.random(len(cells)) < kept).any():
            indices, cut = ink.windows(wanted)
            windows.append(cut)
            answers += [(READINGS.index(truths[at].mark), DOUBTS.index(truths[at].doubt)) for at in indices]
    return Lessons(np.concatenate(windows), np.array(answers, np.int64).reshape(-1, 2))


@cache
def _samples(paths: tuple[Path, ...], part: Part) -> list[Sample]:
    return [sample for sample in load_samples(paths) if sample.part == part]


@cache
def _model() -> Model:
    return load_model(None)


def _as_given(office: OfficeForm, rng: Rng) -> Form:
    """With no blank, with the designer's, or with a scan of one, which has faults of its own."""
    if len(office.form.layout.pages[0].reference_marks) > 4 and rng.random() < (0.1 if office.needs_blank else 0.42):
        return office.without_blank
    paper = office.paper.at(one_of([120, 150, 200, 300], rng, [1, 2, 6, 1]))
    blank = paper.printed
    if rng.random() < 0.5:
        mode: Mode = one_of(("grey", "bitonal"), rng, [3, 2 * (paper.dpi >= 200)])
        faults = Damage(
            mode=mode, spread=rng.uniform(-0.4, 0.6), blur=rng.uniform(0.04, 0.13), feed=0.15 * rng.random()
        )
        blank = scan(paper, faults, rng)
    return Form(office.form.layout, {1: cv2.imencode(".png", blank)[1].tobytes()})


def _damage(preset: str, cells: list[Rect], rng: Rng) -> Damage:
    damage = PRESETS[preset].draw(cells, rng)

    def sometimes(share: float, low: float, high: float, otherwise: float = 0) -> float:
        return rng.uniform(low, high) if rng.random() < share else otherwise

    grey = damage.mode != "bitonal"
    return replace(
        damage,
        mode="grey" if grey else "bitonal",  # the reader takes only the brightness of a colour image
        corner=None,
        spread=sometimes(0.5, -0.5 * grey - 0.15, 0.7),
        creases=int(sometimes(0.08, 20, 120)),
        hard_shadow=sometimes(0.5 if preset == "photo" else 0.15 * grey, 0.2, 0.55),
        # Enough, at times, to put a cell half out of place: the network must not call that blank.
        bend=max(damage.bend, sometimes(0.25, 0, 2)),
        feed=max(damage.feed, sometimes(0.08, 0.5, 2.5)),
        show_through=max(damage.show_through, sometimes(0.1 * grey, 0, 0.2)),
        dust=max(damage.dust, int(sometimes(0.1, 50, 600))),
        blur=damage.blur * rng.uniform(0.6, 1.6),
        noise=round(damage.noise * rng.uniform(0.4, 1.5)),
        sharpening=sometimes(0.25, 0.3, 1.5),
        contrast=sometimes(0.08, 0.35, 0.7, sometimes(0.35, 0.8, 1.5, 1)),
        brightness=sometimes(0.3, 0.9, 1.1, 1),
        threshold=rng.uniform(0.62, 0.76),
    )


def _file(paper: Paper, damage: Damage, rng: Rng) -> bytes:
    image = scan(paper, damage, rng)
    if damage.mode == "bitonal":
        return encode([image], "tiff")
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 92))])[1].tobytes()
