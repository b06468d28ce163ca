from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from staffroom import Workspace
from staffroom.core.annotation.edits import Mark
from staffroom.core.workspace.review import presence
from staffroom.core.workspace.review.editing import page_list
from staffroom.core.workspace.review.page_log import PageLog
from tests.helpers import encoded


@pytest.fixture
def pages(workspace):
    files = (encoded(np.full((40, 40), grey, np.uint8), "PNG") for grey in range(4))
    return [workspace.library.add_upload("scan.png", content)[0] for content in files]


def test_people_who_ask_at_once_get_different_pages_until_none_is_free(workspace, pages):
    programs = [Workspace(workspace.folder) for _ in range(5)]
    with ThreadPoolExecutor(5) as pool:
        answers = list(pool.map(lambda each, name: each.presence.next_free_page(name, name), programs, "ABCDE"))
    assert sorted(answer.page.id for answer in answers if answer.page) == [page.id for page in pages]
    [reason] = [answer.reason for answer in answers if not answer.page]
    assert reason.startswith("No page is free. 4 other pages are unfinished, and open with ")


def test_a_page_is_free_again_once_its_tab_moves_on_closes_or_falls_silent(workspace, pages, monkeypatch):
    first, second, third, fourth = pages
    for name, page in zip("ABC", pages, strict=False):
        assert workspace.presence.open(name, page, name) == []

    def given():
        return workspace.presence.next_free_page("D", "D", after=fourth).page

    assert given() is None
    assert workspace.presence.open("C", second, "C") == ["B"]
    assert given() == third
    workspace.presence.leave("B")
    assert given() == third
    workspace.presence.leave("C")
    assert given() == second
    later = presence.time.time() + presence.LEASE_SECONDS + 1
    monkeypatch.setattr(presence.time, "time", lambda: later)
    assert given() == first


def test_only_pages_with_work_left_for_the_kinds_in_question_are_handed_out(workspace, pages):
    done, blank, unknown_notation, removed = pages
    workspace.library.remove([removed])
    workspace.labels.record(done, [Mark("accidentals")], "Anna")
    with workspace.database.writing() as connection:
        for page, staves in [(blank, []), (unknown_notation, [[0, 0, 40, 20]])]:
            log = PageLog(connection, page.id, workspace.vocabulary)
            log.add_run({"model": "any", "staves": staves}, [], {})
            log.refresh_index()

    def ask(**options):
        return workspace.presence.next_free_page("tab", "Anna", **options)

    assert ask().page == unknown_notation
    assert ask(after=unknown_notation).reason == "No page is left: every other page with music is finished."
    workspace.classes.add("brevis")
    assert ask(after=unknown_notation).page == done
    workspace.labels.record(unknown_notation, [Mark("accidentals")], "Anna")
    assert ask(kinds=["accidentals"]) == (None, "No page is left: every page with music is complete for accidentals.")


def test_the_list_of_pages_numbers_only_titles_that_come_again(workspace, pages):
    assert [each["title"] for each in page_list(workspace)][:3] == ["scan.png", "scan.png (2)", "scan.png (3)"]


def test_the_model_looks_first_at_the_pages_that_are_open(workspace, pages):
    workspace.presence.open("tab", pages[2], "Anna")
    assert workspace.proposer.stale_pages() == [pages[index].id for index in (2, 0, 1, 3)]
