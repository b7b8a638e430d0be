"""Claims about the NMF family. Faces are recognised by their nearest neighbour among the features."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import non_negative_factorization

from ballotocr.methods.alpha_cnmf import AlphaCnmf
from ballotocr.methods.arrays import Array, unit_rows
from ballotocr.methods.base import UNLABELLED
from ballotocr.methods.l0 import SparseBasisNmf
from ballotocr.methods.loop import converge
from ballotocr.methods.nmf import Nmf
from ballotocr.methods.nnmf import Nnmf, NnmfKl
from ballotocr.methods.orthogonal import Aonmf, NmfosSc
from ballotocr.methods.projective import CpNmf, CpNmfKl, LpNmf
from benchmarks.claims.data import Data, Labelled, Split
from benchmarks.claims.verdicts import (
    Finding,
    Findings,
    accuracies,
    beats,
    cluster_accuracy,
    keeps_up,
    mean_cosine,
    nearest_neighbour,
    percent,
    sparseness,
)

SPLITS = 5


class FaceTrial:
    """A method's accuracy on each split, and how orthogonal and sparse its basis is there."""

    def __init__(self, method: Nmf, splits: list[Split]) -> None:
        rows = [
            (*accuracies([split], method, nearest_neighbour()), mean_cosine(method.basis()), sparseness(method.basis()))
            for split in splits
        ]
        self.accuracy, self.cosine, self.sparseness = np.transpose(rows)


def factorise(method: Nmf, samples: Array) -> tuple[Array, Array]:
    W, H = method.start(samples.T)
    converge(method.steps(samples.T, W, H), method.max_iter, method.tol)
    return W, H


def newton(data: Data) -> Findings:
    faces = data.faces("orl_32").samples
    W0, H0 = Nnmf().start(faces.T)
    Ht, Wt, _ = non_negative_factorization(faces, H0.T.copy(), W0.T.copy(), 40, init="custom", solver="mu", tol=0)
    W, H = factorise(Nnmf(tol=0), faces)
    gap = max(np.abs(W - Wt.T).max(), np.abs(H - Ht.T).max())
    yield Finding(
        "`nnmf`", "Equals Lee–Seung", f"ORL, 200 steps: differs from scikit-learn's `mu` by {gap:.1g}", gap < 1e-10
    )

    splits, ranks = data.orl_splits(SPLITS), (20, 40, 60, 80, 100)
    ours, theirs = (
        [FaceTrial(NnmfKl(rank=rank, max_iter=60, tol=0, newton=newton), splits).accuracy for rank in ranks]
        for newton in (True, False)
    )
    wins = sum(map(beats, ours, theirs))
    yield Finding(
        "`nnmf-kl` (reconstructed)",
        "Recognises faces better than Lee–Seung at most ranks, when stopped early",
        f"ORL, 60 steps: better at {wins} of 5 ranks from 20 to 100; mean {percent(ours)} against {percent(theirs)}",
        wins > len(ranks) / 2,
    )


def orthogonal(data: Data) -> Findings:
    name, splits = "`aonmf` (reconstructed)", data.orl_splits(SPLITS)
    ours, plain = (FaceTrial(method(max_iter=300), splits) for method in (Aonmf, Nnmf))
    figure = f"ORL, rank 40: mean cosine {ours.cosine.mean():.2f}; NMF {plain.cosine.mean():.2f}"
    yield Finding(name, "The basis is nearly orthogonal", figure, ours.cosine.mean() < 0.1)
    (best, rank), (plain_best, plain_rank) = (
        max((FaceTrial(method(rank=rank, max_iter=300), splits).accuracy.mean(), rank) for rank in (20, 40, 80, 120))
        for method in (Aonmf, Nnmf)
    )
    pixels = accuracies(splits, nearest_neighbour())
    figure = f"{percent(best)} at rank {rank}; NMF {percent(plain_best)} at {plain_rank}; raw pixels {percent(pixels)}"
    yield Finding(name, "Accurate at a suitable rank", f"Best of ranks 20 to 120: {figure}", keeps_up(best, plain_best))


def text_clustering(data: Data) -> Findings:
    name, rng, scores, sparse = "`nmfos-sc` (reconstructed)", np.random.default_rng(0), [], []
    for topics in [*range(2, 11)] * 2:
        news = data.news(topics, rng)
        methods = NmfosSc(rank=topics, orthogonal="codes"), Aonmf(rank=topics, orthogonal="codes"), Nnmf(rank=topics)
        factors = [factorise(method, news.samples) for method in methods]
        clusterings = [unit_rows(H).argmax(axis=0) for _, H in factors]
        clusterings.append(KMeans(topics, n_init=1, random_state=0).fit_predict(news.samples))
        scores.append([cluster_accuracy(news.labels, clusters) for clusters in clusterings])
        sparse.append([sparseness(W.T) for W, _ in factors[:2]])
    ours, nmfos = np.transpose(sparse)
    figure = f"Reuters: sparseness of the topics {ours.mean():.3f} against {nmfos.mean():.3f}"
    yield Finding(name, "Sparser than NMFOS", figure, beats(ours, nmfos))
    ours, nmfos, plain, kmeans = np.transpose(scores)
    figure = f"{percent(ours)}; NMFOS {percent(nmfos)}; NMF {percent(plain)}; k-means {percent(kmeans)}"
    held = keeps_up(ours, plain) and keeps_up(ours, kmeans)
    yield Finding(name, "Clusters text well", f"Reuters, 18 draws of 2 to 10 topics: {figure}", held)


