"""The context network's layers, and how it learns."""

import warnings
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import trange

from ballotocr.marks.context import CHANNELS, DOUBTS, SIDE
from ballotocr.shapes import READINGS
from ballotocr.training.context.lessons import Lessons

LAYERS = ((24, 4, 2), (48, 3, 2), (48, 3, 1), (96, 3, 2), (96, 3, 1), (96, 3, 2))  # channels, kernel and stride
HIDDEN = 160
BATCH, RATE, DECAY = 256, 3e-3, 0.1
WARM_UP = 50  # steps
SHIFT = 2  # pixels by which a batch is moved, so that no window is seen twice alike
SMOOTHING = 0.001  # of each answer: a few simulated marks do not look like their names
PARTS = [len(READINGS), len(DOUBTS)]


class Network(nn.Module):
    """From windows of 0 to 255, the scores of READINGS and then of DOUBTS."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels, side = CHANNELS, SIDE
        for width, kernel, stride in LAYERS:
            layers += [nn.Conv2d(channels, width, kernel, stride, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU(True)]
            channels, side = width, side // stride
        self.features = nn.Sequential(*layers, nn.Flatten(), nn.Linear(channels * side**2, HIDDEN), nn.ReLU(True))
        self.scores = nn.Linear(HIDDEN, sum(PARTS))

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        return self.scores(self.features(windows))


def train(network: Network, lessons: Lessons, epochs: float, rate: float = RATE) -> None:
    rng, steps = np.random.default_rng(0), round(epochs * len(lessons.answers) / BATCH)
    network.to(memory_format=torch.channels_last).train()
    # Muon learns in far fewer steps than Adam, but only matrices. It is given views of the hidden layers as such.
    hidden = [each for each in network.features.parameters() if each.ndim > 1]
    matrices = [_as_matrix(each.data) for each in hidden]
    others = [*(each for each in network.features.parameters() if each.ndim == 1), *network.scores.parameters()]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0),
    ]
    for step in trange(steps, desc="Training", unit="batch", disable=None):
        batch = np.sort(rng.integers(len(lessons.answers), size=BATCH))
        network.zero_grad()
        _loss(_scores(network, _shifted(lessons.windows[batch], rng)), lessons.answers[batch], SMOOTHING).backward()
        for matrix, weights in zip(matrices, hidden, strict=True):
            assert weights.grad is not None
            matrix.grad = _as_matrix(weights.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / WARM_UP, 1 - step / steps)
            optimiser.step()


def _as_matrix(weights: torch.Tensor) -> torch.Tensor:
    """A view with a row for each output. Kernels are stored with their channels last."""
    return weights.movedim(1, -1).view(len(weights), -1)


@torch.no_grad()
def calibrate(network: Network, lessons: Lessons) -> tuple[float, float]:
    """Scales the scores to the probabilities that held-out lessons bear out. Returns their loss and accuracy."""
    network.eval()
    scores = torch.cat(
        [_scores(network, part) for part in np.array_split(lessons.windows, len(lessons.windows) // BATCH + 1)]
    )
    loss, scale = min(
        (float(_loss(scale * scores, lessons.answers)), scale) for scale in np.linspace(0.5, 1.5, 41).tolist()
    )
    for parameter in network.scores.parameters():
        parameter *= scale
    return loss, float((scores[:, : len(READINGS)].argmax(dim=1).numpy() == lessons.answers[:, 0]).mean())


def export(network: Network, path: Path) -> None:
    network.to(memory_format=torch.contiguous_format).eval()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # its successor needs another package
        example = (torch.zeros(2, CHANNELS, SIDE, SIDE),)
        torch.onnx.export(
            network, example, path, input_names=["windows"], dynamic_axes={"windows": {0: "count"}}, dynamo=False
        )


def _shifted(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    down, right = rng.integers(2 * SHIFT + 1, size=2)
    padded = np.pad(windows, ((0, 0), (0, 0), (SHIFT, SHIFT), (SHIFT, SHIFT)), "edge")
    return padded[..., down : down + SIDE, right : right + SIDE]


def _scores(network: Network, windows: np.ndarray) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return network(torch.from_numpy(windows).to(torch.bfloat16, memory_format=torch.channels_last)).float()


def _loss(scores: torch.Tensor, answers: np.ndarray, smoothing: float = 0) -> torch.Tensor:
    readings, doubts = (
        functional.cross_entropy(part, right, label_smoothing=smoothing)
        for part, right in zip(scores.split(PARTS, dim=1), torch.from_numpy(answers).T, strict=True)
    )
    return readings + doubts
