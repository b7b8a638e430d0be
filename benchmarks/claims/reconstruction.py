"""Claims about reconstruction-based features and classifiers."""

from time import process_time

import numpy as np
from sklearn.decomposition import PCA, sparse_encode
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from ballotocr.methods.arrays import Array, unit_rows
from ballotocr.methods.crc import Crc, KernelLaplacianCrc, TwoPhaseCrc
from ballotocr.methods.l2_dp import L2Projection
from ballotocr.methods.llr_kpca import LlrKpca
from benchmarks.claims.data import Data, Labelled, Split
from benchmarks.claims.verdicts import Finding, Findings, accuracies, beats, keeps_up, nearest_neighbour, percent

SPLITS = 10


def tuned_crc(splits: list[Split], ridges: tuple[float, ...], tuning: int) -> tuple[float, Array]:
    """The best λ on the first `tuning` splits, and its accuracies on the others."""
    ridge = max(ridges, key=lambda ridge: accuracies(splits[:tuning], Crc(ridge=ridge)).mean())
    return ridge, accuracies(splits[tuning:], Crc(ridge=ridge))


def floors(data: Data) -> Findings:
    faces = data.faces("orl")
    reduced = Labelled(faces.samples.reshape(-1, 28, 4, 23, 4).mean(axis=(2, 4)).reshape(400, -1), faces.labels)
    ridge, found = tuned_crc(reduced.splits(5, 120), (0.003, 0.01, 0.03, 0.1), 20)
    usual = accuracies(data.orl_splits(100), Crc(ridge=0.01))
    figure = f"{percent(found, 2)} at 28×23, λ = {ridge}, over 100 splits; only {percent(usual, 2)} at 32×32, λ = 0.01"
    yield Finding("`crc`", "94.5% on ORL", figure, found.mean() >= 0.945, floor=True)

    splits = data.faces("yaleb_32").splits(None, 25)
    ridge, found = tuned_crc(splits, (0.001, 0.003, 0.01), 5)
    usual = accuracies(splits[5:], Crc(ridge=0.001))
    figure = f"{percent(found, 2)} with half to train on, λ = {ridge}, over 20 splits; {percent(usual, 2)} at λ = 0.001"
    yield Finding("`crc`", "98% on Extended Yale B", figure, found.mean() >= 0.98, floor=True)


def collaborative(data: Data) -> Findings:
    orl = data.orl_splits(SPLITS)
    plain = accuracies(orl, Crc())
    one, two = accuracies(orl, KernelLaplacianCrc()), accuracies(orl, TwoPhaseCrc())
    yield Finding(
        "`kl-crc` (reconstructed)", "Beats CRC", f"ORL: {percent(one)} against {percent(plain)}", beats(one, plain)
    )
    figure = f"ORL: {percent(two)} against {percent(one)}"
    yield Finding("`two-phase` (reconstructed)", "Beats `kl-crc`", figure, beats(two, one))


def kernel_pca(data: Data) -> Findings:
    name, splits = "`llr-kpca` (reconstructed)", data.orl_splits(SPLITS)
    chosen, random, whole = (
        accuracies(splits, method, nearest_neighbour())
        for method in (LlrKpca(), LlrKpca(random_nodes=True), LlrKpca(node_share=1))
    )
    figure = f"ORL, 40 features: {percent(chosen)} on half the samples as nodes; KPCA on all {percent(whole)}"
    yield Finding(name, "Effective on faces", figure, keeps_up(chosen, whole))
    figure = f"{percent(chosen)} against {percent(random)}"
    yield Finding(name, "Its nodes beat random ones", figure, beats(chosen, random))


def l1_accuracy(train: Labelled, test: Labelled) -> float:
    """Sparse representation classification: a lasso code, then the class whose part leaves the least residual."""
    atoms, queries, classes = unit_rows(train.samples), unit_rows(test.samples), np.unique(train.labels)
    codes = sparse_encode(queries, atoms, algorithm="lasso_lars", alpha=0.01)
    residuals = [np.linalg.norm(queries - codes * (train.labels == each) @ atoms, axis=1) for each in classes]
    return float(np.mean(classes[np.argmin(residuals, axis=0)] == test.labels))


def steered_projection(data: Data) -> Findings:
    name, rows = "`l2-dp` (reconstructed)", []
    for split in data.faces("yaleb_32").splits(16, 3):
        few = split.test.rows(np.arange(0, len(split.test.labels), 4))
        for method in (L2Projection(rank=50), make_pipeline(Normalizer(), PCA(50, random_state=0))):
            train = Labelled(method.fit_transform(*split.train), split.train.labels)
            test = Labelled(method.transform(few.samples), few.labels)
            began, l2, between = process_time(), Crc().fit(*train).score(*test), process_time()
            rows.append((l2, l1_accuracy(train, test), (process_time() - between) / (between - began)))
    (l2, l1, cost), (pca_l2, pca_l1, _) = np.transpose(rows[::2]), np.transpose(rows[1::2])
    yield Finding(
        name,
        "As accurate as l1 coding",
        f"Yale B, 16 each, 50 features: CRC {percent(l2)}, l1 {percent(l1)}; "
        f"on PCA features {percent(pca_l2)} and {percent(pca_l1)}",
        keeps_up(l2, l1),
    )
    yield Finding(name, "Cheaper than l1 coding", f"Classifies {np.median(cost):.0f} times faster", cost.min() > 1)


EXPERIMENTS = floors, collaborative, kernel_pca, steered_projection
