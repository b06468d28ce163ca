import shutil
import sqlite3
import unicodedata
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from staffroom import Drawing, Encoder, StaffroomError, UnusableFileError, Workspace, read_page
from staffroom.core.workspace.classroom.sketchbook import handed_in
from staffroom.core.workspace.storage.schema import metadata


def test_the_migrations_build_the_schema(workspace):
    with workspace.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_new_workspace_is_empty(workspace):
    assert (workspace.library.pages(), workspace.hands.pages()) == ([], {})


def test_a_moved_workspace_keeps_its_pages_and_hands(workspace, hands_folder, tmp_path):
    original = shutil.copy(hands_folder / "known" / "Bo" / "1.png", tmp_path / "Bo.png")
    [page] = workspace.library.add(original)
    workspace.hands.enrol("Bo", page)
    original.unlink()
    moved = Workspace(workspace.folder.rename(tmp_path / "100% möved?#"))
    assert moved.hands.pages() == {"Bo": [page]}
    assert moved.hands.gallery().identify(read_page(hands_folder / "doubt" / "Bo.png")).writer == "Bo"
    assert moved.library.read(page).width == page.width


def test_the_same_content_is_added_once_and_a_name_is_no_path(workspace, score_file, tmp_path):
    [page] = workspace.library.add_upload("../../escape.png", score_file.read_bytes())
    assert workspace.library.add(score_file) == workspace.library.pages() == [page]
    assert [file.name for file in (workspace.folder / "files").iterdir()] == [page.file]


def test_an_unusable_upload_is_named_and_leaves_nothing(workspace, score_file):
    with pytest.raises(UnusableFileError, match=r"^mine\.png: the file is cut off"):
        workspace.library.add_upload("mine.png", score_file.read_bytes()[:2000])
    assert workspace.library.pages() == []
    assert not (workspace.folder / "files").exists()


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


def test_drawings_are_their_owners_until_they_are_handed_in(workspace):
    mine, yours = workspace.sketchbook("me"), workspace.sketchbook("you")
    bar = Drawing.from_strokes([[(0, 0), (0, 90)]])
    yours.lesson.change(remove=mine.lesson.change({"Bar": [bar]}))
    assert (list(mine.lesson.examples()), yours.lesson.examples()) == (["Bar"], {})
    assert handed_in(workspace.database) == ([], [])
    yours.lesson.change({"bar": [bar]})
    for name, sketchbook in (("A", mine), ("A", mine), ("B", yours)):
        sketchbook.hand_in(name)
    mine.lesson.change({"later": [bar]})
    students, examples = handed_in(workspace.database)
    assert (students, [each.label for each in examples]) == (["A", "B"], ["Bar", "Bar"])
    mine.take_back()
    assert handed_in(workspace.database)[0] == ["B"]
    assert len(mine.lesson.entries()) == 2


def test_a_workspace_of_a_newer_release_is_refused_untouched(workspace):
    database = workspace.folder / "staffroom.sqlite"
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '99'")
    before = database.read_bytes()
    with pytest.raises(StaffroomError, match="newer release"):
        Workspace(workspace.folder)
    assert database.read_bytes() == before
