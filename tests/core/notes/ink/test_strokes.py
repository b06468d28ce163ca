import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffroom import Drawing, UnusableFileError
from staffroom.core.notes.ink.strokes import read_strokes
from tests.fuzzing import QUICK, damaged_text
from tests.helpers import stroke_text

points = st.tuples(st.integers(-500, 500), st.integers(-500, 500))
drawings = st.lists(st.lists(points, min_size=1, max_size=6), min_size=1, max_size=4)


@given(drawings)
def test_written_strokes_are_read_back(tmp_path_factory, strokes):
    path = tmp_path_factory.getbasetemp() / "strokes.txt"
    path.write_text(stroke_text("12-8-Time", strokes))
    file = read_strokes(path)
    assert file.label == "12-8-Time"
    assert [list(map(tuple, stroke)) for stroke in file.strokes] == strokes


@given(drawings, points)
def test_a_drawing_is_the_same_wherever_it_lies(strokes, shift):
    drawing = Drawing.from_strokes(strokes)
    assert not drawing.is_blank
    np.testing.assert_array_equal(Drawing.from_strokes([np.add(line, shift) for line in strokes]).ink, drawing.ink)


@pytest.mark.parametrize(
    "content",
    [b"\xef\xbb\xbfFlat\r\n1,2;3,4;\r\n", b"1,2;3,4", b"\n Flat \n\n 1 , 2 ; 3.0,4 ; \n\n", b"Flat\r1,2;3,4;;"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content, tmp_path):
    (tmp_path / "a.txt").write_bytes(content)
    assert [stroke.tolist() for stroke in read_strokes(tmp_path / "a.txt").strokes] == [[[1, 2], [3, 4]]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Flat\n", "no strokes"),
        (b"Flat\n1,2;\n3,4;5;", "line 3: '5' is not a point"),
        (b"Flat\nnan,2;", "line 2"),
        (b"x,2;3,4;\n1,2;", "line 1"),
        ("Flat\n1,2;".encode("utf-16"), "not UTF-8"),
        (b"1,2;" * 1_300_000, "5 MB"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_the_cause(content, cause, tmp_path):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(UnusableFileError, match=cause):
        read_strokes(tmp_path / "a.txt")


@QUICK
@given(damaged_text(b"Flat\n13,120;14.5,122;\n-3,4;5,6;7,90;"))
def test_any_damage_gives_a_drawing_or_a_clear_error(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "damaged.txt").write_bytes(content)
    try:
        strokes = read_strokes(path).strokes
    except UnusableFileError:
        return
    assert not Drawing.from_strokes(strokes).is_blank
