"""Identify, Compare, Manuscript, Groups and enrolment agree, and only writing votes."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from staffroom import Gallery, Page, StaffroomError, compare_pages, group_pages, read_manuscript, read_page
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.encoder.calibration import Calibration
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.encoder.same_piece import outline_of, without_copying
from staffroom.core.writers.evaluation import rescans
from staffroom.core.writers.reasons import Unnamed
from staffroom.sample_data.hands import HANDS, write_page

NAMES = ("Anna", "Bo", "Cy")
STAFF = 264
"""Pixels from one staff of a synthetic page to the next. The first starts at 44."""


@pytest.fixture(scope="module")
def known(hands_folder):
    return {name: read_page(hands_folder / "known" / name / "1.png") for name in NAMES}


@pytest.fixture(scope="module")
def doubt(hands_folder):
    return {name: read_page(hands_folder / "doubt" / f"{name}.png") for name in NAMES}


def gallery_of(known, *names):
    gallery = Gallery()
    for name in names:
        gallery.enrol(name, known[name])
    return gallery


def page_by(doubt, *writers):
    """A writer for each of the five staves."""
    pixels = doubt[writers[0]].pixels.copy()
    for staff, writer in enumerate(writers):
        rows = slice(44 + staff * STAFF, 44 + (staff + 1) * STAFF)
        pixels[rows] = doubt[writer].pixels[rows]
    return Page(pixels)


@pytest.mark.parametrize("enrolled", NAMES)
def test_a_lone_hand_lends_nobody_its_name_and_compare_agrees(known, doubt, enrolled):
    gallery = gallery_of(known, enrolled)
    for name, page in doubt.items():
        attribution, comparison = gallery.identify(page), compare_pages(known[enrolled], page)
        assert attribution.writer == (name if name == enrolled else None)
        assert comparison.answer.endswith("one hand") == (name == enrolled)
        assert comparison.probability == pytest.approx(attribution.ranking[0].probability, abs=2e-3)


@pytest.mark.parametrize(
    ("similarity", "answer", "writer"),
    [
        (0.7, "Likely one hand", "Bo"),
        (0.33, "Perhaps one hand", "Bo"),
        (0.25, "Undecided", None),
        (0, "Likely two hands", None),
    ],
)
def test_compare_says_one_hand_just_where_identify_gives_the_name(
    known, doubt, monkeypatch, similarity, answer, writer
):
    gallery = gallery_of(known, "Bo")
    monkeypatch.setattr(gallery.encoder, "calibration", Calibration(30, 0, -6.5, disguise=0.1))
    monkeypatch.setattr(Patches, "likeness_to", lambda _, others: np.full(others.shape[:-1], similarity))
    assert compare_pages(known["Bo"], doubt["Bo"]).answer == answer
    assert gallery.identify(doubt["Bo"]).writer == writer


def test_little_writing_is_little_evidence_against_a_hand():
    few_bars, page = Calibration(30, 0, -6.5, disguise=0.1).log_ratios([0, 0], [15, 900])
    assert np.log(0.1) < page < few_bars < 0


@pytest.mark.parametrize(
    ("writers", "enrolled", "changes"),
    [
        ("Anna Anna Anna Cy Cy", "Anna Bo", "Anna from staff 1, none of these from staff 4"),
        ("Bo Bo Anna Anna Anna", "Anna", "none of these from staff 1, Anna from staff 3"),
        ("Anna Anna Bo Bo Anna", "Anna Bo Cy", "Anna from staff 1, Bo from staff 3, Anna from staff 5"),
    ],
)
def test_every_job_sees_the_same_changes_on_a_page(known, doubt, writers, enrolled, changes):
    gallery, page = gallery_of(known, *enrolled.split()), page_by(doubt, *writers.split())
    attribution, manuscript = gallery.identify(page), read_manuscript(gallery, [page])
    assert (attribution.writer, attribution.confidence, attribution.answer) == (None, None, "Two hands")
    assert changes in attribution.notes[0]
    assert attribution.to_json()["stretches"][0]["staves"][0] == 1
    assert manuscript.pages[0].note == changes
    assert [staff.writer for staff in manuscript.staves] == [
        name if name in enrolled else None for name in writers.split()
    ]
    with pytest.raises(StaffroomError, match="the hand changes"):
        gallery.enrol("Anna", page)


def test_the_strip_names_no_page_that_the_table_does_not(known, doubt):
    manuscript = read_manuscript(gallery_of(known, "Anna"), [doubt[name] for name in ("Anna", "Bo", "Anna", "Cy")])
    assert [page.writer for page in manuscript.pages] == ["Anna", None, "Anna", None]
    assert all(staff.writer == manuscript.pages[staff.page].writer for staff in manuscript.staves)


def test_groups_find_how_many_hands_there_are(known, doubt):
    assert group_pages([*known.values(), *doubt.values()]).groups == ([0, 3], [1, 4], [2, 5])


@pytest.mark.parametrize("rescan", ["binarised", "halved", "on_paper"])
def test_the_answer_holds_for_another_scan(known, doubt, rescan):
    paper = np.random.default_rng(0).normal(170, 12, (300, 200)).astype(np.uint8)
    pixels = getattr(rescans, rescan)(doubt["Bo"].pixels, *[rescans.bare_paper(paper)] * (rescan == "on_paper"))
    assert gallery_of(known, *NAMES).identify(Page(pixels)).writer == "Bo"


def test_a_binding_and_a_footer_do_not_vote(known, doubt):
    height, width = doubt["Anna"].pixels.shape
    image = Image.fromarray(np.pad(doubt["Anna"].pixels, [(0, 200), (0, 300)], constant_values=246))
    ImageDraw.Draw(image).text((100, height + 60), "Source: the city library, digitised in 2019", 0, font_size=60)
    pixels = np.array(image)
    for x, y in np.random.default_rng(0).integers((width + 60, 0), (width + 300, height), (400, 2)).tolist():
        cv2.ellipse(pixels, (x, y), (12, 9), -20, 0, 360, 30, -1)
    gallery = gallery_of(known, *NAMES)
    assert gallery.identify(Page(pixels)).writer == "Anna"
    for region in (Box(width + 60, 0, 240, height), Box(0, height + 30, width, 170)):
        assert gallery.identify(Page(pixels), only=[region]).reason == Unnamed.TOO_LITTLE


def test_only_copies_of_one_piece_hold_the_same_music(known, doubt):
    hand = next(iter(HANDS.values()))
    first, copy = Page(write_page(hand, 7)), Page(write_page(replace(hand, slant=0.15, head=(0.6, 0.36)), 7))
    assert compare_pages(first, copy).same_music
    assert not any(compare_pages(first, other).same_music for other in (*known.values(), doubt["Anna"]))


@pytest.mark.parametrize(
    ("similarity", "agreement", "evidence"), [(0.35, 0.2, 0.35), (0.35, 0.9, 0.15), (0.25, 0.9, 0.1), (0.02, 0.9, 0.02)]
)
def test_what_copying_one_piece_could_explain_is_no_evidence_either_way(similarity, agreement, evidence):
    outline = outline_of(np.random.default_rng(0).normal(size=(40, 32)), np.ones(40))
    assert without_copying(np.float32(similarity), outline, agreement * outline) == pytest.approx(evidence)


def test_a_hand_of_pages_that_are_unlike_each_other_is_not_scaled_up():
    unrelated, opposed = Calibration(30, 0, -6.5, evening=0.5).scales([8, -3], [8, 8])
    assert opposed == unrelated
