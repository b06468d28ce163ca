import cv2
import numpy as np
import pytest

from staffroom import Drawing, Lesson, StaffroomError
from staffroom.core.notes.datasets.scribe import Scribe
from staffroom.core.notes.lessons.built_in import BUILT_IN, built_in_examples
from staffroom.core.notes.lessons.trial import PLAYER, Game, Trial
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


def test_repeating_an_example_does_not_favour_its_class():
    sharp, flat, query = (Drawing.from_strokes(strokes(name, 1)) for name in ("sharp", "flat", "natural"))
    once, often = (Lesson({"sharp": [sharp] * count, "flat": [flat]}).classify(query) for count in (1, 7))
    assert dict(often.ranking) == pytest.approx(dict(once.ranking), abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_a_scribble_is_none_of_the_classes(lesson, seed):
    random = np.random.default_rng(seed)
    answer = lesson.classify(Drawing.from_strokes([random.normal(0, 25, (60, 2)).cumsum(0)]))
    assert answer.label is None
    assert "none of the classes" in answer.reason
    assert len(answer.ranking) == len(NAMES)


def test_size_decides_between_classes_of_one_shape_and_nowhere_else(lesson):
    def ring(radius):
        return Drawing.from_strokes(
            [[(radius * np.cos(turn), radius * np.sin(turn)) for turn in np.linspace(0, 6.3, 30)]]
        )

    rings = Lesson({"dot": [ring(8)], "whole note": [ring(45)]})
    assert [rings.classify(ring(radius)).label for radius in (6, 11, 30, 90)] == ["dot"] * 2 + ["whole note"] * 2
    answers = [
        lesson.classify(Drawing.from_strokes([line * size + 700 for line in strokes("flat", 2)])) for size in (0.2, 9)
    ]
    assert dict(answers[0].ranking) == pytest.approx(dict(answers[1].ranking), abs=0.02)


def test_an_answer_is_explained_by_attention_uncertainty_and_baselines(lesson):
    query = Drawing.from_strokes(strokes("sharp", 3))
    answer = lesson.classify(query)
    assert dict(zip(NAMES, answer.attention, strict=True)) == pytest.approx(dict(answer.ranking))
    low, high = lesson.uncertainty(query)["sharp"]
    assert 0.5 < low < high <= 1
    assert lesson.baseline_answers(lesson.examples["flat"][0]) == {"pixels": "flat", "siamese": "flat"}
    assert [len(trace.x) for trace in lesson.map(answer).data] == [len(NAMES), len(NAMES), 1]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_lesson_names_its_symbols_in_another_hand(name):
    lesson, scribe = Lesson.built_in(name), Scribe(np.random.default_rng(7), tidy=True)
    for label in lesson.labels:
        assert lesson.classify(Drawing.from_strokes(20 * line for line in scribe.write(label))).label == label


def test_a_trial_keeps_score_and_never_shows_its_query():
    trial = Trial({**built_in_examples("Time signatures", 4), "alone": [Drawing.from_strokes([[(0, 0)]])]}, seed=0)
    assert (trial.most_ways, trial.most_shots(5)) == (10, 3)
    for _ in range(10):
        dealt = trial.deal(5, 3)
        assert all(dealt.query not in shown for shown in dealt.support.values())
        trial.play(dealt, next(name for name in dealt.support if name != dealt.truth))
    assert trial.score(PLAYER) == (0, 10)
    assert trial.score("dgpmn")[0] >= 8
    assert np.trace(trial.confusion(PLAYER).data[0].z) == 0
    assert [len(line.x) for line in trial.accuracy_against_shots(5).data] == [3, 3, 3]


def test_a_game_starts_a_new_score_and_counts_only_guesses_among_its_classes():
    trial = Trial(built_in_examples("Clefs and accidentals", 2), seed=0)
    Game(trial, 2, 1).let_machines_play(5)
    game = Game(trial, 3, 1)
    first = game.dealt
    game.guess("no class")
    game.guess(first.truth)
    game.let_machines_play(2)
    assert (trial.score(PLAYER), trial.score("pixels")[1]) == ((1, 1), 3)
    assert game.last_guessed.query is first.query
    assert game.dealt is not first


def test_a_music_symbol_that_was_not_taught_is_none_of_the_classes():
    lesson = Lesson(built_in_examples("Clefs and accidentals", 1))
    strangers = [drawing for own in built_in_examples("Notes and rests").values() for drawing in own]
    named = [lesson.classify(drawing).label for drawing in strangers]
    assert named.count(None) >= 0.8 * len(named)
