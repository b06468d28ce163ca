"""However a label file is damaged, it is imported or refused with a message."""

import re
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.formats.known import EXPORT_FORMATS
from tests.fuzzing import damaged_json, damaged_text

PYTHONS_WORDS = re.compile(
    r"NoneType|object (is|has)|\b(int|float|str|dict)\b|literal|unpack|Expecting|Input should|codec"
)


@pytest.fixture(params=EXPORT_FORMATS)
def exported(request, workspace, score_file, detection, tied, tmp_path):
    [page] = workspace.library.add(score_file)
    few = tuple(symbol for symbol in detection.symbols if symbol.id in (tied[0].id, tied[0].note_head))
    workspace.labels.propose(page, replace(detection, symbols=few))
    workspace.labels.complete(page, "Anna")
    workspace.export_labels(tmp_path / "set", request.param)
    (other := Workspace(tmp_path / "other")).import_labels(tmp_path / "set")
    return other, sorted(file for file in (tmp_path / "set").rglob("*.*") if file.suffix != ".png")


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_damaged_labels_are_imported_within_the_page_or_refused(exported, tmp_path, data):
    workspace, files = exported
    file = files[data.draw(st.integers(0, len(files) - 1))]
    content = file.read_bytes()
    file.write_bytes(data.draw((damaged_json if file.suffix == ".json" else damaged_text)(content)))
    try:
        workspace.import_labels(tmp_path / "set")
    except StaffroomError as error:
        assert not PYTHONS_WORDS.search(error.cause)  # noqa: PT017
        return
    finally:
        file.write_bytes(content)
    [page] = workspace.library.pages()
    boxes = [label.symbol.box for label in workspace.labels.current(page)]
    assert all(0 <= x < x + width <= page.width and 0 <= y < y + height <= page.height for x, y, width, height in boxes)
