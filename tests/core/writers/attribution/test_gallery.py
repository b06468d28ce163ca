from collections import Counter

import cv2
import numpy as np
import pytest

from staffroom import Gallery, Page, StaffroomError, compare_pages, group_pages, read_manuscript, read_page
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.encoder.calibration import probabilities
from staffroom.core.writers.reasons import Unnamed
from staffroom.core.writers.verdict import Rank, Verdict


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
    assert attribution.contributions.sum(0) == pytest.approx([rank.score for rank in attribution.ranking], abs=1e-3)
    assert attribution.confidence == pytest.approx(attribution.ranking[0].probability, abs=1e-3)
    assert attribution.to_frame()["score"].is_monotonic_decreasing
    assert all(
        x + width <= page.width and y + height <= page.height for (x, y, width, height), *_ in attribution.patches
    )


def test_the_hand_is_known_in_a_poor_negative(gallery, hands_folder):
    pixels = read_page(hands_folder / "doubt" / "Bo.png").pixels
    skewed = cv2.warpAffine(pixels, cv2.getRotationMatrix2D((0, 0), -2, 0.7), (1600, 1100), borderValue=246)
    assert gallery.identify(Page(255 - (skewed * np.linspace(0.6, 1, 1600)).astype(np.uint8))).writer == "Bo"


def test_a_page_far_from_every_hand_gets_a_ranking_but_no_name(gallery, pixels):
    attribution = gallery.identify(Page(pixels))
    assert (attribution.writer, attribution.reason, len(attribution.ranking)) == (None, Unnamed.NONE_OF_THESE, 3)


def test_a_blank_page_has_no_writer_and_cannot_be_enrolled(gallery, blank_file):
    result = gallery.identify(read_page(blank_file)).to_json()
    assert [result[key] for key in ("writer", "ranking", "patches", "reason")] == [None, [], [], "The page is blank."]
    with pytest.raises(StaffroomError, match="blank"):
        Gallery().enrol("Anna", read_page(blank_file))


def test_an_empty_gallery_says_so(pixels):
    assert Gallery().identify(Page(pixels)).reason == Unnamed.NO_HANDS


def test_a_name_stays_text_in_the_figures_the_report_and_the_table(hands_folder):
    gallery = Gallery()
    gallery.enrol("=<a href='x'>$A$", read_page(hands_folder / "known" / "Bo" / "1.png"))
    attribution = gallery.identify(read_page(hands_folder / "doubt" / "Bo.png"))
    shown, report = "=&lt;a href='x'&gt;&#36;A&#36;", attribution.report()
    assert attribution.vote_histogram().layout.yaxis.ticktext == (shown,)
    assert attribution.vote_map().data[0].name == f"1. {shown}"
    assert ("<a href='x'>" in report, "<script src" in report, attribution.model in report) == (False, False, True)
    assert ",'=<a href" in attribution.votes_csv().decode()


def test_an_enrolled_page_is_no_evidence_for_itself(gallery, hands_folder):
    attribution = gallery.identify(read_page(hands_folder / "known" / "Bo" / "1.png"))
    assert attribution.enrolled_as == "Bo"
    assert {rank.writer for rank in attribution.ranking} == {"Anna", "Cy"}


@pytest.fixture(scope="module")
def doubt(hands_folder):
    return {name: read_page(hands_folder / "doubt" / f"{name}.png").pixels for name in ("Anna", "Bo", "Cy")}


@pytest.fixture(scope="module")
def shared_page(doubt):
    """Anna wrote two staves, and Bo the other three."""
    return Page(np.vstack([doubt["Anna"][:570], doubt["Bo"][570:]]))


def test_a_region_is_judged_alone_or_left_out(gallery, shared_page):
    top = Box(0, 0, shared_page.width, 570)
    assert gallery.identify(shared_page, only=[top]).writer == "Anna"
    assert gallery.identify(shared_page, without=[top]).writer == "Bo"
    assert gallery.identify(shared_page, only=[Box(0, 0, 9, 9)]).reason == Unnamed.TOO_LITTLE


