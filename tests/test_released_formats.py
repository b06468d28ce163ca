"""What each released format stored still opens. The models' weights are cut down to a repeating pattern."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest

from staffroom import Drawing, Encoder, Finder, Lesson, Page, Recogniser, Workspace, read_page
from staffroom.core.notes.lessons import lesson_file
from staffroom.core.runtime import model_files
from staffroom.core.workspace.storage import database
from staffroom.sample_data.symbols import on_canvas

RELEASED = Path(__file__).parent / "fixtures" / "released"
FLAT = Drawing.from_strokes(on_canvas("flat", np.random.default_rng(2)))


@pytest.mark.parametrize("version", range(1, database.FORMAT_VERSION + 1))
def test_a_workspace_opens_whole(version, tmp_path):
    shutil.unpack_archive(RELEASED / f"workspace-{version}.zip", tmp_path)
    workspace = Workspace(tmp_path)
    [page] = workspace.library.pages()
    decided = {
        label.symbol.box: label.state for label in workspace.labels.review(page).labels if label.state != "proposed"
    }
    assert decided == {(156, 94, 18, 61): "accepted", (281, 115, 18, 62): "rejected"}
    assert workspace.hands.gallery().identify(workspace.library.read(page)).enrolled_as == "Print"
    assert workspace.hands.entries()[page.id].shelf_mark == "MS 1"
    sketchbook = workspace.sketchbook("browser")
    assert Lesson(sketchbook.lesson.examples()).classify(FLAT).label == "flat"
    assert (len(sketchbook.handed_in.entries()), len(sketchbook.paper())) == (version > 1,) * 2


@pytest.mark.parametrize("version", range(1, model_files.FORMAT_VERSION + 1))
def test_a_model_of_each_kind_opens_and_answers(version, tmp_path, pixels, hands_folder):
    for kind in ("accidentals", "writers", "notes"):
        (tmp_path / kind).write_bytes(
            gzip.decompress((RELEASED / f"model-{version}-{kind}.safetensors.gz").read_bytes())
        )
    assert Finder(tmp_path / "accidentals").detect(Page(pixels[:400, :400].copy())).model.startswith("accidentals-")
    patches = Encoder(tmp_path / "writers").describe(read_page(hands_folder / "doubt" / "Bo.png"))
    assert (len(patches.descriptor), patches.probe @ patches.descriptor) == (7 * 224, pytest.approx(1, abs=1e-4))
    answer = Lesson({"flat": [FLAT]}, Recogniser(tmp_path / "notes")).classify(FLAT)
    assert (answer.label, answer.model) == ("flat", "notes-99051dee")


@pytest.mark.parametrize("version", range(1, lesson_file.FORMAT_VERSION + 1))
def test_a_lesson_opens_whole(version):
    lesson = Lesson.load(RELEASED / f"lesson-{version}.json")
    assert (lesson.labels, lesson.classify(FLAT).label) == (("flat", "sharp"), "flat")
