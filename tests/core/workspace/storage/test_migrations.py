"""What the migrations make of the rows that an earlier release stored."""

import shutil
import sqlite3
from contextlib import closing

from staffroom import Workspace
from tests.test_released_formats import RELEASED

ADD_RUN = "INSERT INTO runs (page, model, staves, created) VALUES (?, 'any', '[]', '')"
ENROL = "INSERT INTO enrolments (page, hand) VALUES (?, 'Anna')"

# The file, whether format 3 calls the page removed, its other row, and where it belongs.
PAGES = [
    ("uploaded under writers", True, None, "writers"),
    ("uploaded under writers", True, ENROL, "writers"),
    ("reviewed and removed", True, ADD_RUN, "removed"),
    ("reviewed and removed", True, None, "removed"),
    ("partly in the review", False, None, "review"),
    ("partly in the review", True, None, "removed"),
    ("partly in the review", True, ENROL, "writers"),
]


def test_format_4_tells_the_writers_pages_from_removed_ones(tmp_path):
    shutil.unpack_archive(RELEASED / "workspace-3.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "staffroom.sqlite")) as connection, connection:
        for number, (file, removed, other_row, _) in enumerate(PAGES, 100):
            connection.execute("INSERT OR IGNORE INTO files VALUES (?, ?, '')", (file, file))
            connection.execute(
                "INSERT INTO pages (id, file, number, width, height, removed) VALUES (?, ?, ?, 9, 9, ?)",
                (number, file, number, removed),
            )
            if other_row:
                connection.execute(other_row, (number,))
    library = Workspace(tmp_path).library
    lists = {"review": library.pages(), "removed": library.removed_pages(), "writers": library.writers_pages()}
    found = sorted((page.id, name) for name, pages in lists.items() for page in pages)
    assert found == [(1, "review"), *enumerate((expected for *_, expected in PAGES), 100)]


def test_a_workspace_of_format_4_keeps_its_writers_page_out_of_the_review(tmp_path):
    shutil.unpack_archive(RELEASED / "workspace-4.zip", tmp_path)
    library = Workspace(tmp_path).library
    assert ([page.name for page in library.writers_pages()], library.removed_pages()) == (["in doubt.png"], [])
