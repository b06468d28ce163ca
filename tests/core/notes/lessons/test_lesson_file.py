import json

import numpy as np
import pytest
from hypothesis import given

from staffroom import Drawing, Lesson, UnusableFileError
from staffroom.core.notes.lessons.lesson_file import lesson_bytes, parse_lesson
from staffroom.sample_data.symbols import on_canvas
from tests.fuzzing import QUICK, damaged_json

FLAT, SHARP = (Drawing.from_strokes(on_canvas(name, np.random.default_rng(0))) for name in ("flat", "sharp"))
EXAMPLES = {'b <i>"é"</i>': [FLAT], "♯": [Drawing.from_image(SHARP.picture), Drawing.from_strokes([[(1, 1), (40, 9)]])]}
SAVED = lesson_bytes(EXAMPLES)


def test_a_saved_lesson_answers_as_before(tmp_path):
    (lesson := Lesson(EXAMPLES)).save(tmp_path / "lesson.json")
    loaded = Lesson.load(tmp_path / "lesson.json")
    assert loaded.labels == lesson.labels
    assert loaded.classify(SHARP).attention == pytest.approx(lesson.classify(SHARP).attention, abs=0.01)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_lesson_that_an_editor_saved_again_opens(encoding):
    text = json.dumps(json.loads(SAVED), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert list(parse_lesson("a.json", text.encode(encoding))) == list(EXAMPLES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SAVED[:-9], "damaged"),
        (b"[" * 100_000, "damaged"),
        (SAVED.replace(b'"format":1', b'"format":2'), "newer release"),
        (SAVED.replace(b"[1.0,1.0]", b"[NaN,1]"), "no number"),
    ],
    ids=["cut off", "nested", "newer", "not a number"],
)
def test_an_unusable_lesson_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnusableFileError, match=cause):
        parse_lesson("a.json", content)


def test_half_a_surrogate_pair_in_a_name_is_replaced():
    assert list(parse_lesson("a.json", lesson_bytes({"a\ud800": [FLAT]}))) == ["a?"]


@QUICK
@given(damaged_json(SAVED))
def test_any_damage_gives_a_lesson_or_a_clear_error(content):
    try:
        examples = parse_lesson("a.json", content)
    except UnusableFileError:
        return
    assert all(not drawing.is_blank for own in examples.values() for drawing in own)
