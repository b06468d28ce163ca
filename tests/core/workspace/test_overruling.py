import cv2
import numpy as np

from staffroom import Page, Workspace, read_page, read_pages
from staffroom.core.scores.analysis.reasons import Reason
from staffroom.core.writers.encoder.writing import find_writing


def test_a_page_that_is_said_to_have_music_is_read(blank_file):
    assert read_page(blank_file).analyse().reason == Reason.BLANK
    for page in (read_page(blank_file, has_music=True), *read_pages(blank_file, has_music=True)):
        assert (page.analyse().reason, page.analyse().notation is None) == (None, False)


def test_all_writing_counts_where_only_a_person_sees_music():
    pixels = np.full((600, 900), 255, np.uint8)
    for x in range(60, 860, 40):
        cv2.line(pixels, (x, 200), (x + 12, 260), 0, 2)
    assert Page(pixels, given_staff_space=12).analyse().reason
    survey = Page(pixels, given_staff_space=12, has_music=True).analyse()
    writing = find_writing(survey.notation, survey.staves)
    assert (survey.staves, np.ptp(writing.columns) > 45) == ((), True)


def test_a_footer_does_not_vote_on_overruled_staves():
    pixels = np.full((600, 900), 255, np.uint8)
    pixels[100:160:12, 50:850] = 0
    pixels[100:150, 400:403] = pixels[520:560, 60:860:40] = 0
    survey = Page(pixels, has_music=True).analyse()
    writing = find_writing(survey.notation, survey.staves)
    assert 0 < writing.rows.max() < 15


def test_overruling_lasts_has_the_model_look_again_and_can_be_undone(workspace, blurred_file):
    [page] = workspace.library.add(blurred_file)
    assert (workspace.find_symbols(page).reason, workspace.proposer.stale_pages()) == (Reason.TOO_BLURRED, [])
    workspace.set_has_music(page)

    reopened = Workspace(workspace.folder)
    [overruled] = reopened.library.pages()
    assert (overruled.has_music is True, reopened.proposer.stale_pages()) == (True, [page.id])
    # The caller's copy of the page is out of date, as the background's may be.
    run = reopened.proposer.prepare(page)
    assert run.reason != Reason.TOO_BLURRED
    assert (reopened.find_symbols(overruled), reopened.proposer.stale_pages()) == (run, [])
    assert reopened.labels.changes(overruled, None)["marked"] == reopened.labels.blind_reviewers() == []

    assert reopened.set_has_music(overruled, False) == reopened.library.first() == page
    assert reopened.proposer.prepare(page).reason == Reason.TOO_BLURRED


def test_an_overruled_page_can_be_enrolled_and_counts_until_that_is_undone(workspace, blurred_file, score_file):
    pages = [workspace.library.add(file)[0] for file in (blurred_file, score_file)]
    assert workspace.hands.enrol_all("Anna", pages[:1]).refused == {pages[0]: Reason.TOO_BLURRED}
    overruled, untouched = workspace.overrule_empty(pages)
    assert (workspace.hands.enrol("Anna", overruled), untouched) == (True, pages[1])
    workspace.set_has_music(overruled, False)
    assert workspace.hands.unreadable(workspace.hands.gallery()) == {overruled.id}


def test_the_staff_space_is_measured_whatever_was_given(workspace, score_file, detection):
    page = workspace.library.set_staff_space(workspace.library.add(score_file)[0], 99)
    assert workspace.library.measure(page).staff_space == detection.page.analyse().staff_space
