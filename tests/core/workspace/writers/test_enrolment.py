import pytest
from PIL import Image

from staffroom.core.errors import UnusableFileError


@pytest.fixture
def pages(workspace, hands_folder):
    return [workspace.library.add(file)[0] for file in sorted(hands_folder.glob("known/Bo/*.png"))]


def test_only_pages_that_were_added_are_counted(workspace, pages, blank_file):
    hands, [blank] = workspace.hands, workspace.library.add(blank_file)
    assert hands.enrol_all("Bo", [pages[0], pages[0]]).summary() == "Enrolled 1 page as Bo."
    enrolment = hands.enrol_all("Bo", [*pages, blank])
    assert (enrolment.added, list(enrolment.present), list(enrolment.refused)) == (pages[1:], pages[:1], [blank])
    assert (enrolment.called_empty, list(enrolment.left_out), enrolment.namesakes) == ([blank], [pages[0], blank], [])
    assert hands.enrol_all("Bo", pages).summary() == "No page was added to Bo."
    assert hands.pages() == {"Bo": pages}


def test_a_name_that_differs_only_in_its_capitals_is_pointed_out(workspace, pages):
    workspace.hands.enrol("Bo", pages[0])
    enrolment = workspace.hands.enrol_all("BO", pages)
    assert (enrolment.namesakes, list(enrolment.refused), enrolment.called_empty) == (["Bo"], pages[:1], [])


@pytest.mark.parametrize("shrunk", [1, 2])
def test_a_jpeg_copy_counts_as_the_page_itself(workspace, pages, hands_folder, tmp_path, shrunk):
    with Image.open(hands_folder / "known" / "Bo" / "1.png") as picture:
        picture.reduce(shrunk).save(tmp_path / "copy.jpg", quality=60)
    hands, [copy] = workspace.hands, workspace.library.add(tmp_path / "copy.jpg")
    assert hands.enrol_all("Bo", [pages[0], copy]).added == pages[:1]
    with pytest.raises(UnusableFileError, match=r"same picture as 1\.png, which is already enrolled as 'Bo'"):
        hands.enrol("Anna", copy)
    assert hands.pages() == {"Bo": pages[:1]}


def test_a_report_cites_shelf_mark_and_folio_but_no_notes(workspace, pages):
    hands = workspace.hands
    hands.enrol_all("Bo", pages)
    for page in pages:
        hands.note(page, shelf_mark="Mus. ms. 1", folio=f"{page.id}r", notes="a dealer's secret")
    attribution = hands.gallery().identify(workspace.library.read(pages[0]))
    report = attribution.report(hands.entries()[pages[0].id].citation())
    assert "<br>Mus. ms. 1 · 1r</p>" in report
    assert "<li>2.png · Mus. ms. 1 · 2r</li>" in report
    assert "dealer" not in report
    assert str(workspace.folder) not in report


def test_an_unreadable_page_is_flagged_and_counts_for_nothing_until_it_is_mended(workspace, pages):
    hands, page = workspace.hands, pages[0]
    hands.enrol_all("Bo", pages)
    workspace.library.set_staff_space(page, 200)
    gallery = hands.gallery()
    assert (hands.unreadable(gallery), gallery.citations()) == ({page.id}, {"Bo": ["2.png"]})
    assert "counts for nothing" in hands.faults(gallery)[page.id]
    workspace.library.set_staff_space(page, None)
    assert (hands.faults(hands.gallery()), len(hands.gallery().references)) == ({}, 2)


def test_a_staff_space_far_from_the_measured_one_is_flagged(workspace, pages):
    hands, measured = workspace.hands, workspace.library.read(pages[0]).analyse().staff_space
    hands.enrol_all("Bo", pages)
    workspace.library.set_staff_space(pages[0], 1.4 * measured)
    workspace.library.set_staff_space(pages[1], 1.05 * measured)
    assert list(hands.faults(hands.gallery())) == [pages[0].id]
