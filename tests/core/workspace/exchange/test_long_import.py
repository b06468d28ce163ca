"""People go on working during an import, which is still all or nothing."""

import pytest
from sqlalchemy import select

from staffroom import Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.exchange import importing
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.storage import schema
from tests.core.workspace.exchange.test_foreign_labels import BOX, HEADER, picture

NAMES = [f"{number}.png" for number in range(6)]


@pytest.fixture
def data_set(tmp_path):
    """Each page has a verified sharp and a proposed flat."""
    (folder := tmp_path / "set").mkdir()
    for name in NAMES:
        (folder / name).write_bytes(picture(name))
    rows = [f"{name},sharp,40,20,10,30,1\n{name},flat,90,20,10,30,0.5" for name in NAMES]
    (folder / "boxes.csv").write_text("\n".join([f"{HEADER},score", *rows]))
    return folder


def states(workspace):
    return {
        page.name: sorted(label.state for label in workspace.labels.current(page)) for page in workspace.library.pages()
    }


def index(workspace):
    with workspace.database.reading() as connection:
        return [set(map(str, connection.execute(select(table)))) for table in (schema.current, schema.progress)]


def assert_index_follows_from_the_log(workspace):
    stored, pages = index(workspace), workspace.library.pages()
    with workspace.database.writing() as connection:
        for page in pages:
            PageLog(connection, page.id, workspace.vocabulary).refresh_index()
    assert index(workspace) == stored


@pytest.mark.parametrize("busy_pages", [1, 5])
def test_what_others_decide_during_an_import_is_stored_at_once_and_met_by_it(workspace, data_set, busy_pages):
    seen = []

    def work_meanwhile(done, total):
        seen.append(len(workspace.library.pages()))
        if done == total:
            for name in reversed(NAMES[:busy_pages]):
                [page] = workspace.library.add(data_set / name)
                workspace.labels.record(page, [Edit(Symbol(7, "natural", Box(*BOX)), "accepted")], "Anna")

    report = workspace.import_labels(data_set, on_progress=work_meanwhile)
    assert set(seen) == {0}
    assert (report.disputed, report.added, report.proposed) == (busy_pages, 6 - busy_pages, 6)
    assert states(workspace) == {
        name: ["disputed" if number < busy_pages else "added", "proposed"] for number, name in enumerate(NAMES)
    }
    assert_index_follows_from_the_log(workspace)


def test_nobody_waits_while_pages_are_merged_and_a_failure_at_the_last_leaves_none(workspace, data_set, monkeypatch):
    [page] = workspace.library.add_upload("own.png", picture("own"))
    merge, merged = importing.merge, []

    def merge_beside_a_writer(*arguments):
        edit = Edit(Symbol(len(merged), "flat", Box(20 * len(merged), 0, 9, 9)), "accepted")
        Workspace(workspace.folder).labels.record(page, [edit], "Anna")
        merged.append(merge(*arguments))
        if len(merged) == len(NAMES):
            raise KeyboardInterrupt
        return merged[-1]

    monkeypatch.setattr(importing, "merge", merge_beside_a_writer)
    with pytest.raises(KeyboardInterrupt):
        workspace.import_labels(data_set)
    assert states(workspace) == {"own.png": ["added"] * len(NAMES)}


def test_an_import_that_completes_a_page_keeps_the_overview_true(workspace, page, tied, tmp_path):
    (file := tmp_path / "boxes.csv").write_text(
        f"{HEADER}\nscore.png,{tied[0].label},{','.join(map(str, tied[0].box))}"
    )
    workspace.import_labels(file, complete=STANDARD.kinds)
    [label] = [label for label in workspace.labels.current(page) if label.symbol.is_accidental]
    assert (label.symbol.id, label.state) == (tied[0].id, "accepted")
    assert_index_follows_from_the_log(workspace)
