"""The mathematics: arrays in, arrays out, and nothing about ballots.

Estimators take samples as rows, like scikit-learn's. Inside them, and in every formula, X holds samples as columns.
This module names the estimators and imports each only when it is asked for.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ballotocr.methods.base import Classifier, Transformer

METHODS = {
    "hals": "hals.Hals",
    "nnmf": "nnmf.Nnmf",
    "nnmf-kl": "nnmf.NnmfKl",
    "aonmf": "orthogonal.Aonmf",
    "nmfos-sc": "orthogonal.NmfosSc",
    "cp-nmf": "projective.CpNmf",
    "cp-nmf-kl": "projective.CpNmfKl",
    "lp-nmf": "projective.LpNmf",
    "l0-h": "l0.SparseCodesNmf",
    "l0-w": "l0.SparseBasisNmf",
    "alpha-cnmf": "alpha_cnmf.AlphaCnmf",
    "llr-kpca": "llr_kpca.LlrKpca",
    "l2-dp": "l2_dp.L2Projection",
    "deep-lrr": "deep_lrr.DeepLrr",
}
CLASSIFIERS = {
    "perceptron": "perceptron.Perceptron",
    "kernel-ridge": "kernel_ridge.KernelRidge",
    "crc": "crc.Crc",
    "kl-crc": "crc.KernelLaplacianCrc",
    "two-phase": "crc.TwoPhaseCrc",
    "lclrr": "lclrr.Lclrr",
    "chow-liu": "trees.ChowLiu",
    "large-node": "trees.LargeNodeTree",
}
DEFAULT_METHOD = "hals"
DEFAULT_CLASSIFIER = "perceptron"


def make_method(name: str, **params: Any) -> Transformer:
    """An unfitted feature extractor. All of them take `rank`, `max_samples` and `seed`."""
    return _find(METHODS, name)(**params)


def make_classifier(name: str, **params: Any) -> Classifier:
    """An unfitted classifier. All of them take `max_samples` and `seed`."""
    return _find(CLASSIFIERS, name)(**params)


def _find(places: dict[str, str], name: str) -> Any:
    if name not in places:
        raise ValueError(f"expected one of {', '.join(places)}; got {name!r}")
    module, _, estimator = places[name].partition(".")
    return getattr(import_module(f"{__name__}.{module}"), estimator)
