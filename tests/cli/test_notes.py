"""The notes' models train and are measured on tiny data sets in their publishers' layouts."""

import numpy as np
import pytest
from PIL import Image

from staffroom import Drawing, Lesson
from staffroom.sample_data.melody import sample_strokes
from staffroom.sample_data.symbols import NAMES, on_canvas
from tests.helpers import stroke_text

HOMUS = dict(zip(NAMES, ["Sharp", "Flat", "Natural", "G-Clef", "Quarter-Rest", "Half-Note"], strict=True))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    for writer in (1, 2, 71, 72):
        for number, name in enumerate(NAMES * (10 if writer < 70 else 4)):
            strokes = [(stroke - 150) * 0.3 + 150 for stroke in on_canvas(name, random)]
            (folder / f"{writer}-{number}.txt").write_text(stroke_text(HOMUS[name], strokes))
    for part in ("background", "evaluation"):
        for name in NAMES:
            (character := folder / f"images_{part}" / "Alphabet" / name).mkdir(parents=True)
            for copy in range(6):
                (character / f"{copy}.png").write_bytes(Drawing.from_strokes(on_canvas(name, random)).png)
    return folder


@pytest.mark.parametrize("method", ["default", "episodic"])
def test_the_dgpmn_trains_and_is_measured_on_the_test_writers(staffroom, data, tmp_path, method):
    out = tmp_path / "dgpmn.safetensors"
    training = ["--homus", data, "--method", method, "--backbone", "compact", "--steps", 15, "--out", out]
    assert (staffroom("train", "notes", *training).status, list(tmp_path.iterdir())) == (0, [out])
    command = ["evaluate", "notes", "--homus", data, "--episodes", 20, "--model", out, "--json"]
    assert staffroom(*command, "--ways", 6).results[0]["accuracy"] > 0.8
    assert "needs 7 classes" in staffroom(*command, "--ways", 7).errors[0]


def test_photographs_train_both_networks_in_colour(staffroom, tmp_path):
    random = np.random.default_rng(0)
    for channel, name in enumerate(["red", "green", "blue"]):
        (tmp_path / "photos" / name).mkdir(parents=True)
        for copy in range(4):
            pixels = random.integers(60, size=(84, 84, 3)) + 150 * np.eye(3)[channel]
            Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "photos" / name / f"{copy}.jpg")
    photos, model, siamese = (tmp_path / name for name in ("photos", "dgpmn", "siamese"))
    for method, out in (("default", model), ("siamese", siamese)):
        staffroom("train", "notes", "--classes", photos, "--photos", "--method", method, "--steps", 12, "--out", out)
    command = ["--classes", photos, "--model", model, "--siamese", siamese, "--ways", 3, "--episodes", 5, "--json"]
    [figures] = staffroom("evaluate", "notes", *command).results
    assert (figures["accuracy"], figures["siamese"]) == (1, 1)
    [answer] = staffroom(
        "notes", "classify", "--support", photos, photos / "green" / "0.jpg", "--model", model, "--json"
    ).results
    assert answer["label"] == "green"


@pytest.mark.parametrize(
    ("experiment", "options", "rows", "key"),
    [
        ("table", [], 2, "accuracy"),
        ("alphabets", [], 1, "accuracy"),
        ("refusal", [], 1, "refused_with_95_percent_answered"),
        ("fine-tuning", [], 1, "with"),
        ("latent", [], 1, "classes"),
        ("curves", ["--steps", 8, "--backbone", "compact"], 3, "steps"),
    ],
)
def test_the_papers_experiments_run(staffroom, data, tmp_path, experiment, options, rows, key):
    small = ["--ways", 3, "--episodes", 4, "--figure", tmp_path / "figure.html", *options]
    results = staffroom("evaluate", "notes", "--experiment", experiment, "--omniglot", data, *small, "--json").results
    assert [row[key] > 0.7 for row in results] == [True] * rows
    assert (tmp_path / "figure.html").exists() == (experiment in ("latent", "curves"))


def test_reading_is_measured_on_lines_heads_and_single_strokes(staffroom, data, tmp_path):
    (tmp_path / "heads.csv").write_text("file,y\n71-5,171\n71-11,100\n")
    command = ["evaluate", "notes", "--homus", data, "--heads", tmp_path / "heads.csv", "--json", "--experiment"]
    assert staffroom(*command, "lines").results[0]["grouped_and_named"] > 0.9
    assert staffroom(*command, "pitch").results[0]["right_pitch"] == 0.5
    assert [(row["chain_codes"], row["strokes"]) for row in staffroom(*command, "strokes").results] == [(1, 16)] * 2


def test_a_stroke_file_is_read_as_a_melody_and_saved(staffroom, tmp_path):
    (tmp_path / "tune.txt").write_text(stroke_text("tune", [20 * stroke for stroke in sample_strokes()]))
    staff = ["--middle-line", 120, "--staff-space", 20, "--midi", tmp_path / "tune.mid"]
    [melody] = staffroom("notes", "read", tmp_path / "tune.txt", *staff, "--json").results
    assert [sign["pitch"] for sign in melody["signs"]][3:7] == ["B4", "B4", "C5", "D5"]
    assert (tmp_path / "tune.mid").read_bytes().startswith(b"MThd")


def test_a_lesson_file_serves_as_the_support(staffroom, drawings_folder, tmp_path):
    Lesson.built_in("Clefs and accidentals").save(tmp_path / "lesson.json")
    queries = [drawings_folder / "queries" / f"{name}.png" for name in ("natural", "quarter rest")]
    answers = staffroom("notes", "classify", "--support", tmp_path / "lesson.json", *queries, "--json").results
    assert [answer["label"] for answer in answers] == ["natural", None]
