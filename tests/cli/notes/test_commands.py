"""`staffroom notes`."""

from staffroom import Lesson
from staffroom.sample_data.melody import sample_strokes
from tests.helpers import stroke_text


def test_a_stroke_file_is_read_as_a_melody_and_saved(staffroom, tmp_path):
    (tmp_path / "tune.txt").write_text(stroke_text("tune", [20 * stroke for stroke in sample_strokes()]))
    staff = ["--middle-line", 120, "--staff-space", 20, "--midi", tmp_path / "tune.mid"]
    [melody] = staffroom("notes", "read", tmp_path / "tune.txt", *staff, "--json").results
    assert [sign["pitch"] for sign in melody["signs"]][3:7] == ["B4", "B4", "C5", "D5"]
    assert (tmp_path / "tune.mid").read_bytes().startswith(b"MThd")


def test_a_lesson_file_serves_as_the_support(staffroom, drawings_folder, tmp_path):
    Lesson.built_in("Clefs and accidentals").save(tmp_path / "lesson.json")
    queries = [drawings_folder / "queries" / f"{name}.png" for name in ("natural", "quarter rest")]
    answers = staffroom("notes", "classify", "--support", tmp_path / "lesson.json", *queries, "--json").results
    assert [answer["label"] for answer in answers] == ["natural", None]
