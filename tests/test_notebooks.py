from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

PICTURES = {"application/vnd.plotly.v1+json", "image/png", "image/svg+xml"}


@pytest.mark.parametrize(("name", "pictures"), [("annotator", 1), ("musicologist", 3), ("educator", 3)])
def test_a_notebook_runs_and_its_results_show_as_pictures_and_tables(name, pictures, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(Path(__file__).parents[1] / "notebooks" / f"{name}.ipynb", 4)
    NotebookClient(notebook, timeout=180).execute(cwd=tmp_path)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum(bool(PICTURES & set(each)) for each in shown) == pictures
    assert any("<table" in each.get("text/html", "") for each in shown)
