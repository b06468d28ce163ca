"""A finder has the classes that its file states."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from staffroom import Finder, Page, UnusableFileError
from staffroom.core.accidentals.anchored.examples import page_examples
from staffroom.core.accidentals.batch_detection import count_columns
from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS
from staffroom.core.accidentals.finder.model import KIND, Networks
from staffroom.core.accidentals.finder.network import FinderNetwork
from staffroom.core.accidentals.training.finder_training import fit_finder
from staffroom.core.accidentals.training.targets import targets_for
from staffroom.core.music.vocabulary import NOTE_HEAD, STANDARD, Vocabulary
from staffroom.core.runtime.model_files import load_model, save_model
from staffroom.core.scores.datasets.crops import Crop
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.training.loop import Run

TWO_ACCIDENTALS = Vocabulary((STANDARD[NOTE_HEAD], STANDARD["flat"], STANDARD["sharp"]))


def shipped_with(classes, path):
    tensors = load_model(SHIPPED_WEIGHTS, KIND).tensors
    save_model(path, KIND, tensors, {"anchored": True}, classes=classes)
    return path


@pytest.fixture
def german(tmp_path):
    renamed = Vocabulary(tuple(replace(sign, name="kreuz") if sign.name == "sharp" else sign for sign in STANDARD))
    return shipped_with(renamed.to_json(), tmp_path / "german")


def test_symbols_figures_and_the_anchored_detector_use_the_files_names(german, pixels, engraved):
    finder, page = Finder(german), Page(pixels[:240, :700].copy())
    found, usual = finder.propose(page), Finder().detect(page)
    assert [each.label for each in found.symbols] == [
        {"sharp": "kreuz"}.get(each.label, each.label) for each in usual.symbols
    ]
    assert "kreuz" in {trace.name for trace in found.figure().data}
    head = next(each.note_head for each in engraved.symbols if each.label == "sharp" and each.note_head is not None)
    assert finder.accidental_of(pixels, engraved.staff_space, engraved.heads[head].box).label == "kreuz"


def test_a_workspace_takes_from_a_finder_only_the_classes_that_it_labels(german, workspace, pixels):
    workspace.models.use(workspace.models.add(german).name)
    found = workspace.models.finder().propose(Page(pixels[:240, :700].copy()), workspace.vocabulary)
    usual = Finder().detect(found.page).symbols
    assert [each.box for each in found.symbols] == [each.box for each in usual if each.label != "sharp"] != []


def test_a_finder_with_fewer_classes_trains_and_keeps_them(engraved, tmp_path):
    network = FinderNetwork(TWO_ACCIDENTALS)
    fit_finder(network, {"engraved": [engraved]}, Run(tmp_path / "run", 1))
    Networks(network).save(tmp_path / "model")
    finder = Finder(tmp_path / "model")
    assert finder.basic_vocabulary == TWO_ACCIDENTALS
    assert count_columns(TWO_ACCIDENTALS) == ["heads", "flat", "sharp", "in keys"]


def test_targets_follow_the_vocabulary_and_leave_other_classes_unknown():
    heads = [Symbol(number, NOTE_HEAD, Box(52 + 60 * number, 20, 16, 12)) for number in (0, 1)]
    signs = [
        Symbol(2, "sharp", Box(31, 11, 12, 30), note_head=0),
        Symbol(3, "natural", Box(91, 11, 12, 30), note_head=1),
    ]
    page = LabelledPage(np.zeros((64, 160), np.uint8), 12, (*heads, *signs))
    targets = targets_for([Crop(page, np.eye(2, 3))], (160, 64), torch.device("cpu"), TWO_ACCIDENTALS)
    assert (targets.classes[0, 6, 9], targets.known[0, 1, 6, 9], targets.known[0, 1, 6, 24]) == (1, 1, 0)
    assert [each.number for each in page_examples(page, np.random.default_rng(0), vocabulary=TWO_ACCIDENTALS)] == [2]


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (["note_head", "sharp"], "not a vocabulary"),
        (STANDARD.to_json()[1:], "the note head and then accidentals"),
        (STANDARD.to_json()[:1], "the note head and then accidentals"),
        ([*STANDARD.to_json()[:-1], STANDARD.to_json()[1]], "each once"),
        (TWO_ACCIDENTALS.to_json(), "do not fit"),
    ],
)
def test_classes_that_the_network_has_no_outputs_for_are_refused(classes, message, tmp_path):
    with pytest.raises(UnusableFileError, match=message):
        Finder(shipped_with(classes, tmp_path / "model"))
