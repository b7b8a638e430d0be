"""Claims about low-rank representation."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from ballotocr.methods.arrays import Array, unit_rows
from ballotocr.methods.base import UNLABELLED
from ballotocr.methods.crc import Crc
from ballotocr.methods.deconvolution import HAEMATOXYLIN_AND_EOSIN, Solver, deconvolve, render
from ballotocr.methods.deep_lrr import USUAL_LAM, Layer, deep_lrr
from ballotocr.methods.lclrr import Lclrr
from ballotocr.methods.watershed import dark_blobs, watershed
from benchmarks.claims.data import Data, Labelled, Split
from benchmarks.claims.verdicts import Finding, Findings, accuracies, beats, percent


def layer_accuracy(layer: Layer, split: Split) -> float:
    axes = layer.axes()
    return Crc().fit(layer.X.T @ axes, split.train.labels).score(split.test.samples @ axes, split.test.labels)


def depth(data: Data) -> Findings:
    faces, rng = data.faces("yaleb_32", 10), np.random.default_rng(0)
    corrupted = np.where(rng.random(faces.samples.shape) < 0.2, rng.random(faces.samples.shape), faces.samples)
    splits = Labelled(corrupted, faces.labels).splits(20, 3)
    figures, gains = [], []
    for noise, lam in USUAL_LAM.items():
        stacks = [deep_lrr(unit_rows(split.train.samples).T, lam, noise) for split in splits]
        one, deep = ([layer_accuracy(s[at], split) for s, split in zip(stacks, splits, strict=True)] for at in (0, -1))
        figures.append(f"{percent(deep)} against {percent(one)} with noise in {noise}")
        gains.append(np.mean(deep) / np.mean(one) - 1)
    yield Finding(
        "`deep-lrr` (reconstructed)",
        "Recognises corrupted Yale B faces 16.43% better than LRR",
        f"10 people, 20% of pixels random: {'; '.join(figures)}; plain CRC {percent(accuracies(splits, Crc()))}",
        max(gains) >= 0.1643,
    )


def tissue(rng: np.random.Generator) -> tuple[Array, Array]:
    """A noisy, simulated slide of stained nuclei, some of them touching, and the number of each pixel's nucleus."""
    y, x = np.mgrid[:96, :96]
    centres = np.mgrid[15:90:22, 15:90:22].reshape(2, -1).T + rng.uniform(-4, 4, (16, 2))
    reach = np.array([np.hypot(y - down, x - across) / rng.uniform(7, 11) for down, across in centres])
    nuclei = np.where(reach.min(axis=0) < 1, reach.argmin(axis=0) + 1, 0)
    amounts = np.array([np.append(0.1, rng.uniform(0.6, 1.2, 16))[nuclei], 0.6 + 0.4 * np.sin(x / 7) * np.cos(y / 9)])
    return np.clip(render(amounts, HAEMATOXYLIN_AND_EOSIN) + rng.normal(0, 15, (96, 96, 3)), 0, 255), nuclei


def segmentation(data: Data) -> Findings:
    slides, stains = [tissue(np.random.default_rng(seed)) for seed in range(6)], HAEMATOXYLIN_AND_EOSIN

    def agreement(solver: Solver, layers: int) -> Array:
        pictures = [render(deconvolve(rgb, stains, solver, layers)[:1], stains[:, :1]) for rgb, _ in slides]
        found = [watershed(dark_blobs(picture)).ravel() for picture in pictures]
        return np.array(
            [adjusted_rand_score(truth.ravel(), labels) for (_, truth), labels in zip(slides, found, strict=True)]
        )

    deep, *others = (
        agreement("lrr", 3),
        agreement("lrr", 1),
        agreement("nonnegative-lrr", 1),
        agreement("least-squares", 1),
    )
    yield Finding(
        "Colour deconvolution (reconstructed)",
        "The deep variant segments nuclei best",
        f"Simulated slides, adjusted Rand index: deep {deep.mean():.3f}; "
        + "LRR {:.3f}; nonnegative LRR {:.3f}; least squares {:.3f}".format(*np.mean(others, axis=1)),
        all(beats(deep, other) for other in others),
    )


def label_constraint(data: Data) -> Findings:
    rows = []
    for train, test in data.faces("orl_32", 15).splits(3, 10):
        samples = np.vstack([test.samples, train.samples])
        labels = np.concatenate([np.full(len(test.labels), UNLABELLED), train.labels])
        found = [Lclrr(constrained=each).fit(samples, labels).transduction_ for each in (True, False)]
        rows.append([np.mean(each[: len(test.labels)] == test.labels) for each in found])
    ours, plain = np.transpose(rows)
    figure = f"ORL, 15 people, 3 labels each: {percent(ours)} against {percent(plain)}"
    yield Finding("`lclrr` (reconstructed)", "Beats the unconstrained graph", figure, beats(ours, plain))


EXPERIMENTS = depth, segmentation, label_constraint
