"""What people do to a box in Label Studio's editor."""

import pytest

from staffroom.core.annotation.formats import label_studio
from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.music.vocabulary import STANDARD

FLAT = {"x": 20, "y": 20, "width": 5, "height": 30, "rectanglelabels": ["flat"]}


def read_region(tmp_path, **region):
    (file := tmp_path / "tasks.json").touch()
    task = {"data": {"image": "a.png"}, "annotations": [{"result": [{"type": "rectanglelabels", **region}]}]}
    [draft] = label_studio.read(file, [task], ClassNames(STANDARD))
    return draft


@pytest.mark.parametrize(
    ("notes", "in_key"),
    [(["key signature"], True), (["faint", "Key\xa0Signature "], True), ("key signature", True), (["faint"], False)],
)
def test_a_note_puts_a_box_into_the_key_signature_however_it_is_typed(tmp_path, notes, in_key):
    [label] = read_region(tmp_path, value=FLAT, meta={"text": notes}).labels()
    assert label.symbol.key_signature is in_key


@pytest.mark.parametrize("lacking", [{"x": None}, {"rectanglelabels": []}])
def test_a_box_that_lacks_something_is_counted_as_that(tmp_path, lacking):
    draft = read_region(tmp_path, value=FLAT | lacking)
    assert (draft.labels(), draft.skipped) == ([], {"box without a class, a place or a size": 1})
