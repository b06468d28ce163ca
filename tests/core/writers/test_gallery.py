from collections import Counter

import cv2
import numpy as np
import pytest

from staffroom import Gallery, Page, StaffroomError, read_page
from staffroom.core.writers.gallery import NO_HANDS, NONE_OF_THESE


@pytest.fixture(scope="module")
def gallery(hands_folder):
    gallery = Gallery()
    for folder in (hands_folder / "known").iterdir():
        gallery.enrol(folder.name, read_page(folder / "1.png"))
    return gallery


@pytest.mark.parametrize("name", ["Anna", "Bo", "Cy"])
def test_one_page_is_enough_and_the_votes_add_up(gallery, hands_folder, name):
    page = read_page(hands_folder / "doubt" / f"{name}.png")
    attribution = gallery.identify(page)
    votes = Counter(vote.writer for vote in attribution.patches)
    assert attribution.writer == attribution.ranking[0].writer == votes.most_common()[0][0] == name
    assert Counter({rank.writer: rank.votes for rank in attribution.ranking}) == votes
    assert attribution.to_frame()["score"].is_monotonic_decreasing
    assert all(
        x + width <= page.width and y + height <= page.height for (x, y, width, height), _ in attribution.patches
    )


def test_the_hand_is_known_in_a_poor_negative(gallery, hands_folder):
    pixels = read_page(hands_folder / "doubt" / "Bo.png").pixels
    skewed = cv2.warpAffine(pixels, cv2.getRotationMatrix2D((0, 0), -2, 0.7), (1600, 1100), borderValue=246)
    assert gallery.identify(Page(255 - (skewed * np.linspace(0.6, 1, 1600)).astype(np.uint8))).writer == "Bo"


def test_a_page_far_from_every_hand_gets_a_ranking_but_no_name(gallery, pixels, monkeypatch):
    monkeypatch.setattr(gallery.encoder, "threshold", 0.9)
    attribution = gallery.identify(Page(pixels))
    assert (attribution.writer, attribution.reason, len(attribution.ranking)) == (None, NONE_OF_THESE, 3)


def test_a_blank_page_has_no_writer_and_cannot_be_enrolled(gallery, blank_file):
    result = gallery.identify(read_page(blank_file)).to_json()
    assert [result[key] for key in ("writer", "ranking", "patches", "reason")] == [None, [], [], "The page is blank."]
    with pytest.raises(StaffroomError, match="blank"):
        Gallery().enrol("Anna", read_page(blank_file))


def test_an_empty_gallery_says_so(pixels):
    assert Gallery().identify(Page(pixels)).reason == NO_HANDS


def test_a_name_stays_text_in_the_figures(pixels):
    gallery = Gallery()
    gallery.enrol("<a href='x'>$A$", Page(pixels))
    attribution = gallery.identify(Page(pixels))
    shown = "&lt;a href='x'&gt;&#36;A&#36;"
    assert attribution.vote_histogram().layout.yaxis.ticktext == (shown,)
    assert attribution.vote_map().data[0].name == f"1. {shown}"
