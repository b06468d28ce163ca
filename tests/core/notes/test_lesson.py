import cv2
import numpy as np
import pytest
import torch

from staffroom import Drawing, Lesson, StaffroomError
from staffroom.core.notes.deep_gp import DeepGaussianProcess
from staffroom.core.notes.dgpmn import DGPMN, class_probabilities
from staffroom.sample_data.symbols import NAMES, on_canvas


def strokes(name, seed):
    return on_canvas(name, np.random.default_rng(seed))


@pytest.fixture(scope="module")
def lesson():
    return Lesson({name: [Drawing.from_strokes(strokes(name, 1))] for name in NAMES})


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("scale", "pen", "ink", "paper"), [(1, 5, 0, 255), (0.3, 1, 255, 0), (3, 22, 140, 210)])
def test_one_example_is_enough_whatever_the_size_pen_and_colour(lesson, name, scale, pen, ink, paper):
    image = np.full((int(400 * scale), int(600 * scale)), paper, np.uint8)
    cv2.polylines(image, [(stroke * scale).astype(np.int32) for stroke in strokes(name, 2)], False, ink, pen)
    assert lesson.classify(Drawing.from_image(image)).label == name


SURROUNDINGS = {
    "frame": lambda image: np.pad(image, 1),
    "table": lambda image: np.pad(image, 60, constant_values=40),
    "shadow": lambda image: (image * np.where(np.arange(300) < 40, 0.5, 1)).astype(np.uint8),
    "tight crop": lambda image: image[np.ix_(image.min(1) < 99, image.min(0) < 99)],
}


@pytest.mark.parametrize("surroundings", SURROUNDINGS)
def test_what_surrounds_a_drawing_is_no_part_of_it(lesson, surroundings):
    for name in NAMES:
        lines = [stroke.astype(np.int32) for stroke in strokes(name, 2)]
        image = cv2.polylines(np.full((300, 300), 230, np.uint8), lines, False, 20, 5)
        assert lesson.classify(Drawing.from_image(SURROUNDINGS[surroundings](image))).label == name


def test_an_answer_is_repeatable_sorted_and_sums_to_one(lesson):
    query = Drawing.from_strokes(strokes("sharp", 3))
    answer = lesson.classify(query)
    probabilities = answer.to_frame()["probability"]
    assert answer == lesson.classify(query)
    assert probabilities.is_monotonic_decreasing
    assert probabilities.sum() == pytest.approx(1)


def test_a_blank_drawing_gets_no_label_and_cannot_teach(lesson):
    blank = Drawing.from_image(np.full((50, 50), 250, np.uint8))
    assert (lesson.classify(blank).label, lesson.classify(blank).reason) == (None, "The drawing is blank.")
    with pytest.raises(StaffroomError, match="blank"):
        Lesson({"rest": [blank]})


def test_a_tap_and_a_disc_are_dots_and_not_rings():
    ring = Drawing.from_strokes([[(30 * np.cos(turn), 20 * np.sin(turn)) for turn in np.linspace(0, 6.3, 30)]])
    lesson = Lesson({"dot": [Drawing.from_strokes([[(7, 7)]])], "whole note": [ring]})
    disc = cv2.circle(np.full((100, 100), 255, np.uint8), (40, 60), 5, 0, -1)
    assert lesson.classify(Drawing.from_image(disc)).label == "dot"


def test_attention_follows_the_papers_equations_10_and_11():
    torch.manual_seed(0)
    model, query, support, classes = DGPMN(), torch.randn(1, 5), torch.randn(4, 5), torch.tensor([0, 0, 1, 1])
    weights = (model.log_sharpness.exp() * torch.cosine_similarity(query, support)).exp()
    expected = torch.stack([weights[:2].sum(), weights[2:].sum()]) / weights.sum()
    torch.testing.assert_close(class_probabilities(model.attention(query, support, classes), classes)[0], expected)


def test_repeating_an_example_does_not_favour_its_class():
    sharp, flat, query = (Drawing.from_strokes(strokes(name, 1)) for name in ("sharp", "flat", "natural"))
    once, often = (Lesson({"sharp": [sharp] * count, "flat": [flat]}).classify(query) for count in (1, 7))
    assert dict(often.ranking) == pytest.approx(dict(once.ranking), abs=1e-3)


def test_a_gp_layer_adds_the_whitened_sparse_posterior_mean():
    torch.manual_seed(0)
    gp, inputs = DeepGaussianProcess(features=3, inducing_points=4, layers=1), torch.randn(5, 3)
    gp(inputs)
    [layer] = gp.layers
    strategy = layer.variational_strategy
    mean = strategy._variational_distribution.variational_mean.data.normal_()
    points = strategy.inducing_points
    root = torch.linalg.cholesky(layer.kernel(points).to_dense() + strategy.jitter_val * torch.eye(4))
    expected = inputs + layer.kernel(inputs, points).to_dense() @ root.inverse().T @ mean.T
    torch.testing.assert_close(gp.eval()(inputs), expected, atol=1e-4, rtol=1e-4)
