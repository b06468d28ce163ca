import cv2
import numpy as np
import pytest
import torch

from staffroom import Finder
from staffroom.core.accidentals.anchored.bootstrapping import METHODS, bootstrap, cut_batch, originals
from staffroom.core.accidentals.anchored.examples import anchored_classes, page_examples, read_choi_files, stack
from staffroom.core.accidentals.anchored.grid import split
from staffroom.core.accidentals.anchored.network import AnchoredOutput, Localiser, box_overlaps
from staffroom.core.accidentals.anchored.training import EarlyStopping, measure
from staffroom.core.scores.symbols import match_boxes
from staffroom.core.training.checkpoints import History


@pytest.fixture(scope="module")
def examples(engraved):
    return stack(page_examples(engraved, np.random.default_rng(seed), rejects=0.5) for seed in range(5))


def test_the_original_window_ends_on_the_note_heads_centre(examples):
    batch = cut_batch(examples, originals(examples))
    assert batch.patches.shape[1:] == (1, 80, 80)
    assert torch.allclose(batch.heads, torch.tensor([1.0, 0.0]), atol=1e-4)
    assert torch.allclose(batch.boxes[batch.classes == 0, :2], torch.tensor([1.0, 0.0]), atol=1e-4)
    assert batch.patches[:, 0, 38:42, 78:].mean() > 0.9


@pytest.mark.parametrize("method", list(METHODS)[1:])
def test_each_method_keeps_its_promise(examples, method):
    batch = cut_batch(examples, bootstrap(examples, method, 2000, seed=0))
    near = (examples.heads[:, 0] < 40)[bootstrap(examples, method, 2000, seed=0).examples]
    assert ((batch.boxes[:, 0].abs() + batch.boxes[:, 2])[near] <= 1.001).all()
    assert (batch.heads[:, 1].abs().max() <= 10.01 / 40) == ("vertical" in method)
    assert (batch.heads[:, 0].abs().max() <= 1.001) == ("note-head" in method)
    assert batch.boxes[:, 0].std() > 0.3


def test_a_distorted_box_still_frames_its_ink(examples):
    heads = examples[examples.classes == 0]
    torch.manual_seed(0)
    batch = cut_batch(heads, bootstrap(heads, "unconstrained", 200, 0), distort=True)
    centres = ((batch.boxes[:, :2] + 1) * 40).long().clamp(0, 79)
    assert (batch.patches[torch.arange(200), 0, centres[:, 1], centres[:, 0]] > 0.4).float().mean() > 0.95


def test_folds_never_share_a_writer(examples):
    folds = [(set(training.groups.tolist()), set(test.groups.tolist())) for training, test in split(examples)]
    assert all(not training & test for training, test in folds)
    assert sorted(group for _, test in folds for group in test) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("with_position", [True, False])
def test_the_position_reaches_the_first_dense_layer_only_if_asked(with_position):
    network, patches = Localiser(with_position).eval(), torch.zeros(2, 1, 80, 80)
    hidden = network(patches, torch.tensor([[1.0, 0.0], [-1.0, 0.5]]))[1]
    assert torch.allclose(*hidden, atol=1e-6) != with_position


def test_overlap_is_intersection_over_union():
    assert box_overlaps(torch.tensor([[0, 0, 0.5, 0.5]]), torch.tensor([[0.5, 0, 0.5, 0.5]])) == pytest.approx(1 / 3)


def test_boxes_and_classes_are_measured_apart(examples):
    examples = examples[~examples.spare]

    def always_a_reject(patches, heads):
        boxes = cut_batch(examples, originals(examples)).boxes * (examples.classes > 0)[:, None]
        return AnchoredOutput(boxes, torch.eye(6)[0].expand(len(patches), 6), boxes)

    rejects = float((examples.classes == 0).float().mean())
    assert measure(always_a_reject, examples, "cpu") == pytest.approx(
        {"localisation": 1 - rejects, "accidental_localisation": 1, "classification": rejects}
    )


def test_training_stops_ten_epochs_after_its_best_and_keeps_that():
    network, losses = torch.nn.Linear(1, 1), iter([3, 1, *[2] * 20])
    watch, history = EarlyStopping(network, lambda: next(losses), steps_per_epoch=1), History()
    for step in range(1, 20):
        history.losses.append(0)
        network.bias.data.fill_(step)
        if watch(history):
            break
    watch.keep_best()
    assert (history.steps, network.bias.item()) == (12, 2)


def test_the_authors_files_give_the_same_patches_as_the_page(engraved, tmp_path):
    sign = next(symbol for symbol in engraved.symbols if symbol.note_head is not None)
    head, side = engraved.heads[sign.note_head].box, round(4 * engraved.staff_space)
    left, top = round(head.centre[0]) - side, round(head.centre[1] - side / 2)
    boxes = [
        "x".join(str(round(v)) for v in (x, y, x + w, y + h))
        for x, y, w, h in [(left, top, side, side), sign.box, head]
    ]
    for name in (sign.label, "reject"):
        cv2.imwrite(
            tmp_path / f"van_bree-1_{name}_{'_'.join(boxes)}.jpg",
            255 - engraved.ink[top : top + side, left : left + side],
        )
    read = read_choi_files(tmp_path)
    assert sorted(read.classes.tolist()) == [0, anchored_classes().index(sign.label)]
    batch = cut_batch(read, originals(read))
    x, y = np.subtract(sign.box.centre, (left, top)) * 2 / side - 1
    assert batch.boxes[batch.classes > 0][0].tolist() == pytest.approx(
        [x, y, sign.box.width / side, sign.box.height / side], abs=0.04
    )


def test_a_note_head_gets_its_accidental_or_none(engraved, pixels):
    finder, signs = Finder(), {symbol.note_head: symbol for symbol in engraved.symbols if symbol.is_accidental}
    right = []
    for head in engraved.heads.values():
        answer, sign = finder.accidental_of(pixels, engraved.staff_space, head.box), signs.get(head.id)
        right.append(
            answer.label == sign.label and bool(match_boxes([answer], [sign])) if answer and sign else answer is sign
        )
    assert np.mean(right) > 0.97
