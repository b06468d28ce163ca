import pytest


@pytest.fixture
def page(workspace, score_file, detection):
    [page] = workspace.library.add(score_file)
    workspace.labels.propose(page, detection)
    return page


@pytest.fixture
def tied(detection):
    return [symbol for symbol in detection.symbols if symbol.note_head is not None]
