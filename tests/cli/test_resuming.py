"""Every `train` command resumes its own checkpoint, and none that was made from other data."""

import numpy as np
import pytest
from PIL import Image

from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS
from staffroom.core.training import loop
from staffroom.sample_data.engraved import engraved_page
from staffroom.sample_data.symbols import on_canvas
from tests.helpers import stroke_text
from tests.muscima_files import mung

MUSCIMA = ["--muscima", "data", "--cvc-muscima", "data"]
INTERRUPTED = 130


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """Two folders with files of the same names, of which one page and one drawing differ."""
    folders = [tmp_path_factory.mktemp("version") / "data" for _ in range(2)]
    for version, folder in enumerate(folders):
        for writer, name in {1: "sharp", 2: "flat"}.items():
            seed = writer + 5 * version * (writer == 2)
            page = engraved_page(seed, 2, zoom=1.6)
            for kind in ("image", "symbol"):
                (images := folder / "ideal" / f"w-{writer:02}" / kind).mkdir(parents=True)
                Image.fromarray(page.ink).save(images / "p001.png")
            (folder / f"CVC-MUSCIMA_W-{writer:02}_N-01_D-ideal.xml").write_text(mung(page.symbols))
            (drawings := folder / "classes" / name).mkdir(parents=True)
            for copy in range(3):
                strokes = on_canvas(name, np.random.default_rng([seed, copy]))
                (drawings / f"{copy}.txt").write_text(stroke_text(name, strokes))
    return folders


@pytest.mark.parametrize(
    "command",
    [
        ["accidentals", *MUSCIMA],
        ["anchored", *MUSCIMA, "--finder", SHIPPED_WEIGHTS],
        ["pages", *MUSCIMA],
        ["staves", "--cvc-muscima", "data"],
        ["writers", *MUSCIMA],
        ["writers", "--method", "hattori", "--cvc-muscima", "data"],
        ["notes", "--classes", "data/classes"],
        ["notes", "--method", "siamese", "--classes", "data/classes"],
    ],
    ids=lambda command: " ".join(command[:3]),
)
def test_only_the_same_data_resumes_an_interrupted_run(staffroom, versions, tmp_path, monkeypatch, command):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(loop, "Step", interrupt)
    runs = []
    for folder in (*versions, versions[0]):
        monkeypatch.chdir(folder.parent)
        runs.append(staffroom("train", *command, "--steps", 2, "--out", tmp_path / "model"))
    assert [run.status for run in runs] == [INTERRUPTED, 1, INTERRUPTED]
    assert "other settings or data" in runs[1].errors[-1]
