import pytest


@pytest.fixture
def page(workspace, blank_file):
    """A blank page, in a workspace that has two classes of its own."""
    workspace.classes.add("breve")
    workspace.classes.add("long")
    return workspace.library.add(blank_file)[0]
