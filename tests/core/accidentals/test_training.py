import numpy as np
import pytest
import torch

from staffroom.core.accidentals.finder.network import TIED
from staffroom.core.accidentals.training.finder_training import SHARES, training_batch
from staffroom.core.accidentals.training.targets import targets_for
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.datasets.crops import Crop, crop_around, cut
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.symbols import Box, Symbol

CPU = torch.device("cpu")


def test_a_batch_is_made_without_reading_pixels_back_from_the_device(engraved):
    # Tensors on the meta device hold no values, and refuse to mix with others.
    corpus = {"engraved": [engraved], "without_staves": [engraved]}
    _, inks, targets = training_batch(corpus, SHARES, np.random.default_rng(0), torch.device("meta"), 64)
    assert {tensor.device.type for tensor in (inks, *targets)} == {"meta"}
    assert inks.shape == (64, 1, 112, 160)


def test_the_ink_lands_where_the_crop_says():
    ink, random = np.zeros((300, 400), np.uint8), np.random.default_rng(0)
    ink[140:160, 90:110] = 255
    crops = [crop_around(LabelledPage(ink, 18), np.array([100, 150]), 12, (96, 64), random) for _ in range(16)]
    for crop, cut_ink in zip(crops, cut(crops, (96, 64), random, CPU), strict=True):
        centre = (cut_ink[0] > cut_ink.max() / 2).nonzero().float().mean(0).flip(0) + 0.5
        assert centre.numpy() == pytest.approx(crop.place(np.array([100, 150])), abs=0.6)


def test_the_targets_give_back_an_accidentals_box_class_and_link_unless_its_head_is_cut_off():
    symbols = Symbol(0, "note_head", Box(52, 30, 16, 12)), Symbol(1, "flat", Box(31, 11, 12, 30), note_head=0)
    page = LabelledPage(np.zeros((64, 96), np.uint8), 12, symbols)
    targets = targets_for([Crop(page, np.eye(2, 3)), Crop(page, np.array([[1, 0, 40], [0, 1, 0]]))], (96, 64), CPU)
    assert (targets.centres[0, 1] == 1).nonzero().tolist() == [[6, 9]]
    assert targets.boxes[0, 1, :, 6, 9].tolist() == pytest.approx([-1 / 12, 0, 0, np.log(2.5)])
    assert targets.links[0, :, 6, 9].tolist() == pytest.approx([22 / 12, 10 / 12])
    assert STANDARD.accidentals[targets.classes[0, 6, 9]] == "flat"
    assert [targets.roles[0, 6, 9], targets.roles[1, 6, 19]] == [TIED, -1]
