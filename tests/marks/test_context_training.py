import subprocess
import sys

import numpy as np
import pytest

from ballotocr.marks.context import CHANNELS, SIDE, ContextNetwork
from ballotocr.shapes import READINGS
from ballotocr.training.context.lessons import lessons_of


@pytest.fixture(scope="module")
def lessons():
    windows, answers = zip(*(lessons_of((), "calibration", 50_000 + number) for number in range(6)), strict=True)
    return np.concatenate(windows), np.concatenate(answers)


def test_the_embedded_network_knows_the_answers_to_new_lessons(lessons):
    """It would not if the reader's windows had changed since it was trained."""
    windows, answers = lessons
    assert windows.shape[1:] == (CHANNELS, SIDE, SIDE)
    assert set(answers[:, 0]) == set(range(len(READINGS)))
    probabilities, _ = ContextNetwork().read(windows)
    assert (probabilities.argmax(axis=1) == answers[:, 0]).mean() > 0.93


def test_a_short_training_writes_a_network_that_has_learnt(lessons, tmp_path):
    pytest.importorskip("torch", reason="needs the training extra")
    options = ["--forms", "30", "--epochs", "6", "--out", tmp_path / "context.onnx"]
    subprocess.run([sys.executable, "-m", "ballotocr.training.context", *options], check=True)
    windows, answers = lessons
    probabilities, _ = ContextNetwork(tmp_path / "context.onnx").read(windows)
    assert (probabilities.argmax(axis=1) == answers[:, 0]).mean() > 0.55  # always saying blank gives a third