def test_the_halves_of_a_spread_are_judged_apart(gallery, doubt):
    spread = gallery.identify(Page(np.hstack([doubt["Anna"], np.roll(doubt["Cy"], 50, axis=0)])))
    assert (spread.writer, [half["writer"] for half in spread.to_json()["halves"]]) == (None, ["Anna", "Cy"])
    assert min(vote.box.x for vote in spread.halves[1].patches) >= doubt["Anna"].shape[1] - 30
    assert gallery.identify(Page(doubt["Anna"])).halves == ()


def test_a_change_of_hand_is_found_between_staves_and_between_pages(gallery, doubt, shared_page, blank_file):
    manuscript = read_manuscript(gallery, [Page(doubt["Anna"]), shared_page, read_page(blank_file), Page(doubt["Cy"])])
    assert [tuple(after) for _, after in manuscript.changes] == [(1, 3, "Bo"), (3, 1, "Cy")]
    assert manuscript.to_frame()["note"][2] == "The page is blank."
    assert [trace.name for trace in manuscript.strip().data] == ["Anna", "Bo", "Cy"]


def test_pages_are_grouped_and_compared_without_a_gallery(hands_folder):
    pages = [read_page(file) for file in sorted(hands_folder.glob("known/*/*.png"))]
    grouping = group_pages(pages, hands=3)
    assert (grouping.groups, len(grouping.similarity_map().data)) == (([0, 1], [2, 3], [4, 5]), 3)
    same, different = compare_pages(*pages[:2]), compare_pages(*pages[1:3])
    assert same.probability > 0.99
    assert all(same.families[name] > different.families[name] for name in ("note heads", "clefs"))
    assert different.figure().layout.xaxis.range[1] == 1
    assert same.sides[0].contributions[:, 0].sum() == pytest.approx(same.similarity, abs=1e-4)


@pytest.mark.parametrize("hands", [1, 500])
def test_the_probabilities_follow_bayes_rule(hands):
    ratios = np.log([4000, *[0.5] * (hands - 1)])
    assert probabilities(ratios)[0] == pytest.approx(4000 / (4000 + 0.5 * (hands - 1) + max(20, hands)))


def test_two_hands_that_both_fit_share_the_probability(hands_folder, doubt):
    gallery = Gallery()
    for number in (1, 2):
        gallery.enrol(f"Anonymous {number}", read_page(hands_folder / "known" / "Bo" / f"{number}.png"))
    assert sum(rank.probability for rank in gallery.identify(Page(doubt["Bo"])).ranking) > 0.99


def test_a_hands_only_page_is_no_change_of_hand(gallery, hands_folder, doubt):
    enrolled = read_page(hands_folder / "known" / "Bo" / "1.png")
    assert {staff.writer for staff in read_manuscript(gallery, [enrolled, Page(doubt["Bo"])]).staves} == {"Bo"}


def test_a_page_in_two_hands_says_where_they_change(gallery, shared_page, doubt):
    assert "Anna from staff 1, Bo from staff 3" in gallery.identify(shared_page).notes[0]
    assert "changes" not in " ".join(gallery.identify(Page(doubt["Bo"])).notes)


def test_a_close_call_is_called_one():
    verdict = Verdict("Anna", 0.43, (Rank("Anna", 9, 0.24, 0.43), Rank("Bo", 8, 0.23, 0.29)))
    assert verdict.summary().endswith("close call: Bo has 29%, and a hand that is not enrolled has 28%.")


def test_a_report_cites_the_enrolled_pages(workspace, hands_folder, doubt):
    [page] = workspace.library.add(hands_folder / "known" / "Bo" / "1.png")
    workspace.hands.enrol("Bo", page)
    workspace.hands.note(page, shelf_mark="Mus. <7>")
    report = workspace.hands.gallery().identify(Page(doubt["Bo"])).report(known=workspace.hands.citations())
    assert "<li>1.png · Mus. &lt;7&gt;</li>" in report
