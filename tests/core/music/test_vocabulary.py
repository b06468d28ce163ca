import pytest

from staffroom.core.music.vocabulary import STANDARD


@pytest.mark.parametrize(
    ("foreign_name", "name"),
    [
        ("Double-Sharp", "double_sharp"),
        ("accidentalDoubleFlat", "double_flat"),
        ("keyNatural", "natural"),
        ("noteheadHalfOnLine", "note_head"),
        ("♭", "flat"),
        ("𝄪", "double_sharp"),
        ("\N{FULLWIDTH NUMBER SIGN}", "sharp"),
        ("gClef", None),
    ],
)
def test_a_class_is_recognised_by_the_names_that_others_give_it(foreign_name, name):
    assert STANDARD.recognise(foreign_name) == name
