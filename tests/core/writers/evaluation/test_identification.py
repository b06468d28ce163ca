"""The figures of identification, on pages whose descriptions are made up so that each one's rank is known."""

import numpy as np
import pytest
from PIL import Image

from staffroom import Encoder
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.encoder.patches import Emphasis, Patches
from staffroom.core.writers.evaluation.identification import JudgedCase, calibration_error, evaluate_folds
from staffroom.core.writers.verdict import Verdict

WRITERS = range(1, 7)
RIVALS_AHEAD = {(1, 3): [2], (2, 3): [3, 4, 5], (3, 3): [1, 2, 4, 5, 6]}
"""For a writer and piece, the other writers whom that page resembles more. So these rank second, fourth and sixth."""


def described(writer, piece):
    """Three equal patches, with a feature for each writer and a far stronger one for the page alone."""
    features = np.zeros(32, np.float32)
    if rivals := RIVALS_AHEAD.get((writer, piece)):
        features[writer], features[rivals] = 0.01, 0.1
    else:
        features[writer] = 1
    features[5 + 3 * writer + piece] = 1
    return Patches(
        boxes=(Box(0, 0, 9, 9),) * 3,
        staves=np.zeros(3, np.int64),
        halves=np.zeros(3, np.int64),
        sums=np.tile(features, (3, 7, 1)),
        amounts=np.full((3, 7), 30, np.float32),
        music=np.zeros((3, 0), np.float32),
        emphasis=Emphasis(),
    )


def test_top_1_3_and_5_count_the_pages_whose_writer_ranks_that_high(tmp_path):
    pages = [MuscimaPage(writer, piece, tmp_path / f"{writer}{piece}.png") for writer in WRITERS for piece in (1, 2, 3)]
    for page in pages:
        Image.new("L", (40, 40), 255).save(page.with_staves)
    descriptions = {str(page.with_staves): described(page.writer, page.piece) for page in pages}
    encoder = Encoder()
    encoder.trained_on, encoder.describe = frozenset(), lambda page: descriptions[page.file]
    figures = evaluate_folds([encoder] * 3, pages)
    assert [figures[f"top_{most}"] for most in (1, 3, 5)] == pytest.approx([15 / 18, 16 / 18, 17 / 18])
    assert [figures[f"hold_out_top_{most}"] for most in (1, 3, 5)] == pytest.approx([3 / 6, 4 / 6, 5 / 6])


def test_the_calibration_error_is_the_mean_gap_between_confidence_and_accuracy():
    sure = [JudgedCase(hand, Verdict("Anna", 0.95)) for hand in ("Anna", "Bo")]
    unsure = [JudgedCase(hand, Verdict(None, 0.55)) for hand in (None, None)]
    assert calibration_error([*sure, *unsure]) == pytest.approx((0.45 + 0.45) / 2)