def projective(data: Data) -> Findings:
    splits = data.orl_splits(SPLITS)
    plain = FaceTrial(Nnmf(max_iter=300), splits)
    for option, method in (("cp-nmf", CpNmf), ("cp-nmf-kl", CpNmfKl), ("lp-nmf", LpNmf)):
        name, ours = f"`{option}` (reconstructed)", FaceTrial(method(max_iter=300), splits)
        yield Finding(
            name,
            "Sparser and more orthogonal than NMF",
            f"ORL, rank 40: sparseness {ours.sparseness.mean():.2f} against {plain.sparseness.mean():.2f}, "
            f"cosine {ours.cosine.mean():.2f} against {plain.cosine.mean():.2f}",
            beats(ours.sparseness, plain.sparseness) and beats(plain.cosine, ours.cosine),
        )
        figure = f"{percent(ours.accuracy)} against {percent(plain.accuracy)}"
        yield Finding(name, "More accurate than NMF", figure, beats(ours.accuracy, plain.accuracy))
        random = FaceTrial(method(max_iter=300, tol=0, clustered_start=False), splits)
        figure = f"{percent(ours.accuracy)} from k-means, {percent(random.accuracy)} from a random start"
        yield Finding(name, "Sensitive to the start", figure, beats(ours.accuracy, random.accuracy))


def sparse_parts(data: Data) -> Findings:
    splits = data.orl_splits(SPLITS)
    plain = FaceTrial(Nnmf(rank=25, max_iter=300, nonnegative_codes=True), splits)
    trials = [FaceTrial(SparseBasisNmf(rank=25, coverage=share), splits) for share in (0.33, 0.25, 0.1)]
    figures = ", ".join(f"{trial.sparseness.mean():.2f}" for trial in trials)
    figure = f"ORL, rank 25, on 33%, 25% and 10% of the pixels: sparseness {figures}; NMF {plain.sparseness.mean():.2f}"
    yield Finding("`l0-w`", "More local face parts", figure, all(beats(t.sparseness, plain.sparseness) for t in trials))
    figure = f"{', '.join(percent(trial.accuracy) for trial in trials)}; NMF {percent(plain.accuracy)}"
    yield Finding("`l0-w`", "Accuracy stays high", figure, all(keeps_up(t.accuracy, plain.accuracy) for t in trials))


def constrained_accuracy(split: Split, alpha: float, labelled: bool) -> float:
    """Codes are learned on all samples; the test samples' are then matched to the nearest class's mean code."""
    X, known = np.vstack([split.train.samples, split.test.samples]).T + 0.01, len(split.train.labels)
    labels = np.concatenate([split.train.labels, np.full(len(split.test.labels), UNLABELLED)])
    method = AlphaCnmf(rank=20, alpha=alpha)
    W, H = method.start(X.astype(np.float32))
    converge(method.steps(X.astype(np.float32), W, H, labels if labelled else None), 200, 0)
    codes = unit_rows(H.T * np.linalg.norm(W, axis=0))
    classes = np.unique(split.train.labels)
    means = [codes[:known][split.train.labels == each].mean(axis=0) for each in classes]
    return nearest_neighbour().fit(means, classes).score(codes[known:], split.test.labels)


def alpha_divergence(data: Data) -> Findings:
    name, alphas = "`alpha-cnmf` (reconstructed)", (-1, 0.5, 1, 2)
    sets: dict[str, tuple[Labelled, int]] = {
        "ORL": (data.faces("orl_32", 20), 3),
        "Yale B": (data.faces("yaleb_32", 5), 10),
        "MNIST": (data.digits(300), 10),
    }
    scores, without = {}, {}
    for title, (samples, each) in sets.items():
        splits = samples.splits(each, SPLITS)
        scores[title] = {alpha: [constrained_accuracy(split, alpha, True) for split in splits] for alpha in alphas}
        without[title] = [constrained_accuracy(split, 1, False) for split in splits]
    figure = "; ".join(f"{title} {percent(scores[title][1])} against {percent(without[title])}" for title in sets)
    yield Finding(
        name,
        "Labels help",
        f"α = 1, nearest class mean: {figure}",
        all(beats(scores[title][1], without[title]) for title in sets),
    )
    best = {title: max(alphas, key=lambda alpha: np.mean(by_alpha[alpha])) for title, by_alpha in scores.items()}
    yield Finding(
        name,
        "The best α depends on the data",
        "Best of −1, 0.5, 1 and 2: " + "; ".join(f"{title} {alpha}" for title, alpha in best.items()),
        # No α may do for all: each must clearly lose somewhere.
        all(any(beats(scores[title][best[title]], scores[title][alpha]) for title in sets) for alpha in alphas),
    )


EXPERIMENTS = newton, orthogonal, text_clustering, projective, sparse_parts, alpha_divergence
