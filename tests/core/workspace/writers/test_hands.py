import shutil
import unicodedata

import pytest

from staffroom import Encoder, StaffroomError, Workspace, read_page


def test_a_page_belongs_to_one_hand_however_its_name_is_spelt(workspace, score_file):
    [page] = workspace.library.add(score_file)
    workspace.hands.enrol(unicodedata.normalize("NFD", " Dvořák "), page)
    workspace.hands.enrol("Dvořák", page)
    with pytest.raises(StaffroomError, match="already enrolled as 'Dvořák'"):
        workspace.hands.enrol("Suk", page)
    assert workspace.hands.pages() == {"Dvořák": [page]}
    workspace.hands.remove("Dvořák")
    assert workspace.hands.pages() == {}


@pytest.fixture(scope="module")
def enrolled(hands_folder, tmp_path_factory):
    """A workspace with three hands of two pages each, for tests to copy."""
    workspace = Workspace(tmp_path_factory.mktemp("enrolled"))
    for file in sorted(hands_folder.glob("known/*/*.png")):
        workspace.hands.enrol(file.parent.name, workspace.library.add(file)[0])
    return workspace


@pytest.fixture
def hands(workspace, enrolled):
    shutil.copytree(enrolled.folder, workspace.folder, dirs_exist_ok=True)
    return workspace.hands


def test_another_encoder_describes_the_hands_again(hands, hands_folder):
    other = Encoder()
    # Without the music its descriptors are shorter, so none that is stored can serve it.
    other.name, other._whitening = "other", other._whitening._replace(music=None)
    assert hands.gallery(other).identify(read_page(hands_folder / "doubt" / "Bo.png")).ranking[0].writer == "Bo"


def test_hands_are_renamed_but_merged_only_when_asked_and_notes_stay(hands):
    page = hands.pages()["Bo"][0]
    hands.note(page, shelf_mark="Mus. ms. 1")
    hands.note(page, folio="2r")
    with pytest.raises(StaffroomError, match="already enrolled"):
        hands.rename("Bo", "Anna")
    hands.rename("Bo", "Boris")
    hands.rename("Boris", "Cy", merge=True)
    assert {name: len(pages) for name, pages in hands.pages().items()} == {"Anna": 2, "Cy": 4}
    assert hands.entries() == {page.id: ("Mus. ms. 1", "2r", "")}


def test_a_page_under_the_wrong_name_is_flagged(workspace, hands, hands_folder):
    hands.enrol("Bo", workspace.library.add(hands_folder / "doubt" / "Bo.png")[0])
    assert hands.misfits(hands.gallery()) == {}
    page = hands.pages()["Bo"][0]
    hands.move(page, "Anna")
    assert hands.misfits(hands.gallery()) == {page.id: "Bo"}


def test_the_closest_patches_come_from_the_hands_other_pages(hands):
    first, second = hands.pages()["Bo"]
    neighbours = hands.closest(hands.gallery(), hands.describe(first), 0, "Bo", 3)
    assert [neighbour.page for neighbour in neighbours] == [second.id] * 3
    assert neighbours[0].box.x == hands.describe(first).boxes[0].x  # A clef finds a clef.
