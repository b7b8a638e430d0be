"""Claims about probability trees, on binary MNIST digits."""

import numpy as np

from ballotocr.methods.trees import ChowLiu, LargeNodeTree
from benchmarks.claims.data import Data, Labelled, Split
from benchmarks.claims.verdicts import Finding, Findings, accuracies, beats, percent


def pixels(digits: Labelled) -> Labelled:
    return Labelled((digits.samples >= 0.5).astype(np.float32), digits.labels)


def blocks(digits: Labelled) -> Labelled:
    sums = np.rint(255 * digits.samples.reshape(-1, 14, 2, 14, 2).sum(axis=(2, 4)))
    return Labelled((sums >= 4 * 64).reshape(-1, 196).astype(np.float32), digits.labels)


def prior(data: Data) -> Findings:
    name, test = "`chow-liu`'s prior (reconstructed)", pixels(data.digits(2000, "test"))
    splits = [Split(split.train, test) for split in pixels(data.digits(5000)).splits(30, 5)]
    pooled, uniform, none = (
        accuracies(splits, tree) for tree in (ChowLiu(), ChowLiu(pooled_prior=False), ChowLiu(prior_weight=0))
    )
    yield Finding(
        name,
        "Lifts accuracy on sparse data (86.9% to 97.7%, on characters that we do not have)",
        f"MNIST, 300 to train on, held out: {percent(none)} to {percent(pooled)}",
        beats(pooled, none),
    )
    figure = f"{percent(pooled)} against {percent(uniform)}"
    yield Finding(name, "Beats a uniform prior", figure, beats(pooled, uniform))


def large_nodes(data: Data) -> Findings:
    name, train, test = "`large-node` (reconstructed)", data.digits(), data.digits(part="test")
    for title, binarise in (("pixels from 128", pixels), ("2×2 means from 64", blocks)):
        split = Split(binarise(train), binarise(test))
        scores = [tree.fit(*split.train).decision_function(split.test.samples) for tree in (LargeNodeTree(), ChowLiu())]
        large, small = (each.argmax(axis=1) == test.labels for each in scores)
        figure = f"MNIST, {title}: {percent(large, 2)} against {percent(small, 2)}"
        held = large.mean() > small.mean() and large.mean() >= 0.937
        yield Finding(name, "above Chow–Liu, and 93.7%", figure, held, floor=True)
        large, small = (each[np.arange(len(each)), test.labels] for each in scores)
        figure = f"Held-out log-likelihood {large.mean():.1f} against {small.mean():.1f}"
        yield Finding(name, "Likelier than Chow–Liu", figure, beats(large, small))


EXPERIMENTS = prior, large_nodes
