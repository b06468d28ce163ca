import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from staffroom import Drawing, StaffroomError, UnusableFileError, Workspace, read_page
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
