import pytest

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.workspace.review.delivery import deliver


def message(page, symbol, **changes):
    edit = {**symbol.to_json(), "state": "accepted", "key": f"{page.id}/{symbol.id}", "builds_on": [], **changes}
    return {"page": page.id, "file": page.file, "author": "Anna", "blind": False, "edits": [edit]}


def outcomes(workspace, messages):
    return [receipt.outcome for receipt in deliver(workspace, messages)]


@pytest.mark.parametrize(
    "flaw",
    [{"box": None}, {"box": [0, 0, 10**30, 5]}, {"label": "clef"}, {"run": 10**30}, {"id": []}, {"state": "disputed"}],
)
def test_an_invalid_edit_alone_is_refused_and_logged(workspace, page, tied, flaw, caplog):
    receipts = deliver(workspace, [message(page, tied[0]), message(page, tied[1], **flaw), message(page, tied[2])])
    assert [receipt.outcome for receipt in receipts] == ["stored", "refused", "stored"]
    assert set(workspace.labels.history(page)) == {tied[0].id, tied[2].id}
    assert receipts[1].note.startswith("An edit of score.png was not stored.")
    assert caplog.text.count(receipts[1].note) == 1


@pytest.mark.parametrize("fault", [KeyError(7), TypeError(), ValueError(), OSError(), UnusableFileError("db", "full")])
def test_after_any_other_failure_a_pages_edits_wait_in_order_and_other_pages_go_on(
    workspace, page, tied, blank_file, fault, monkeypatch, caplog
):
    [other] = workspace.library.add(blank_file)
    messages = [message(page, tied[0]), message(other, tied[0], box=[1, 1, 9, 9]), message(page, tied[1])]
    record, faults = workspace.labels.record, [fault]

    def failing_once(*arguments, **options):
        if faults:
            raise faults.pop()
        record(*arguments, **options)

    monkeypatch.setattr(workspace.labels, "record", failing_once)
    assert outcomes(workspace, messages) == ["waiting", "stored", "waiting"]
    assert "score.png" in caplog.text
    assert outcomes(workspace, messages) == ["stored"] * 3
    assert [len(history) for each in (page, other) for history in workspace.labels.history(each).values()] == [1] * 3


def test_an_edit_that_was_on_its_way_when_its_page_was_removed_is_kept_and_its_author_told(workspace, page, tied):
    workspace.library.remove([page])
    [receipt] = deliver(workspace, [message(page, tied[0], comment="half a pair: \ud83d")])
    assert (receipt.outcome, "was removed" in receipt.note) == ("stored", True)
    assert workspace.labels.history(page)[tied[0].id][0].comment == "half a pair: ?"


def test_what_is_no_list_of_messages_is_an_error(workspace):
    with pytest.raises(StaffroomError, match="not a list of edits"):
        deliver(workspace, [7])
