"""The public data sets, with a row for each sample and pixels from 0 to 1."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from ballotocr.methods.arrays import Array, spread_subset


class Labelled(NamedTuple):
    samples: Array
    labels: Array

    def rows(self, which: Array) -> "Labelled":
        return Labelled(self.samples[which], self.labels[which])

    def splits(self, each: int | None, count: int) -> list["Split"]:
        """`count` random splits, training on `each` samples of every class, or on half of them."""
        splits = []
        for seed in range(count):
            rng, chosen = np.random.default_rng(seed), np.zeros(len(self.labels), bool)
            for label in np.unique(self.labels):
                members = rng.permutation(np.flatnonzero(self.labels == label))
                chosen[members[: each or len(members) // 2]] = True
            splits.append(Split(self.rows(chosen), self.rows(~chosen)))
        return splits


class Split(NamedTuple):
    train: Labelled
    test: Labelled


@dataclass
class Data:
    folder: Path

    def faces(self, name: str, people: int = 40) -> Labelled:
        with np.load(self.folder / f"{name}.npz") as file:
            faces = _pictures(file["images"], file["labels"])
        return faces.rows(np.isin(faces.labels, np.unique(faces.labels)[:people]))

    def orl_splits(self, count: int) -> list[Split]:
        """The usual protocol: 32×32 faces, five of each person to train on and five to test."""
        return self.faces("orl_32").splits(5, count)

    def digits(self, count: int | None = None, part: str = "train") -> Labelled:
        with np.load(self.folder / "mnist.npz") as file:
            return _pictures(file[f"{part}_images"][:count], file[f"{part}_labels"][:count])

    def news(self, topics: int, rng: np.random.Generator) -> Labelled:
        """tf-idf rows of at most 300 Reuters stories, from a random few of the 20 largest topics."""
        with np.load(self.folder / "reuters.npz") as file:
            counts = csr_array((file["data"], file["indices"], file["indptr"]), shape=file["shape"], dtype=float)
            labels = file["labels"].astype(int)
        chosen = np.flatnonzero(
            np.isin(labels, rng.choice(np.argsort(-np.bincount(labels))[:20], topics, replace=False))
        )
        chosen = chosen[spread_subset(labels[chosen], 300, rng)]
        stories = TfidfTransformer().fit_transform(counts)[chosen].toarray()
        return Labelled(stories[:, stories.any(axis=0)], labels[chosen])


def _pictures(images: Array, labels: Array) -> Labelled:
    return Labelled(images.reshape(len(images), -1) / 255, labels.astype(int))
