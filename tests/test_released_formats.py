"""What each released format stored still opens, and gives the results that it gave.

The expected results come from running the code that wrote each file. Every workspace exported `workspace-labels.csv`,
and `model-results.json` names the commit for each model. A model of format 2 has the weights of an earlier one, and so
its results. Models 1, 1b and 1c are all of format 1, which gained keys over time.

To keep the models small, their weights are a repeating pattern or, for a finder that finds symbols, coarsely rounded.
"""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from staffroom import Drawing, Encoder, Finder, Lesson, Page, Recogniser, Workspace
from staffroom.core.notes.lessons import lesson_file
from staffroom.core.runtime import model_files
from staffroom.core.workspace.storage import database
from staffroom.sample_data.hands import HANDS, write_page
from staffroom.sample_data.symbols import on_canvas

RELEASED = Path(__file__).parent / "fixtures" / "released"
FLAT = Drawing.from_strokes(on_canvas("flat", np.random.default_rng(2)))
MODEL_RESULTS = json.loads((RELEASED / "model-results.json").read_bytes())


@pytest.mark.parametrize("version", range(1, database.FORMAT_VERSION + 1))
def test_a_workspace_opens_whole(version, tmp_path):
    shutil.unpack_archive(RELEASED / f"workspace-{version}.zip", tmp_path)
    workspace = Workspace(tmp_path)
    workspace.export_labels(tmp_path / "export", "csv", proposals=True)
    exported = (tmp_path / "export" / "partial" / "labels.csv").read_text(encoding="utf-8-sig")
    assert exported == (RELEASED / "workspace-labels.csv").read_text(encoding="utf-8")
    [page] = workspace.library.pages()
    decided = {
        label.symbol.box: label.state for label in workspace.labels.review(page).labels if label.state != "proposed"
    }
    assert decided == {(156, 94, 18, 61): "accepted", (281, 115, 18, 62): "rejected"}
    own = [(each.sign.names, each.sign.retired, each.verified) for each in workspace.classes.summary()[6:]]
    assert own == [(("brevis", "breve"), True, 1)] * (version >= 5)
    assert workspace.hands.gallery().identify(workspace.library.read(page)).enrolled_as == "Print"
    assert workspace.hands.entries()[page.id].shelf_mark == "MS 1"
    sketchbook = workspace.sketchbook("browser")
    assert Lesson(sketchbook.lesson.examples()).classify(FLAT).label == "flat"
    assert (len(sketchbook.handed_in.entries()), len(sketchbook.paper())) == (version > 1,) * 2


def models_of(kind):
    return [name for name in MODEL_RESULTS if name.endswith(kind)]


@pytest.fixture
def model(request, tmp_path, monkeypatch):
    """A released model's file, and its results. They were computed in full precision, so this test is too."""
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    (file := tmp_path / "model").write_bytes(
        gzip.decompress((RELEASED / f"{request.param}.safetensors.gz").read_bytes())
    )
    return file, MODEL_RESULTS[request.param]


@pytest.mark.parametrize("kind", ["accidentals", "writers", "notes"])
def test_each_model_format_has_a_file(kind):
    assert {f"model-{version}-{kind}" for version in range(1, model_files.FORMAT_VERSION + 1)} <= set(MODEL_RESULTS)


@pytest.mark.parametrize("model", models_of("accidentals"), indirect=True)
def test_a_finder_keeps_its_name_and_finds_what_it_found(model, pixels):
    file, expected = model
    detection = Finder(file, "cpu").detect(Page(pixels[:200, :700].copy(), given_staff_space=18))
    assert detection.model == expected["model"]
    assert [(each.label, each.box, each.score, each.note_head, each.key_signature) for each in detection.symbols] == [
        (label, pytest.approx(box, abs=1), pytest.approx(score, abs=0.01), *tie)
        for label, box, score, *tie in expected["symbols"]
    ]


@pytest.fixture(scope="module")
def handwriting():
    return Page(write_page(list(HANDS.values())[1], 105)[:572, :1300].copy())


@pytest.mark.parametrize("model", models_of("writers"), indirect=True)
def test_an_encoder_keeps_its_name_and_describes_a_page_as_it_did(model, handwriting):
    file, expected = model
    encoder = Encoder(file, "cpu")
    patches = encoder.describe(handwriting)
    length = len(patches.descriptor)
    assert (encoder.name, len(patches), length) == (expected["model"], expected["patches"], expected["length"])
    assert patches.descriptor[:: length // 12].tolist() == pytest.approx(expected["descriptor"], abs=5e-4)
    assert patches.probe @ patches.descriptor == pytest.approx(1, abs=1e-4)
    stated = len(expected["calibration"])
    assert list(encoder.calibration[:stated]) == pytest.approx(expected["calibration"], abs=1e-5)
    assert not any(encoder.calibration[stated:])


@pytest.mark.parametrize("model", models_of("notes"), indirect=True)
def test_a_recogniser_keeps_its_name_and_answers_as_it_did(model):
    def drawn(name, seed):
        return Drawing.from_strokes(on_canvas(name, np.random.default_rng(seed)))

    file, expected = model
    examples = {name: [drawn(name, seed)] for seed, name in enumerate(["natural", "sharp", "flat"])}
    answer = Lesson(examples, Recogniser(file, "cpu")).classify(drawn("flat", 3))
    assert (answer.model, answer.label) == (expected["model"], expected["label"])
    assert dict(answer.ranking) == pytest.approx(expected["ranking"], abs=1e-4)


@pytest.mark.parametrize("version", range(1, lesson_file.FORMAT_VERSION + 1))
def test_a_lesson_opens_whole(version):
    lesson = Lesson.load(RELEASED / f"lesson-{version}.json")
    assert (lesson.labels, lesson.classify(FLAT).label) == (("flat", "sharp"), "flat")
