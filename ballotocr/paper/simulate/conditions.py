"""The range of damage in a whole deck, from which each sheet draws its own."""

from dataclasses import dataclass

import numpy as np

from ballotocr.layout.model import Rect
from ballotocr.paper.simulate.damage import Corner, Damage, Line, Mode

TINTS = {
    "white": (255, 255, 255),
    "pink": (255, 212, 222),
    "yellow": (255, 246, 175),
    "blue": (200, 225, 250),
    "green": (205, 238, 205),
}
DESK_LEVELS = (50, 170)  # grey levels, from dark wood to a pale table


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """Amounts are the worst that a sheet meets, in the units of `Damage`. Shares are of the deck's sheets."""

    file_format: str = "jpeg"
    quality: int = 80
    dpi: float = 200
    aspect: float = 1
    mode: Mode = "grey"
    pens: tuple[str, ...] = ("black", "blue")
    paper: str = "white"
    shaded_rows: bool = False

    skew: float = 0
    shift: float = 0
    scale: float = 1
    feed: float = 0
    perspective: float = 0
    bend: float = 0
    shadow: float = 0
    show_through: float = 0
    toner: float = 1
    dust: int = 0
    margin: float = 0
    blur: float = 0.06
    noise: float = 2
    backing: int = Damage.backing
    desk: bool = False

    upside_down: float = 0  # this and the rest are shares
    sideways: float = 0
    black_backing: float = 0
    corners: float = 0
    folds: float = 0
    streaks: float = 0
    photocopies: float = 0
    seal: float = 0

    def draw(self, cells: list[Rect], rng: np.random.Generator) -> Damage:
        """One sheet's damage. Folds and streaks pass through one of `cells`, where they do most harm."""

        def happens(share: float) -> bool:
            return rng.random() < share

        def either_way(most: float) -> float:
            return rng.uniform(-most, most)

        def lines(share: float, tilt: float) -> tuple[Line, ...]:
            if not (cells and happens(share)):
                return ()
            angle = 90 * int(rng.integers(2))
            crossed = [cells[index] for index in rng.integers(len(cells), size=rng.integers(1, 3))]
            points = [rng.uniform((cell.x, cell.y), (cell.right, cell.bottom)) for cell in crossed]
            return tuple(Line(x, y, angle + either_way(tilt), rng.uniform(0.25, 0.65)) for x, y in points)

        corner = Corner(int(rng.integers(4)), rng.uniform(20, 36), folded=False)
        if happens(0.5):
            corner = Corner(corner.which, rng.uniform(14, 22), folded=True)
        backing = 20 if happens(self.black_backing) else self.backing
        return Damage(
            scale=1 + (self.scale - 1) * rng.random(),
            toner=rng.uniform(self.toner, 1),
            tint=TINTS[self.paper],
            show_through=rng.uniform(0, self.show_through),
            folds=lines(self.folds, tilt=2),
            corner=corner if happens(self.corners) else None,
            photocopies=int(happens(self.photocopies)),
            skew=either_way(self.skew),
            turns=int(rng.choice([1, 3])) if happens(self.sideways) else 2 * happens(self.upside_down),
            shift=(either_way(self.shift), either_way(self.shift)),
            feed=rng.uniform(0, self.feed),
            perspective=rng.uniform(0, self.perspective),
            bend=rng.uniform(0, self.bend),
            aspect=self.aspect,
            mode=self.mode,
            margin=self.margin,
            backing=int(rng.integers(*DESK_LEVELS)) if self.desk else backing,
            desk=self.desk,
            shadow=rng.uniform(0, self.shadow),
            streaks=lines(self.streaks, tilt=0),
            dust=int(rng.integers(self.dust + 1)),
            blur=self.blur,
            noise=self.noise,
        )


PRESETS = {
    "clean": Conditions(),
    "office": Conditions(skew=1.5, shift=2, upside_down=0.1, dust=5),
    "bitonal": Conditions(file_format="tiff", mode="bitonal", skew=1.5, shift=2, upside_down=0.1, dust=20, noise=6),
    "colour": Conditions(
        dpi=300, mode="colour", paper="pink", seal=1, pens=("black", "blue", "red", "pencil"), skew=1.5, shift=2
    ),
    "rough": Conditions(
        dpi=150,
        quality=60,
        pens=("black", "blue", "red", "pencil", "felt"),
        skew=6,
        shift=3,
        margin=16,
        scale=0.9,
        feed=0.6,
        shadow=0.2,
        show_through=0.15,
        toner=0.5,
        dust=80,
        blur=0.1,
        noise=4,
        upside_down=0.5,
        sideways=0.5,
        black_backing=0.5,
        corners=0.25,
        folds=0.4,
        streaks=0.4,
        photocopies=0.2,
    ),
    "photo": Conditions(
        mode="colour",
        pens=("black", "blue", "red", "pencil", "felt"),
        skew=8,
        shift=5,
        margin=28,
        perspective=0.25,
        bend=2,
        shadow=0.5,
        desk=True,
        blur=0.12,
        noise=4,
        upside_down=0.1,
        sideways=0.2,
    ),
    "fax": Conditions(
        file_format="tiff", mode="bitonal", dpi=204, aspect=98 / 204, skew=2, shift=2, feed=0.4, dust=40, noise=8
    ),
}
